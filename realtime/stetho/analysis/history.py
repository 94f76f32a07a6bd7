"""The last rows of a stream of frames, for what is measured once a beat or a sound is over."""

import numpy as np

from stetho.arrays import Floats

_KEPT_FRAMES = 1280  # more than a push, a sound's wait to be confirmed and two slow beats together


class History:
    def __init__(self, width: int) -> None:
        self._rows, self._count = np.zeros((_KEPT_FRAMES, width), np.float32), 0

    def add(self, rows: Floats) -> None:
        start = self._count % _KEPT_FRAMES
        fitting = min(len(rows), _KEPT_FRAMES - start)
        self._rows[start : start + fitting] = rows[:fitting]
        if fitting < len(rows):
            self._rows[: len(rows) - fitting] = rows[fitting:]
        self._count += len(rows)

    def between(self, first: float, end: float) -> Floats:
        return self._rows.take(range(round(first), round(end)), axis=0, mode="wrap")
