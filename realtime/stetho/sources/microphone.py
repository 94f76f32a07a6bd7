"""Live capture: the audio callback, the ring buffer behind it, and recovery when the device goes away."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import product
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.hardware import coreaudio, portaudio
from stetho.hardware.portaudio import Device
from stetho.sources.base import IDLE_S, Block, Source
from stetho.sources.losses import LossDetector
from stetho.sources.pace import Pace
from stetho.sources.ring import RING_S, RingBuffer

BLOCK_S = 0.02  # one frame of a model; waking more often would only cost power
BLOCK_FOR_EARS_S = 0.01
UNPLUGGED = "The stethoscope is unplugged. Plug it in again to go on."
STALLED = "The audio driver has stopped sending sound. Unplug the stethoscope and plug it in again."
SPEECH_MODE = "This looks like a Bluetooth headset in speech mode, which removes body sounds. Use a cable."
FOLLOWS_SYSTEM = "This input follows the system's choice, which can become the room's microphone."
_DRIVER_BUFFER_S = 0.04  # rides out a busy moment; sound is still handed over a block at a time
_STALLED_AFTER_S, _REOPEN_AFTER_S, _RETRY_EVERY_S = 1.0, 5.0, 0.25
_PER_STEP = np.float32(1 / 32768)
_USUAL_RATES = (48_000, 44_100)


class Capture:
    """One open stream. Make and close it on PortAudio's thread."""

    def __init__(
        self,
        sounddevice: Any,
        device: Device,
        rates: tuple[int, ...],
        channels: int,
        block_s: float = BLOCK_S,
    ) -> None:
        self.finished, self.is_present = False, coreaudio.presence_of(device.name)
        self.stamps: deque[tuple[int, float, bool]] = deque()
        """From each callback: the frames so far, the time, and the overflow flag."""
        self._bell: SimpleQueue[None] = SimpleQueue()  # a put never waits
        self._ring_at = 0.0
        # Exclusive mode bypasses the speech enhancement with which Windows erases heart sounds.
        modes = [sounddevice.WasapiSettings(exclusive=True), None] if "WASAPI" in device.host_api else [None]
        for settings, self.rate in product(modes, rates):
            self.ring = RingBuffer(RING_S * self.rate, channels, np.int16)
            try:
                self._stream = sounddevice.RawInputStream(
                    self.rate,
                    round(self.rate * block_s),
                    device.number,
                    channels,
                    "int16",
                    _DRIVER_BUFFER_S,
                    settings,
                    self._on_sound,
                    self._on_finish,
                    dither_off=True,
                )
                portaudio.start(self._stream)
            except sounddevice.PortAudioError as error:
                refusal = error.args[0]
            else:
                self.opened_at = time.monotonic()
                return
        raise StethoError(
            f"cannot open {device.name} ({refusal}); close programs that use it, or try another --rate"
        )

    def _on_sound(self, frames: Any, _count: int, _times: Any, flags: Any) -> None:
        self.ring.write(memoryview(frames))
        self.stamps.append((self.ring.written, time.monotonic(), flags.input_overflow))
        if self.ring.written >= self._ring_at:
            self._ring_at = math.inf
            self._bell.put(None)

    def _on_finish(self) -> None:
        self.finished = True

    def new_stamps(self, frames: int) -> list[tuple[int, float, bool]]:
        """Waits a moment for so many unread frames, or for any."""
        self._ring_at = self.ring.read_up_to + frames
        if not self.stamps or self.ring.written < self._ring_at:
            with suppress(Empty):
                self._bell.get(timeout=IDLE_S + frames / self.rate)
        return [self.stamps.popleft() for _ in range(len(self.stamps))]

    def close(self) -> None:
        portaudio.close(self._stream)


class Microphone(Source):
    hears_the_room = True

    def __init__(
        self, device: Device, rate: int | None = None, channel: int | None = None, block_s: float = BLOCK_S
    ) -> None:
        if channel and channel > device.channels:
            raise StethoError(f"{device.name} has no channel {channel}; it has {device.channels}")
        self.name, self.device, self._block_s = device.name, device, block_s
        self.channels = max(min(device.channels, 2), channel or 1)
        rates = (rate,) if rate else (device.rate, *_USUAL_RATES)
        self.capture = portaudio.call(
            lambda sounddevice: Capture(sounddevice, device, rates, self.channels, block_s)
        )
        self.rate = self.capture.rate
        self.channel, self._nothing = channel, np.zeros((self.channels, 0), np.float32)
        speech_mode = any(word in device.name.casefold() for word in ("bluetooth", "hands-free", "airpods"))
        self.warning = SPEECH_MODE if speech_mode else FOLLOWS_SYSTEM if device.follows_system else None
        self._closed, self._pace = False, Pace(self.rate)
        self.callback_times: deque[float] = deque(maxlen=10_000)
        self._next_sample, self._last_sound_at = 0, time.monotonic()

    def record_all_channels(self, duration_s: float) -> Floats:
        """The first seconds, of shape (channels, n), in place of `blocks()`."""
        ring, wanted = self.capture.ring, round(duration_s * self.rate)
        while ring.written < wanted:
            if self.capture.finished or time.monotonic() > self.capture.opened_at + duration_s + 2:
                raise StethoError(UNPLUGGED if self.capture.finished else STALLED)
            time.sleep(IDLE_S)
        if not self.capture.is_present():
            raise StethoError(UNPLUGGED)
        return ring.read(wanted)[1].T * _PER_STEP

    def blocks(self) -> Iterator[Block]:
        reconnected = False
        while True:
            yield from self._listen(reconnected)
            yield from self._reconnect()
            reconnected = True

    def _listen(self, reconnected: bool) -> Iterator[Block]:
        capture, detector = self.capture, LossDetector(self.rate)
        self._pace.restart()
        while True:
            stamps, written = capture.new_stamps(self.unwanted_samples), capture.ring.written
            if not capture.is_present():  # asked after the sound came, so none that is kept is the room's
                self.notice = UNPLUGGED
                return
            for frames, time_s, overflowed in stamps:
                if reconnected:
                    away_s, reconnected = time_s - frames / self.rate - self._last_sound_at, False
                    self._next_sample += round(max(away_s, BLOCK_S) * self.rate)
                    yield Block(self.chosen(self._nothing), self._next_sample, time_s, reconnected=True)
                detector.note(frames, time_s, overflowed)
                self._pace.note(frames, time_s)
                self._last_sound_at = time_s
                self.callback_times.append(time_s)
            while detector.losses:
                frame, lost = detector.losses.popleft()
                yield from self._read(frame)
                self._next_sample += lost * (not self._pace.fault)  # at a wrong rate, nothing is lost
            quiet_s = time.monotonic() - max(self._last_sound_at, capture.opened_at)
            self.notice = (
                UNPLUGGED if capture.finished else STALLED if quiet_s > _STALLED_AFTER_S else self.warning
            )
            if capture.finished or quiet_s > _REOPEN_AFTER_S:
                yield from self._read(written)
                return
            yield from self._read(detector.cleared)

    def _read(self, end: int) -> Iterator[Block]:
        expected = self.capture.ring.read_up_to
        start, frames = self.capture.ring.read(end)
        self._next_sample += start - expected + len(frames)  # more than it holds, after an overrun
        samples = self.chosen(frames.T * _PER_STEP)
        yield Block(samples, self._next_sample - len(frames), self._last_sound_at, fault=self._pace.fault)

    def _reopen(self, sounddevice: Any) -> None:
        self.capture.close()
        portaudio.rescan(sounddevice)
        device = portaudio.find_again(self.device, portaudio.devices_of(sounddevice, "input"))
        if device is None:
            self.notice = UNPLUGGED
            raise StethoError(UNPLUGGED)
        self.capture = Capture(sounddevice, device, (self.rate,), self.channels, self._block_s)

    def _reconnect(self) -> Iterator[Block]:
        attempt: Future[None] | None = None
        while attempt is None or attempt.exception():
            attempt, retry_at = portaudio.submit(self._reopen), time.monotonic() + _RETRY_EVERY_S
            while not attempt.done() or (attempt.exception() and time.monotonic() < retry_at):
                time.sleep(IDLE_S)
                yield Block(self.chosen(self._nothing), self._next_sample)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            wait([portaudio.submit(lambda _: self.capture.close())], portaudio.CLOSE_WAIT_S)
