"""Options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stetho.errors import ChoiceError
from stetho.findings import BOTH, DEFAULT_MODE, MODES
from stetho.limits import (
    DEFAULT_BAUD,
    EXPORT_FORMATS,
    FASTEST,
    MAX_CHANNELS,
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    SLOWEST,
    STREAM_FORMATS,
)

Decorator = Callable[[Any], Any]


class Number(click.FloatRange):
    """Click's own range lets NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number", param, ctx)
        return float(number)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


mode = click.option(
    "--mode", type=click.Choice([*MODES, BOTH], case_sensitive=False), default=DEFAULT_MODE, show_default=True
)
model = click.option(
    "--model", type=click.Path(path_type=Path), help="An .onnx model in place of the shipped one."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON lines only.")
analysis = _together(mode, model, as_json)
duration = click.option(
    "--duration", "duration_s", type=Number(0.01, 1e8), metavar="S", help="Stop after S seconds of sound."
)
play = click.option(
    "--play", is_flag=False, flag_value="", metavar="[OUTPUT]", help="Send the sound to headphones."
)
speed = click.option(
    "--speed", type=Number(SLOWEST, FASTEST), default=1.0, metavar="X", help="Times real time."
)
live = _together(analysis, duration, play)

channel = click.option(
    "--channel",
    type=click.IntRange(1, MAX_CHANNELS),
    metavar="N",
    help="Counted from 1.  [default: the one that sounds like a body]",
)
_RATE, _FORMAT = click.IntRange(MIN_RATE_HZ, MAX_RATE_HZ), click.Choice(STREAM_FORMATS, case_sensitive=False)
file = _together(
    channel,
    click.option("--rate", type=_RATE, metavar="HZ", help="Of raw PCM or text, which states none."),
    click.option("--format", "form", type=_FORMAT, help="Of raw PCM."),
)
one_person = _together(
    mode,
    file,
    click.option(
        "--one-patient", is_flag=True, help="The files are one person's, although their names differ."
    ),
    click.option(
        "--site", "sites", multiple=True, metavar="FILE=SITE", help="A file's site; may be repeated."
    ),
)
device = _together(
    click.option("--device", metavar="NAME", help="An input's name, part of it, or its number."),
    click.option(
        "--profile", metavar="NAME_OR_FILE", help="A device profile.  [default: recognised by name]"
    ),
    click.option("--rate", type=_RATE, metavar="HZ", help="[default: the device's own]"),
    channel,
)
device_or_pipe = _together(
    device,
    click.option(
        "--serial", metavar="PORT", help="Read a board on a serial port; needs --rate and --format."
    ),
    click.option(
        "--baud", type=click.IntRange(300, 12_000_000), metavar="N", help=f"[default: {DEFAULT_BAUD}]"
    ),
    click.option("--stdin", is_flag=True, help="Read standard input; needs --rate and --format."),
    click.option("--format", "form", type=_FORMAT, help="Of the stream: raw PCM, or one number a line."),
    click.option(
        "--channels", type=click.IntRange(1, MAX_CHANNELS), metavar="N", help="In the PCM.  [default: 1]"
    ),
)


def _refuse_model(_context: click.Context, _option: click.Parameter, value: str | None) -> None:
    if value:
        raise click.UsageError(
            "examinations and reports use only the shipped models, whose accuracy was measured"
        )


refused_model = click.option("--model", hidden=True, expose_value=False, callback=_refuse_model)
formats = click.option(
    "--as",
    "formats",
    type=click.Choice(EXPORT_FORMATS, case_sensitive=False),
    multiple=True,
    help="A format to export; may be repeated.  [default: all]",
)
export = _together(
    click.option(
        "--export", type=click.Path(file_okay=False, path_type=Path), help="A new folder for exports."
    ),
    formats,
)


def check_export(folder: Path | None, formats: tuple[str, ...]) -> None:
    """Before any work is done."""
    from stetho.files.storage import check_empty

    if folder:
        check_empty(folder)
    elif formats:
        raise ChoiceError("--as goes with --export FOLDER")
