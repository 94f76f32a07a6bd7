"""stetho replay"""

from pathlib import Path

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("replay")
@click.argument("file")
@options.file
@options.speed
@options.live
def command(
    file: str,
    channel: int | None,
    rate: int | None,
    form: str | None,
    speed: float,
    mode: str,
    model: Path | None,
    as_json: bool,
    duration_s: float | None,
    play: str | None,
) -> None:
    """Watch a recording as if it were live."""
    from stetho.cli.running import Run
    from stetho.live.session import Session
    from stetho.live.startup import warm_up
    from stetho.sources.file import FileSource
    from stetho.sources.replay import Replay

    with Replay(lambda: FileSource(file, channel, rate, form), speed) as replay:
        Run(Session(replay, mode, warm_up(mode, model, say)), as_json, play).monitor(duration_s, file)
