"""Live sound, for a program."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from stetho import arguments
from stetho.analysis.analyzer import Analyzer
from stetho.arguments import ModelChoice
from stetho.dsp.spec import whole_number
from stetho.errors import ChoiceError, StethoError
from stetho.findings import BOTH, DEFAULT_MODE
from stetho.hardware.portaudio import Device
from stetho.live.inputs import Input
from stetho.pipeline import Pipeline
from stetho.results import Update


class Listening:
    """An open stethoscope, from `stetho.listen`. Iterate over it for updates; `with` closes it."""

    def __init__(self, pipeline: Pipeline, duration_s: float | None) -> None:
        self._pipeline, self._updates, self._closed = pipeline, pipeline.updates(duration_s), False

    def __iter__(self) -> Iterator[Update]:
        return self

    def __next__(self) -> Update:
        if self._closed:
            raise StethoError("the stethoscope is closed; read its updates inside the `with` block")
        return next(self._updates)

    def summary(self) -> Any:
        """A Summary of everything heard so far, also after it is closed. With mode="both", a dict of them by mode."""
        summaries = self._pipeline.summaries()
        return {one.mode: one for one in summaries} if self._pipeline.mode == BOTH else summaries[-1]

    def stop(self) -> None:
        """End the updates. It is safe from any thread."""
        self._pipeline.stop()

    def close(self) -> None:
        """Let go of the device."""
        if not self._closed:
            self._closed = True
            self._pipeline.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _refuse_to_guess(devices: list[Device], _: str) -> Device:
    """The default input is most often the room's microphone."""
    names = ", ".join(repr(device.name) for device in devices) or "none"
    raise ChoiceError(f'say which input is the stethoscope, as in device="USB"; the inputs are {names}')


def listen(
    device: str | int | None = None,
    mode: str = DEFAULT_MODE,
    model: ModelChoice = None,
    *,
    duration_s: float | None = None,
    profile: str | None = None,
    rate: int | None = None,
    channel: int | None = None,
    serial: str | None = None,
    baud: int | None = None,
    format: str | None = None,
) -> Listening:
    """Open a stethoscope, and give an Update for each block of its sound.

        with stetho.listen(device="USB") as updates:
            for update in updates:
                print(update.quality, update.heart_rate_bpm)

    device: a part of its name, or its number in `stetho devices`. By default it is the one chosen before.
    duration_s: how much sound to take. By default there is no end.
    serial, baud, format: with `rate`, for a board on a serial port in place of a device.
    The others are the options of `stetho listen`. If the loop falls far behind, the sound that it missed is a gap.
    """
    if isinstance(device, bool) or not isinstance(device, str | int | None):
        raise arguments.wrong("device", "a part of its name, or its number", device)
    loaded, duration_s = (
        arguments.checked_model(mode, model),
        arguments.checked_seconds("duration_s", duration_s),
    )
    chosen = Input(
        _refuse_to_guess,
        device=None if device is None else str(device),
        profile=arguments.checked_text("profile", profile, "a profile's name, or its path as text"),
        rate=arguments.checked_optional_rate(rate),
        channel=arguments.checked_channel(channel),
        form=arguments.checked_format(format),
        serial=arguments.checked_text("serial", serial, "a port's name, such as 'COM3' or '/dev/ttyUSB0'"),
        baud=None if baud is None else whole_number("baud", baud, 1, 10**8),
    )
    # The kernels are loaded before the device opens, so that no sound waits for them.
    Analyzer(mode, 8000, loaded).push(np.sin(np.arange(12_000)))
    return Listening(Pipeline(chosen.open(for_ears=False)[0], mode, loaded), duration_s)
