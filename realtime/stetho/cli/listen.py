"""stetho listen"""

from pathlib import Path
from typing import Any

import click

from stetho.cli import options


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
    from stetho.cli.inputs import Input
    from stetho.cli.session import Session, monitor
    from stetho.cli.startup import ready_model
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.sinks.recorder import Recorder, recording_path

    path = None if record is None else recording_path(record)
    loaded = ready_model(mode, model)

    def prepare(session: Session) -> None:
        session.pipeline.profile = profile
        if path:
            about = {"profile": profile and profile.name, "model": loaded.identity}
            session.sinks.insert(0, Recorder(path, source, about, session.pipeline.summaries))

    with library_messages_hidden():
        source, profile = Input(**given).open(for_ears=play is not None)
        with source:
            monitor(source, loaded, as_json, duration_s, play, prepare)
