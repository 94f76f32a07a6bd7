"""The last rows of a stream of frames, for what is measured once a beat or a sound is over."""

import numpy as np

from stetho.analysis.pools import probability
from stetho.arrays import Floats
from stetho.dsp.jit import kernel

_KEPT_FRAMES = 1280  # more than a push, a sound's wait to be confirmed and two slow beats together


@kernel
def _mean_probability(rows: Floats, column: int, first: int, end: int) -> float:
    total = 0.0
    for frame in range(first, end):
        total += probability(rows[frame % len(rows), column])
    return total / max(end - first, 1)


class History:
    def __init__(self, width: int) -> None:
        self._rows, self._count = np.zeros((_KEPT_FRAMES, width), np.float32), 0

    def add(self, rows: Floats) -> None:
        start = self._count % _KEPT_FRAMES
        end, self._count = start + len(rows), self._count + len(rows)
        if end <= _KEPT_FRAMES:
            self._rows[start:end] = rows
        else:
            self._rows[start:], self._rows[: end - _KEPT_FRAMES] = np.split(rows, [_KEPT_FRAMES - start])

    def between(self, first: float, end: float) -> Floats:
        """Only good until the next rows are added."""
        start, count = round(first) % _KEPT_FRAMES, round(end) - round(first)
        if start + count <= _KEPT_FRAMES:
            return self._rows[start : start + count]
        return self._rows.take(range(start, start + count), axis=0, mode="wrap")

    def mean_probability(self, column: int, first: int, end: int) -> float:
        """Of a column of logits."""
        return _mean_probability(self._rows, column, first, end)
