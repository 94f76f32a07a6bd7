"""stetho replay"""

from pathlib import Path

import click

from stetho.cli import options

_SEEK_S = 5


@click.command("replay")
@click.argument("file")
@options.speed
@options.live
def command(
    file: str,
    speed: float,
    mode: str,
    model: Path | None,
    as_json: bool,
    duration_s: float | None,
    play: str | None,
) -> None:
    """Watch a recording as if it were live."""
    from stetho.cli.session import Session, monitor
    from stetho.cli.startup import ready_model
    from stetho.sources.file import FileSource
    from stetho.sources.replay import Replay
    from stetho.terminal.screen import Key

    def change_speed(factor: float) -> None:
        replay.speed = min(max(replay.speed * factor, options.SLOWEST), options.FASTEST)

    def prepare(session: Session) -> None:
        session.keys |= {
            "space": Key("pause or go on", lambda: setattr(replay, "paused", not replay.paused)),
            "←": Key(f"back {_SEEK_S} s", lambda: replay.seek(-_SEEK_S)),
            "→": Key(f"forward {_SEEK_S} s", lambda: replay.seek(_SEEK_S)),
            "[": Key("half the speed", lambda: change_speed(0.5)),
            "]": Key("twice the speed", lambda: change_speed(2)),
        }

    with Replay(lambda: FileSource(file), speed) as replay:
        monitor(replay, ready_model(mode, model), as_json, duration_s, play, prepare, file)
