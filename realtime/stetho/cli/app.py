"""stetho app"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stetho.cli import options
from stetho.cli.demo import command as demo_command
from stetho.cli.group import STOP_SIGNALS, say
from stetho.errors import ChoiceError

if TYPE_CHECKING:
    from stetho.records.library import Library

_BROWSER_WAIT_S = 30
_INSTEAD = "No browser can open here, so this is the terminal's dashboard."
_HOW_TO_START = (
    f"To see the app, run `{sys.argv[0]} app --demo --no-browser` and open the address that it prints."
)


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
@click.option("--demo", is_flag=True, help="Simulated patients only. Nothing is kept.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.as_json
@click.pass_context
def command(
    context: click.Context,
    records: Path | None,
    review: Path | None,
    demo: bool,
    no_browser: bool,
    as_json: bool,
) -> None:
    """Listen, examine, find and review patients in your browser."""
    from tempfile import TemporaryDirectory

    from stetho.records.library import Library

    if demo and records:
        raise ChoiceError("--demo keeps its simulated patients apart from all records; leave out --records")
    if review:
        from stetho.files.predictions import Predictions

        Predictions.read(review)
    if not demo:
        return _serve(Library(records), review, not no_browser, as_json)
    with TemporaryDirectory(prefix="stetho-demo-") as folder, suppress(_NoBrowserError):
        return _serve(Library(Path(folder), simulated=True), review, not no_browser, as_json)
    say(_INSTEAD)
    context.invoke(demo_command, as_json=as_json)
    say(_HOW_TO_START)


class _NoBrowserError(Exception):
    """A demonstration can do without one."""


def _has_desktop() -> bool:
    """Without one, Python would start a text browser, in which the app cannot run."""
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )


def _serve(library: "Library", review: Path | None, in_browser: bool, as_json: bool) -> None:
    import signal
    import webbrowser
    from threading import Event, Thread

    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.web.app.server import Server

    if in_browser and library.simulated and not _has_desktop():
        raise _NoBrowserError
    server, no_browser = Server(library, review), Event()

    def open_browser() -> None:
        is_opened = _has_desktop() and webbrowser.open(server.guard.single_use_url())
        if server.feed.visited.wait(_BROWSER_WAIT_S if is_opened else 0):
            return
        if library.simulated:
            no_browser.set()
            server.stop()
        else:
            say("No browser opened. Open that address in one on this computer.")

    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: server.stop())
    click.echo(json.dumps({"type": "app", "url": server.url}) if as_json else f"stetho is at {server.url}")
    if not library.simulated:
        say(f"Records are kept in {library.folder}")
    say("Leave this running while you work. Ctrl-C stops it.")
    if in_browser:
        Thread(target=open_browser, daemon=True).start()
    with library_messages_hidden():
        server.run()
    if no_browser.is_set():
        raise _NoBrowserError
