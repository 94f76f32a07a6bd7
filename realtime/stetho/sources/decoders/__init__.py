"""One decoder for each way in which sound is stored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.sources.base import Block

BLOCK_FRAMES = 65_536


class NotThisKindError(StethoError):
    """The file is not of the kind that a decoder reads."""


@dataclass
class Decoded:
    rate: int
    channels: int
    stated_s: float
    blocks: Iterator[Block]
    """Of shape (channels, n), decoded as they are asked for. A gap is zeros, as in a recording."""
    remarks: list[str] = field(default_factory=list)
    """Some are added only after the last block."""


def in_turn(parts: Iterable[Floats]) -> Iterator[Block]:
    """Arrays of shape (channels, n), one after the other."""
    position = 0
    for frames in parts:
        for start in range(0, frames.shape[1], BLOCK_FRAMES):
            yield Block(frames[:, start : start + BLOCK_FRAMES], position + start)
        position += frames.shape[1]


def whole(frames: Floats, rate: int) -> Decoded:
    """Sound that is already in memory."""
    return Decoded(rate, len(frames), frames.shape[1] / max(rate, 1), in_turn([frames]))
