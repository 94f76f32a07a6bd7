"""Slows sound down and keeps its pitch, by laying short overlapping pieces where they continue each other best."""

import numpy as np

from stetho.arrays import Floats

_HOP_S = 0.012  # short, so that a heart sound is drawn out rather than echoed
_SEARCH_S = 0.02  # either way: together a whole period of the lowest heart sound
_SEARCH_RATE = 4000


class Slower:
    def __init__(self, rate: int) -> None:
        self._hop, self._search = round(_HOP_S * rate), round(_SEARCH_S * rate)
        self._stride = max(rate // _SEARCH_RATE, 1)
        self._rise = np.sin(np.linspace(0, np.pi / 2, self._hop, dtype=np.float32)) ** 2
        self._reset()

    def _reset(self) -> None:
        self._waiting = np.zeros(self._search, np.float32)
        self._due = float(self._search)
        self._sequel = np.zeros(2 * self._hop, np.float32)  # what follows the last piece in the sound itself

    def _best_start(self) -> int:
        first, stride = int(self._due) - self._search, self._stride
        near = self._waiting[first : first + 2 * (self._search + self._hop) : stride].astype(float)
        sequel = self._sequel[::stride]
        energies = np.correlate(near**2, np.ones(len(sequel)))
        return first + stride * int((np.correlate(near, sequel) / np.sqrt(energies + 1e-18)).argmax())

    def push(self, samples: Floats, speed: float) -> Floats:
        """Sound that comes at its own speed or faster passes as it is."""
        if speed >= 1:
            self._reset()
            return samples
        self._waiting, hop, pieces = np.concatenate([self._waiting, samples]), self._hop, [samples[:0]]
        while self._due + self._search + 3 * hop <= len(self._waiting):
            piece = self._waiting[self._best_start() :][: 3 * hop]
            pieces.append(self._sequel[:hop] + self._rise * (piece[:hop] - self._sequel[:hop]))
            self._sequel, self._due = piece[hop:], self._due + speed * hop
        used = int(self._due) - self._search
        self._waiting, self._due = self._waiting[used:], self._due - used
        return np.concatenate(pieces)
