"""stetho demo"""

from pathlib import Path

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("demo")
@click.option(
    "--patient",
    default="changing",
    show_default=True,
    help="Or normal; murmur, diastolic or irregular in heart mode; wheeze or crackles in lung mode.",
)
@options.speed
@options.live
def command(
    patient: str,
    speed: float,
    mode: str,
    model: Path | None,
    as_json: bool,
    duration_s: float | None,
    play: str | None,
) -> None:
    """Watch a simulated patient. It needs no hardware.

    The dashboard goes on until you press q. Piped, or with --json, it ends after one round.
    """
    from stetho.cli.running import Run
    from stetho.live.session import Session
    from stetho.live.startup import warm_up
    from stetho.sources.replay import Replay
    from stetho.sources.simulator import SimulatedPatient
    from stetho.terminal.screen import has_screen

    if as_json or not has_screen():
        duration_s = duration_s or SimulatedPatient(mode, patient).round_s
    with Replay(lambda: SimulatedPatient(mode, patient), speed) as replay:
        Run(Session(replay, mode, warm_up(mode, model, say)), as_json, play).monitor(duration_s)
