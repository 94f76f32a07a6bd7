"""What every source of sound provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from stetho.arrays import Floats

IDLE_S = 0.05  # how long a live source waits for sound before it yields an empty block
NO_SOUND = np.zeros(0, np.float32)


class Block(NamedTuple):
    """One channel of sound. A jump forward in `start_sample` is a gap, and a jump back starts afresh."""

    samples: Floats
    start_sample: int
    captured_at: float | None = None
    """When the newest sample arrived, on the monotonic clock. None for sound that is not paced."""
    reconnected: bool = False


class Source(ABC):
    name: str
    rate: int
    sample_bytes = 2
    """The PCM width that holds its samples exactly."""
    notice: str | None = None
    """A fault that the user should know of, for as long as it lasts."""
    label: str | None = None
    """A few words for the dashboard's heading."""
    speed = 1.0
    hears_the_room = False

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """A live source yields empty blocks while it waits, so that its reader is never stuck."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
