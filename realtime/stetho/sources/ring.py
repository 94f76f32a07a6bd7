"""The buffer between a writer that must never wait and one reader."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

RING_S = 30


class RingBuffer:
    """Preallocated and free of locks. A reader that falls behind loses the oldest frames, and can tell."""

    def __init__(self, capacity: int, channels: int, dtype: DTypeLike) -> None:
        self._frames = np.zeros((capacity, channels), dtype)
        self._bytes = self._frames.data.cast("B")
        self._frame_bytes = self._frames.strides[0]
        self.capacity = capacity
        self.written = self.read_up_to = 0
        self._claimed = 0  # runs ahead of `written` while a copy is under way

    def write(self, frames: memoryview) -> None:
        """Copy in the bytes of up to `capacity` frames. A memoryview copy never lets go of the GIL."""
        size = len(frames)
        self._claimed = self.written + size // self._frame_bytes
        start = self.written % self.capacity * self._frame_bytes
        first = min(size, len(self._bytes) - start)
        self._bytes[start : start + first] = frames[:first]
        self._bytes[: size - first] = frames[first:]
        self.written = self._claimed

    def read(self, end: int) -> tuple[int, NDArray]:
        """The unread frames before frame `end`, and the number of the first, which jumps after an overrun."""
        start = min(max(self.read_up_to, self._claimed - self.capacity), end)
        first = start % self.capacity
        head = self._frames[first : first + end - start]
        frames = np.concatenate([head, self._frames[: end - start - len(head)]])
        overwritten = min(max(0, self._claimed - self.capacity - start), end - start)
        self.read_up_to = end
        return start + overwritten, frames[overwritten:]
