"""stetho doctor"""

import json
from pathlib import Path
from typing import Any

import click

from stetho.cli import options
from stetho.cli.group import say
from stetho.errors import printable


@click.command("doctor")
@options.device
@click.option(
    "--duration",
    "duration_s",
    type=options.Number(2, 20),
    default=4.0,
    metavar="S",
    help="How long to listen.",
)
@click.option("--write-profile", metavar="NAME_OR_FILE", help="Save what was found as a new profile.")
@options.as_json
def command(duration_s: float, write_profile: str | None, as_json: bool, **given: Any) -> None:
    """Say what is wrong with this set-up, and the cure.

    Hold the chestpiece on a chest while it listens. The exit status is 1 if anything is wrong.
    """
    from stetho.cli.running import ask_for_input
    from stetho.files.storage import check_unused, write_new
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.hardware.profiles import user_folder
    from stetho.live.checkup import Checkup
    from stetho.live.inputs import Input

    path = None
    if write_profile:
        path = check_unused(
            Path(write_profile) if Path(write_profile).suffix else user_folder() / f"{write_profile}.yaml"
        )
    checkup, healthy = Checkup(Input(ask_for_input, **given), duration_s, say), True
    with library_messages_hidden():
        for check in checkup.checks():
            healthy &= check.passed
            line = printable(f"{'ok' if check.passed else 'PROBLEM':8} {check.name}: {check.finding}")
            cure = f"\n{'':8} {printable(check.cure)}" if check.cure else ""
            click.echo(json.dumps({"type": "check", **check._asdict()}) if as_json else line + cure)
    if path and (profile := checkup.measured_profile(path.stem)):
        write_new(path, profile.to_yaml())
        say(f"Wrote {path}")
    elif path:
        say("No profile was written, since no sound was heard.")
    raise SystemExit(not healthy)
