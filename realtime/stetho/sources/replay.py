"""Sound that already exists, paced like a device."""

import time
from collections.abc import Callable, Iterator

from stetho.arrays import Floats
from stetho.limits import FASTEST, SLOWEST
from stetho.sources.base import Block, Fault, Source
from stetho.sources.feeder import Feeder

_BLOCK_S = 0.01


class Replay(Source):
    """`paused`, `speed` and `seek` may be used from any thread.

    A seek hurries through the sound before its target, from the start if need be, so the results
    there are those of listening all the way.
    """

    def __init__(self, open_source: Callable[[], Source], speed: float = 1.0) -> None:
        self._open_source, self._source = open_source, open_source()
        self.name, self.rate = self._source.name, self._source.rate
        self.channel, self.remarks = self._source.channel, self._source.remarks
        self._channels = 1 if self.channel else self._source.channels
        self.speed, self.paused = speed, False
        self._position = self._hurry_to = 0
        self._rewind = False
        self._fault: Fault | None = None
        self._feeder = Feeder(self._paced(), self.rate, self._channels)

    def seek(self, by_s: float) -> None:
        heading_for = self._hurry_to if self._rewind else max(self._position, self._hurry_to)
        target = max(0, heading_for + round(by_s * self.rate))
        self._hurry_to, self._rewind = target, self._rewind or target < self._position

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def change_speed(self, factor: float) -> None:
        self.speed = min(max(self.speed * factor, SLOWEST), FASTEST)

    def _paced(self) -> Iterator[Floats]:
        stopped, due = self._feeder.stopped, time.monotonic()
        for block in self._source.blocks():
            samples, self._fault = block.samples, block.fault
            while samples.shape[-1] and not stopped.is_set():
                count = self._hurry_to - self._position
                if count > 0:
                    due = time.monotonic()
                elif self.paused or self._rewind:
                    stopped.wait(_BLOCK_S)
                    due = time.monotonic()
                    continue
                else:
                    count = min(max(1, round(self.rate * _BLOCK_S * self.speed)), samples.shape[-1])
                    due += count / self.rate / self.speed
                    stopped.wait(due - time.monotonic())
                part, samples = samples[..., :count], samples[..., count:]
                self._position += part.shape[-1]
                yield part
            if stopped.is_set():
                return
        self.remarks = self._source.remarks  # some are known only at the end

    def blocks(self) -> Iterator[Block]:
        while True:
            for block in self._feeder.blocks():
                self.label = (
                    "paused" if self.paused else None if self.speed == 1 else f"{self.speed:g} × speed"
                )
                block = block._replace(fault=self._fault)
                yield block._replace(captured_at=None) if block.start_sample < self._hurry_to else block
                if self._rewind:
                    break
            else:
                return
            self.close()
            self._source, self._position, self._rewind = self._open_source(), 0, False
            self._feeder = Feeder(self._paced(), self.rate, self._channels)

    def close(self) -> None:
        self._feeder.stop()
        self._source.close()
