"""Sound as numbers written out: fractions, volts, or an ADC's counts on an offset."""

import re

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.sources.pcm import SHORTEST_GAP_S, Part, quantised

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LINE = re.compile(rf"\s*({NUMBER})[\s,;]*".encode())
_LINE_END = re.compile(rb"[\r\n]+")
_LONGEST_LINE = 256
_FULL_SCALES = (8, 2**16, 2**24, 2**32)  # volts, then counts
_BEYOND_DOUBT = 8  # fewer values past full scale are lines that ran together
_MOST_OTHER_LINES = 200  # a board prints some as it starts


def at_full_scale(signals: Doubles) -> Floats:
    """Of shape (channels, n), in any unit. Those that are not within ±1 lose their offset, and are scaled."""
    known = np.isfinite(signals)
    signals = np.where(known, signals, 0)
    for signal, is_known in zip(signals, known, strict=True):
        if np.abs(signal).max(initial=0) > 1:
            signal[is_known] -= np.median(signal[is_known])
            signal /= 2 * np.abs(signal).max() or 1
    return signals.astype(np.float32)


class NumberReader:
    """A stream with one number on each line. Other lines are passed over."""

    sample_bytes = 3

    def __init__(self, rate: int) -> None:
        self._gap, self.frames_seen = round(SHORTEST_GAP_S * rate), 0
        self._waiting, self._full_scale, self._beyond, self._other_lines = b"", 0, 0.0, 0

    @property
    def misread(self) -> bool:
        return self._other_lines > _MOST_OTHER_LINES

    def restart(self) -> None:
        """The next bytes may be the end of a line."""
        self._waiting = b"?"

    def push(self, content: bytes) -> list[Part]:
        *lines, self._waiting = _LINE_END.split(self._waiting + content)
        if len(self._waiting) > _LONGEST_LINE:
            self._other_lines += len(self._waiting) // 4
            self.restart()
        numbers = [found[1] for line in lines if (found := _LINE.fullmatch(line[:_LONGEST_LINE]))]
        self.frames_seen += len(numbers)
        others = sum(map(bool, lines)) - len(numbers)
        self._other_lines = min(max(self._other_lines + others - len(numbers), 0), 2 * _MOST_OTHER_LINES)
        values = np.array(numbers, float)
        return [self._scaled(values[np.isfinite(values)])] if np.isfinite(values).any() else []

    def _scaled(self, values: Doubles) -> Part:
        """The full scale is the least that holds them. A change of it is a gap, so that no step is analysed."""
        sizes, lost = np.abs(values), 0
        beyond = np.count_nonzero(sizes >= self._full_scale)
        self._beyond = self._beyond + beyond if beyond else max(self._beyond - len(values) / 100, 0)
        if not self._full_scale or self._beyond >= _BEYOND_DOUBT + len(values) / 100:
            size = np.median(sizes[sizes >= self._full_scale]) if beyond else 0
            scales = _FULL_SCALES if (values % 1).any() else _FULL_SCALES[1:]
            scale = next((scale for scale in scales if scale > max(size, self._full_scale)), scales[-1])
            lost, self._full_scale, self._beyond = self._gap * bool(self._full_scale), scale, 0
        kept = values[sizes < self._full_scale] / self._full_scale
        return Part(lost, quantised(kept.astype(np.float32), self.sample_bytes)[None])
