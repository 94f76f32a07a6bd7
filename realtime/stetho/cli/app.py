"""stetho app"""

import json
from pathlib import Path

import click

from stetho.cli import options


@click.command("app")
@click.option(
    "--records",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where examinations are kept.  [default: one place for this user]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.as_json
def command(records: Path | None, no_browser: bool, as_json: bool) -> None:
    """Listen, examine, find and review patients in your browser."""
    import webbrowser

    from stetho.web.app.server import Server

    server = Server(records or Path("recordings"))
    click.echo(json.dumps({"type": "app", "url": server.url}) if as_json else server.url)
    if not no_browser:
        webbrowser.open(server.guard.single_use_url())
    server.run()
