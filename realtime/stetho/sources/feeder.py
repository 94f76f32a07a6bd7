"""A thread that stands in for a device's callback, for sound that comes from a pipe, a file or the simulator."""

import time
from collections.abc import Iterator
from threading import Event, Thread

import numpy as np

from stetho.arrays import Floats
from stetho.sources.base import IDLE_S, Block
from stetho.sources.ring import RING_S, RingBuffer


class Feeder:
    """Unlike a device it can wait, so it never overruns the ring buffer."""

    def __init__(self, sound: Iterator[Floats], rate: int, channels: int = 1) -> None:
        """`sound` yields arrays of shape (n,) or (channels, n)."""
        self._ring = RingBuffer(RING_S * rate, channels, np.float32)
        self._error: Exception | None = None
        self.stopped, self._fed = Event(), Event()
        self.fed_at = time.monotonic()
        self._thread = Thread(target=self._feed, args=(sound,), daemon=True)

    def _feed(self, sound: Iterator[Floats]) -> None:
        ring, longest = self._ring, self._ring.capacity // 4
        try:
            for samples in sound:
                for start in range(0, samples.shape[-1], longest):
                    while ring.written - ring.read_up_to > 2 * longest and not self.stopped.is_set():
                        time.sleep(0.001)
                    self.fed_at = time.monotonic()
                    ring.write(np.ascontiguousarray(samples[..., start : start + longest].T).data.cast("B"))
                    self._fed.set()
                if self.stopped.is_set():
                    return
        except Exception as error:  # raised again in the reader's thread
            self._error = error

    def blocks(self) -> Iterator[Block]:
        self._thread.start()
        feeding = True
        while feeding:
            self._fed.wait(IDLE_S)
            self._fed.clear()
            feeding = self._thread.is_alive()
            start, frames = self._ring.read(self._ring.written)
            yield Block(frames.T if frames.shape[1] > 1 else frames[:, 0], start, self.fed_at)
        if self._error:
            raise self._error

    def stop(self) -> None:
        self.stopped.set()
        if self._thread.is_alive():
            self._thread.join(0.2)
