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
_MOST_IN_DOUBT = 8  # cells
_MOST_SLIPS, _FRAMES_PER_SLIP = 8, 2000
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
        self._bytes_seen, self._recent_slips, self._is_foreign = 0, 0.0, False
        self.restart()

    @property
    def frames_seen(self) -> int:
        return self._bytes_seen // self._frame_bytes

    @property
    def misread(self) -> bool:
        """Whether the bytes cannot be of this format at all. At a wrong width, no alignment lasts."""
        return self._is_foreign or self._recent_slips > _MOST_SLIPS / 2

    def restart(self) -> None:
        """The next bytes do not follow the last."""
        self._waiting, self._lost = b"", 0

    def push(self, content: bytes) -> list[Part]:
        """The last few frames are held back until more follow, or until it is given nothing."""
        self._waiting, self._bytes_seen = self._waiting + content, self._bytes_seen + len(content)
        parts, held = [], 0
        while self._width > 1 and self._recent_slips < _MOST_SLIPS:
            roughness = self._roughness()
            best = np.where(roughness.min(axis=0) * _SMOOTHER < roughness[0], roughness.argmin(axis=0), 0)
            slipped = np.flatnonzero((best[:-1] > 0) & (best[:-1] == best[1:]))
            end = int(slipped[0]) if len(slipped) else len(best)
            # A slip lies in the last cell that reads best as it is, or after it.
            sound = np.flatnonzero(roughness[0, :end] <= roughness[:, :end].min(axis=0))
            start = max(int(sound[-1]) if len(sound) else 0, end - _MOST_IN_DOUBT) * _CELL
            if not len(slipped):
                held = len(self._waiting) // self._frame_bytes - start if content else 0
                break
            parts.append(self._take(start))
            skipped = (end + 1) * _CELL - start + 1
            self._waiting = self._waiting[skipped * self._frame_bytes - self._width + int(best[end]) :]
            self._lost, self._recent_slips = self._lost + max(skipped, self._gap), self._recent_slips + 1
        parts.append(self._take(len(self._waiting) // self._frame_bytes - held))
        return [part for part in parts if part.frames.size]

    def _values(self, count: int, alignments: int = 1) -> NDArray:
        """Of shape (alignments, count, channels): the first frames, as read from each of the first bytes."""
        shape, strides = (alignments, count, self._channels), (1, self._frame_bytes, self._width)
        if self._width == 3:  # four bytes are read, from the one before, and that one is cleared
            return np.ndarray(shape, self._dtype, b"\0" + self._waiting, 0, strides) & -256
        return np.ndarray(shape, self._dtype, self._waiting, 0, strides).copy()

    def _take(self, count: int) -> Part:
        if not count:
            return Part(0, np.zeros((self._channels, 0), np.float32))
        values, lost, size = self._values(count)[0], self._lost, count * self._frame_bytes
        if count >= _CELL:
            self._is_foreign = _is_text(self._waiting[:size]) or (
                self._width == 4 and _is_not_32_bits(values)
            )
        self._waiting, self._lost = self._waiting[size:], 0
        self._recent_slips -= min(count / _FRAMES_PER_SLIP, self._recent_slips, 1)
        samples = quantised(as_samples(values.ravel()), self.sample_bytes)
        return Part(lost, samples.reshape(count, self._channels).T)

    def _roughness(self) -> Doubles:
        """Of shape (alignments, whole cells)."""
        cells = max(len(self._waiting) - self._width + 1, 0) // (_CELL * self._frame_bytes)
        if not cells:
            return np.zeros((self._width, 0))
        values = self._values(cells * _CELL, self._width).reshape(self._width, cells, _CELL, self._channels)
        if values.dtype.kind == "f":
            return _absurd(values).mean(axis=(2, 3)) + 0.05
        # The differences wrap, so that clipping is smooth. They count in the least byte that is in use,
        # or 24 bits in 32 would be smoothest with the idle byte on top.
        steps = np.diff(values, axis=2).reshape(self._width, cells, -1).astype(np.int64)
        bits = np.bitwise_or.reduce(steps, axis=2)
        roughness = np.abs(steps).mean(axis=2) / 256.0 ** sum(bits % 256**n == 0 for n in (1, 2, 3)) + 1
        roughness[0, np.count_nonzero(steps[0], axis=1) < _CELL / 2] = 1  # a flat line tells nothing
        return roughness
