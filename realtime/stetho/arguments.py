"""Checks of what callers pass, so that each mistake is told what to pass instead."""

import io
import math
import os
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from stetho.analysis.analyzers import models_for
from stetho.dsp.spec import checked_rate, whole_number
from stetho.errors import InvalidValueError
from stetho.findings import BOTH, MODES, modes_in
from stetho.limits import MAX_CHANNELS, STREAM_FORMATS
from stetho.models.model import Model

ModelChoice = Model | Path | str | None


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def wrong(name: str, wanted: str, value: object) -> InvalidValueError:
    given = repr(value) if value is None or isinstance(value, str | Real) else f"a {type(value).__name__}"
    return InvalidValueError(f"{name} must be {wanted}, not {given}")


def checked_model(mode: object, model: object) -> Model | None:
    """Checks both, and loads a model that is not the shipped one."""
    if not isinstance(mode, str):
        hint = " (a sample rate goes by name, as in rate=4000)" * isinstance(mode, Real)
        raise wrong("mode", ", ".join(map(repr, MODES)) + f" or {BOTH!r}{hint}", mode)
    modes_in(mode)
    if model is None:
        return None
    if not isinstance(model, str | os.PathLike | Model):
        raise wrong("model", "the path of an .onnx file made by `stetho-lab train`", model)
    return models_for(mode, model if isinstance(model, Model) else Path(model))[mode]


def checked_channel(channel: object) -> int | None:
    return None if channel is None else whole_number("channel, counted from 1,", channel, 1, MAX_CHANNELS)


def checked_optional_rate(rate: object) -> int | None:
    return None if rate is None else checked_rate("rate", rate)


def checked_text(name: str, value: object, wanted: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise wrong(name, wanted, value)
    return value


def checked_format(form: object) -> str | None:
    if form is not None and not (isinstance(form, str) and form in STREAM_FORMATS):
        raise wrong("format", f"one of {', '.join(STREAM_FORMATS)}", form)
    return form


def checked_seconds(name: str, value: Any) -> float | None:
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf
    ):
        raise wrong(name, "a number of seconds from 0 up", value)
    return None if value is None else float(value)


def checked_sound(sound: Any, rate: object) -> tuple[Any, int | None]:
    """A path, an array or a file that can be read more than once, and the rate that was given."""
    if (
        isinstance(sound, tuple)
        and len(sound) == 2
        and isinstance(sound[0], np.ndarray)
        and np.isscalar(sound[1])
    ):
        sound, rate = sound[0], sound[1] if rate is None else rate  # as `load` returns them
    if isinstance(sound, bytes | bytearray | memoryview):
        sound = io.BytesIO(sound)
    elif isinstance(sound, io.BufferedIOBase | io.RawIOBase) and not sound.closed and not sound.seekable():
        sound = io.BytesIO(sound.read() or b"")
    elif isinstance(sound, list | tuple) and sound and is_path(sound[0]):
        raise InvalidValueError("that is a list of files; pass one of them, or use stetho.analyze_many")
    elif not (
        is_path(sound)
        or isinstance(sound, list | tuple)
        or hasattr(sound, "__array__")
        or hasattr(sound, "read")
    ):
        raise wrong("the sound", "a path, an open binary file, or an array of samples with rate=", sound)
    return sound, checked_optional_rate(rate)
