"""What every source of sound provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from stetho.advice import Advice
from stetho.arrays import Floats

IDLE_S = 0.05  # how long a live source waits for sound before it yields an empty block
NO_SOUND = np.zeros(0, np.float32)


class Fault(NamedTuple):
    """A reason why samples cannot be analysed at all."""

    advice: Advice
    remark: str = ""
    from_the_start: bool = False
    """Whether it also holds for the sound that came before it was noticed."""


WRONG_FORMAT = Fault(Advice.WRONG_FORMAT, "Sound in a wrong sample format was not analysed.")


class Block(NamedTuple):
    """Sound of shape (n,), or (channels, n) if the choice is left to the analysis.

    A jump forward in `start_sample` is a gap, and a jump back starts afresh."""

    samples: Floats
    start_sample: int
    captured_at: float | None = None
    """When the newest sample arrived, on the monotonic clock. None for sound that is not paced."""
    reconnected: bool = False
    fault: Fault | None = None


class Source(ABC):
    name: str
    rate: int
    channels = 1
    sample_bytes = 2
    """The PCM width that holds its samples exactly."""
    notice: str | None = None
    """A fault that the user should know of, for as long as it lasts."""
    label: str | None = None
    """A few words for the dashboard's heading."""
    remarks: Sequence[str] = ()
    """What a reader of its results must know."""
    channel: int | None = None
    """Counted from 1, if one was chosen."""
    unwanted_samples = 0
    """Set by a reader that has no use for fewer, so that a live source need not spend power on waking it."""
    speed = 1.0
    hears_the_room = False

    def chosen(self, frames: Floats) -> Floats:
        """What a block holds of (channels, n)."""
        return (
            np.ascontiguousarray(frames[(self.channel or 1) - 1])
            if self.channel or len(frames) == 1
            else frames
        )

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """A live source yields empty blocks while it waits, so that its reader is never stuck."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
