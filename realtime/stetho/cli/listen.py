"""stetho listen"""

from pathlib import Path
from typing import Any

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("listen")
@options.device_or_pipe
@click.option(
    "--record", is_flag=False, flag_value="", metavar="[PATH]", help="Save a WAV.  [default: in recordings/]"
)
@options.live
def command(
    record: str | None,
    mode: str,
    model: Path | None,
    as_json: bool,
    duration_s: float | None,
    play: str | None,
    **given: Any,
) -> None:
    """Monitor a stethoscope live."""
    from stetho.cli.running import Run, ask_for_input
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.live.inputs import Input
    from stetho.live.session import Session
    from stetho.live.startup import warm_up
    from stetho.sinks.recorder import recording_path

    path, loaded = None if record is None else recording_path(record), warm_up(mode, model, say)
    with library_messages_hidden():
        source, profile = Input(ask_for_input, **given).open(for_ears=play is not None)
        with source:
            session = Session(source, mode, loaded, profile)
            run = Run(session, as_json, play)
            if path:
                session.record(path)
                run.is_storing = True
            run.monitor(duration_s)
