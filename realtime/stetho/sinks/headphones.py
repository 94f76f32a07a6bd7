"""Sends the sound to headphones, on a stream of its own."""

import time
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from stetho.dsp.resample import Resampler
from stetho.errors import ChoiceError, StethoError
from stetho.hardware import coreaudio, portaudio
from stetho.hardware.portaudio import Device
from stetho.results import Update
from stetho.sinks import Sink
from stetho.sinks.playback.drift import DriftBuffer
from stetho.sinks.playback.slowing import Slower
from stetho.sinks.playback.tone import HowlDetector, Tone
from stetho.sources.base import Source

HOWLING = "That sounded like feedback, so the volume was turned down. Use headphones, not loudspeakers."
UNPLUGGED = "The headphones are unplugged. Plug them in again to listen."
_VOLUME_STEP_DB, _VOLUME_RANGE_DB, _HOWL_CUT_DB = 3, (-60, 36), 15
_BLOCK_S, _DRIVER_BUFFER_S = 0.01, 0.04
_RETRY_EVERY_S, _HOWL_NOTICE_S = 0.25, 8


def _choose(wanted: str, sounddevice: Any) -> Device:
    devices = portaudio.devices_of(sounddevice, "output")
    if wanted:
        return portaudio.find_device(wanted, devices)
    named = [
        d for d in devices if any(word in d.name.casefold() for word in ("headphone", "headset", "earphone"))
    ]
    if device := named[0] if len(named) == 1 else portaudio.default_output(sounddevice, devices):
        return device
    if len(devices) == 1:
        return devices[0]
    if devices:  # any of them could be the loudspeakers
        choices = "; ".join(f"{device.number}: {device.name}" for device in devices)
        raise ChoiceError(f"the system has no default output, so name the headphones after --play: {choices}")
    raise ChoiceError("no audio output was found for --play; plug the headphones in")


class Headphones(Sink):
    def __init__(self, source: Source, output: str = "") -> None:
        self._source, self.filter, self.volume_db = source, "wide", 0
        self._device = portaudio.call(lambda sounddevice: _choose(output, sounddevice))
        rate = self._device.rate
        self._tone, self._howl, self._resampler = (
            Tone(source.rate),
            HowlDetector(source.rate),
            Resampler(source.rate, rate),
        )
        self._slower, self.buffer = Slower(source.rate), DriftBuffer(rate)
        self._stream: Any = None
        self._attempt: Future[None] | None = None
        self._playing, self._retry_at, self._howled_at = False, 0.0, -np.inf
        self.turn(0)
        portaudio.call(lambda sounddevice: self._open(sounddevice, self._device))

    def choose_filter(self, name: str) -> None:
        self.filter = name
        self.turn(0)

    def turn(self, steps: int) -> None:
        self.volume_db = int(np.clip(self.volume_db + steps * _VOLUME_STEP_DB, *_VOLUME_RANGE_DB))
        self.label = f"{self.filter} {self.volume_db:+} dB"

    def _open(self, sounddevice: Any, device: Device) -> None:
        rate = self._device.rate
        self.buffer.fade_in()
        self._is_present = coreaudio.presence_of(device.name)
        try:
            self._stream = sounddevice.OutputStream(
                rate, round(_BLOCK_S * rate), device.number, min(device.channels, 2), "float32", _DRIVER_BUFFER_S,
                callback=self._on_room, finished_callback=self._on_finish, dither_off=True,
            )  # fmt: skip
            portaudio.start(self._stream)
        except sounddevice.PortAudioError as error:
            raise StethoError(
                f"cannot play to {device.name} ({error.args[0]}); name another output after --play"
            ) from None
        self._playing = True

    def _on_room(self, frames: Any, count: int, *_: Any) -> None:
        frames.fill(0)  # first, so that no fault below can leave old memory to be played
        sound = np.zeros(count, np.float32)
        self.buffer.read(sound)
        frames[:] = sound[:, None]

    def _on_finish(self) -> None:
        self._playing = False

    def _reopen(self, sounddevice: Any) -> None:
        """Never another output in its place: that could be the loudspeakers."""
        portaudio.close(self._stream)
        portaudio.rescan_if_idle(sounddevice)
        if device := portaudio.find_again(self._device, portaudio.devices_of(sounddevice, "output")):
            self._open(sounddevice, device)

    def write(self, update: Update) -> None:
        now = time.monotonic()
        if self._stream.closed or (self._playing and not self._is_present()):
            self._playing = False
        if not self._playing and now > self._retry_at and (self._attempt is None or self._attempt.done()):
            self._attempt, self._retry_at = portaudio.submit(self._reopen), now + _RETRY_EVERY_S
        if update.gap_samples:
            self.buffer.fade_in()
        if len(update.samples) and update.captured_at:
            sound = self._tone.push(update.samples, self.filter, 10 ** (self.volume_db / 20))
            speed = self._source.speed
            self.buffer.speed = max(speed, 1)
            self.buffer.write(self._resampler.push(self._slower.push(sound, speed)))
            if self._source.hears_the_room and self._howl.push(sound):
                self.turn(-_HOWL_CUT_DB // _VOLUME_STEP_DB)
                self._howled_at = now
        self.notice = (
            UNPLUGGED if not self._playing else HOWLING if now < self._howled_at + _HOWL_NOTICE_S else None
        )

    def close(self) -> None:
        wait([portaudio.submit(lambda _: portaudio.close(self._stream))], portaudio.CLOSE_WAIT_S)
