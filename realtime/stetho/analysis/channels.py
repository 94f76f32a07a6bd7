"""Which of several channels holds the stethoscope. Averaging would cancel a pair in opposite phase."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from stetho.analysis.analyzer import Analyzer
from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.findings import kind_of
from stetho.results import Finding

_WINDOW_S = 0.1  # whole cycles of both 50 and 60 Hz, so that hum has a steady level
_SETTLING_WINDOWS = 3  # an offset or hum takes this long to settle through the filter
_MEMORY, _LIVELIER = 0.97, 3.0
_AS_LONG = 0.85  # of the time that the clearest channel heard a body: near enough to make no change


class Liveliness:
    """Until a body is heard, the best guess is the channel whose level varies most: hiss and hum are steady."""

    def __init__(self, rate: int, channels: int) -> None:
        self.channel, self._window, self._windows = 0, round(rate * _WINDOW_S), 0
        self._filters = [Bandpass((25, min(800, 0.45 * rate)), rate) for _ in range(channels)]
        self._waiting = np.zeros((channels, 0), np.float32)
        self._levels, self._activity = np.zeros(channels), np.zeros(channels)

    def push(self, frames: Floats) -> None:
        filtered = [
            one.push(np.ascontiguousarray(row)) for one, row in zip(self._filters, frames, strict=True)
        ]
        waiting = np.hstack([self._waiting, filtered])
        whole = waiting.shape[1] // self._window * self._window
        self._waiting = waiting[:, whole:]
        for levels in (
            waiting[:, :whole].reshape(len(frames), -1, self._window).std(axis=2, dtype=np.float64).T
        ):
            self._windows += levels.any()
            settled = self._windows > _SETTLING_WINDOWS
            self._activity = (
                _MEMORY * self._activity + np.abs(levels - self._levels) if settled else 0 * levels
            )
            self._levels, scores = levels, self._activity if settled else levels
            if scores.max() > _LIVELIER * scores[self.channel]:
                self.channel = int(scores.argmax())
        if not self._windows and not frames[self.channel].any():  # not even the first moment is missed
            self.channel = int(frames.any(axis=1).argmax())


def first_news(frames: Floats, channel: int) -> int | None:
    """Where a channel first holds more than silence or a copy of an earlier one, if it does."""
    row = frames[channel]
    differs = [(row != 0), *(row != sign * earlier for earlier in frames[:channel] for sign in (1, -1))]
    return max(int(one.argmax()) for one in differs) if all(one.any() for one in differs) else None


def body_channel(analyzers: Mapping[int, Iterable[Analyzer]], preferred: int) -> int | None:
    """A channel with a finding, else the one where a body was heard for longest. None if it was in none."""
    heard = {
        channel: (any("present" in one.verdicts for one in each), max(one.heard_s for one in each))
        for channel, each in analyzers.items()
    }
    finding, longest_s = max(heard.values())
    fit = [
        n for n, (has, heard_s) in sorted(heard.items()) if has == finding and heard_s >= _AS_LONG * longest_s
    ]
    return (preferred if preferred in fit else fit[0]) if longest_s else None


def contested(others: Sequence[Mapping[str, Finding]]) -> set[str]:
    """The findings that another channel, which also sounds like a body, speaks for."""
    return {
        name
        for findings in others
        for name, found in findings.items()
        if not kind_of(name).optional
        and (found.verdict == "present" or (found.verdict == "unsure" and found.probability > 0.5))
    }
