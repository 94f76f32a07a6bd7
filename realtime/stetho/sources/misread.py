"""Knows samples that were read with a wrong width, sign or byte order. No sound looks as they do."""

import numpy as np

from stetho.arrays import Floats

_LOOK = 1024  # samples
_LOOKS_IN_A_BLOCK = 3
_PASSED_OVER = (
    8 * _LOOK
)  # after sound that looked right every time, since each look costs a live stream power


def _looks_misread(samples: Floats) -> bool:
    sizes = np.abs(samples)
    if not 0.25 < sizes.max() <= 1:
        return _is_half_idle(samples)
    steps = np.abs(samples[1:] - samples[:-1])
    if (
        np.count_nonzero(steps > 0.8) < _LOOK / 200
        or np.count_nonzero(sizes >= sizes.max() - 4e-5) > _LOOK / 2
    ):
        return _is_half_idle(samples)  # it is smooth, or clipped
    # A wrong sign puts all that is quiet at the two rails.
    if np.count_nonzero(sizes < 0.3) < _LOOK / 50:
        return True
    parts = (samples[first::step] for step in (2, 3) for first in range(step))
    return any(map(_is_low_bytes, parts)) or _is_half_idle(samples)


def _is_low_bytes(samples: Floats) -> bool:
    """In the place of high ones they spread evenly over the whole range. Sound so loud would be clipped."""
    spread = np.histogram(samples, 8, (-1, 1))[0] / len(samples)
    return bool(np.abs(spread - 1 / 8).max() < 0.05 and (np.abs(samples) > 0.998).mean() < 0.015)


def _is_half_idle(samples: Floats) -> bool:
    """Every other sample stands still, or nearly so, as the idle half of a wider one does."""
    changed = samples[2:] != samples[:-2]
    even, odd = np.count_nonzero(changed[::2]), np.count_nonzero(changed[1::2])
    if max(even, odd) < _LOOK / 20 or min(even, odd) > max(even, odd) / 20:
        return False
    busy = samples[int(odd > even) :: 2]
    return bool(np.diff(busy).var() < 3 * busy.var())  # or it is a tone at a quarter of the rate


class FormatWatch:
    def __init__(self) -> None:
        self._recent: list[Floats] = []
        self._count, self._votes = 0, [False]

    def is_misread(self, samples: Floats) -> bool:
        """Takes each block of one channel. A long block is judged by a few looks, and short ones together."""
        self._count += len(samples)
        self._recent += [samples] * bool(len(samples) and self._count > 0)
        if self._count >= _LOOK:
            sound = samples if len(self._recent) == 1 else np.concatenate(self._recent)
            self._recent, self._count = [], 0
            looks = min(len(sound) // _LOOK, _LOOKS_IN_A_BLOCK)
            for start in range(0, len(sound) - _LOOK + 1, len(sound) // looks):
                self._votes = [
                    *self._votes[1 - _LOOKS_IN_A_BLOCK :],
                    _looks_misread(sound[start : start + _LOOK]),
                ]
            if len(self._votes) == _LOOKS_IN_A_BLOCK and not any(self._votes) and sound.any():
                self._count = -_PASSED_OVER
        return 2 * sum(self._votes) > len(self._votes)
