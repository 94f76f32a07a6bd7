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
@click.option(
    "--review",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Go through the predictions that stetho-lab wrote.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.as_json
def command(records: Path | None, review: Path | None, no_browser: bool, as_json: bool) -> None:
    """Listen, examine, find and review patients in your browser."""
    import webbrowser

    from stetho.files.predictions import Predictions
    from stetho.records.library import Library
    from stetho.web.app.server import Server

    if review:
        Predictions.read(review)
    server = Server(Library(records), review)
    click.echo(json.dumps({"type": "app", "url": server.url}) if as_json else server.url)
    if not no_browser:
        webbrowser.open(server.guard.single_use_url())
    server.run()
