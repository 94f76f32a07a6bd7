"""Raw PCM from a pipe, such as a serial or network board."""

import os
import time
from collections.abc import Iterator

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.jit import as_samples
from stetho.limits import PCM_FORMATS
from stetho.sources.base import Block, Source
from stetho.sources.feeder import Feeder

_QUIET_AFTER_S = 1.0


def quantised(samples: Floats, sample_bytes: int) -> Floats:
    """The samples as a WAV of that width will hold them."""
    scale = 2 ** (8 * sample_bytes - 1)
    return np.rint(np.nan_to_num(samples, posinf=0, neginf=0).clip(-1, 1 - 1 / scale) * scale) / scale


class PcmSource(Source):
    name = "standard input"
    hears_the_room = True

    def __init__(
        self, descriptor: int, rate: int, form: str, channels: int = 1, channel: int | None = None
    ) -> None:
        self.rate, self._channels, self.channel = rate, channels, channel
        self._width, self._dtype = PCM_FORMATS[form]
        self.sample_bytes = 2 if self._width <= 2 else 3
        self._feeder = Feeder(self._read(descriptor), rate, 1 if channel else channels)

    def _read(self, descriptor: int) -> Iterator[Floats]:
        waiting = b""
        while fresh := os.read(descriptor, 1 << 16):
            waiting += fresh
            whole = len(waiting) - len(waiting) % (self._width * self._channels)
            raw, waiting = np.frombuffer(waiting[:whole], np.uint8).reshape(-1, self._width), waiting[whole:]
            raw = np.pad(raw, ((0, 0), (1, 0))) if self._width == 3 else raw
            samples = quantised(as_samples(raw.view(self._dtype)), self.sample_bytes)
            yield self.chosen(samples.reshape(-1, self._channels).T)

    def blocks(self) -> Iterator[Block]:
        for block in self._feeder.blocks():
            quiet = time.monotonic() - self._feeder.fed_at > _QUIET_AFTER_S
            self.notice = (
                "Nothing is arriving on standard input. Check the board and its cable." if quiet else None
            )
            yield block

    def close(self) -> None:
        self._feeder.stop()
