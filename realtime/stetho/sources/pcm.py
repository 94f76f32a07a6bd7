"""Raw PCM, which has nothing to mark where a sample begins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stetho.arrays import Doubles, Floats
from stetho.dsp.jit import as_samples
from stetho.limits import PCM_FORMATS

SHORTEST_GAP_S = 0.01  # the analysis would take a shorter one for a click
_CELL = 32  # frames that are judged together
_SMOOTHER = 4  # times, in two cells running, before another alignment is believed
_TEXT = b"0123456789+-.,; \r\n"


class Part(NamedTuple):
    lost: int
    """Frames, just before these."""
    frames: Floats
    """Of shape (channels, n)."""


def quantised(samples: Floats, sample_bytes: int) -> Floats:
    """The samples as a WAV of that width will hold them."""
    scale = 2 ** (8 * sample_bytes - 1)
    return np.rint(np.nan_to_num(samples, posinf=0, neginf=0).clip(-1, 1 - 1 / scale) * scale) / scale


def _absurd(floats: NDArray) -> NDArray:
    """No sound has such values, and most bit patterns do."""
    exponents = floats.view("<u4") >> 23 & 255
    return (floats.view("<u4") << 1 != 0) & ((exponents < 127 - 40) | (exponents > 127 + 3))


def _is_text(content: bytes) -> bool:
    return b"\n" in content and not content.translate(None, _TEXT)


def _is_not_32_bits(values: NDArray) -> bool:
    if values.dtype.kind == "f":
        return bool(_absurd(values).mean() > 0.5)
    # Pairs of 16-bit samples would pass for good sound at twice the speed, but their halves follow each other.
    low, high = values[:, 0].copy().view("<i2").reshape(-1, 2).T.astype(float)
    within, low_step, high_step = (np.abs(one).mean() for one in (high - low, np.diff(low), np.diff(high)))
    return bool(0 < within < 2 * min(low_step, high_step) and max(low_step, high_step) < 4000)


class PcmReader:
    """After a lost byte every sample is made of parts of two. Sound is smooth and they are not, so it can tell."""

    def __init__(self, form: str, rate: int, channels: int = 1) -> None:
        (self._width, self._dtype), self._channels = PCM_FORMATS[form], channels
        self._frame_bytes, self._gap = self._width * channels, round(SHORTEST_GAP_S * rate)
        self.sample_bytes = 2 if self._width <= 2 else 3
        self._bytes_seen, self.misread = 0, False
        """Whether the bytes cannot be of this format at all."""
        self.restart()

    @property
    def frames_seen(self) -> int:
        return self._bytes_seen // self._frame_bytes

    def restart(self) -> None:
        """The next bytes do not follow the last."""
        self._waiting, self._lost = b"", 0

    def push(self, content: bytes) -> list[Part]:
        """The last few frames are held back until more follow, or until it is given nothing."""
        self._waiting, self._bytes_seen = self._waiting + content, self._bytes_seen + len(content)
        parts, size = [], self._frame_bytes
        while slip := self._first_slip():
            # It happened in the cell before the first that is plainly wrong, or early in that one.
            start, offset = max(slip[0] - 1, 0) * _CELL, slip[1]
            parts.append(self._take(start))
            skipped = (slip[0] + 1) * _CELL - start
            self._waiting = self._waiting[(skipped + 1) * size - self._width + offset :]
            self._lost += max(skipped + 1, self._gap)
        count = len(self._waiting) // size
        held = 3 * _CELL + count % _CELL if content and self._width > 1 else 0
        return [part for part in [*parts, self._take(max(count - held, 0))] if part.frames.size]

    def _values(self, count: int, offset: int = 0) -> NDArray:
        raw = np.frombuffer(self._waiting, np.uint8, count * self._frame_bytes, offset).reshape(
            -1, self._width
        )
        raw = np.pad(raw, ((0, 0), (1, 0))) if self._width == 3 else raw
        return raw.view(self._dtype).reshape(count, self._channels)

    def _take(self, count: int) -> Part:
        values, lost = self._values(count), self._lost
        taken, self._waiting = (
            self._waiting[: count * self._frame_bytes],
            self._waiting[count * self._frame_bytes :],
        )
        if count >= _CELL:
            self.misread = _is_text(taken) or (self._width == 4 and _is_not_32_bits(values))
        self._lost *= not count
        samples = quantised(as_samples(values.ravel()), self.sample_bytes)
        return Part(lost, samples.reshape(count, self._channels).T)

    def _roughness(self, cells: int, offset: int) -> Doubles:
        values = self._values(cells * _CELL, offset).reshape(cells, _CELL, self._channels)
        if values.dtype.kind == "f":
            return _absurd(values).mean(axis=(1, 2)) + 0.05
        # The differences wrap, so that clipping is smooth. They count in the least byte that is in use,
        # or 24 bits in 32 would be smoothest with the idle byte on top.
        steps = np.diff(values, axis=1).reshape(cells, -1).astype(np.int64)
        bits = np.bitwise_or.reduce(steps, axis=1)
        least = 256.0 ** sum(bits % 256**n == 0 for n in (1, 2, 3))
        is_flat = np.count_nonzero(steps, axis=1) < _CELL / 2
        return np.where(is_flat & (offset == 0), 1, np.abs(steps).mean(axis=1) / least + 1)

    def _first_slip(self) -> tuple[int, int] | None:
        """The first cell that reads better from a later byte, and that byte."""
        cells = (len(self._waiting) - self._width + 1) // (_CELL * self._frame_bytes)
        if cells < 2 or self._width == 1:
            return None
        roughness = np.array([self._roughness(cells, offset) for offset in range(self._width)])
        best = np.where(roughness.min(axis=0) * _SMOOTHER < roughness[0], roughness.argmin(axis=0), 0)
        slipped = np.flatnonzero((best[:-1] > 0) & (best[:-1] == best[1:]))
        return (int(slipped[0]), int(best[slipped[0]])) if len(slipped) else None
