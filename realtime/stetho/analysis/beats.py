"""The lengths of the beats, and the figures that come from those that are sure."""

import math
from array import array
from collections import deque
from collections.abc import Sequence
from operator import add
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from stetho.analysis.segments import Segment

_RECENT_BEATS, _PLOTTED_BEATS = 10, 40
_FEWEST_BEATS, _FEWEST_CHANGES = 3, 8
_SURE_FOR_RATE, _SURE_FOR_RHYTHM = 0.3, 0.55  # shares of the beats
_USUAL, _MOSTLY_USUAL = 0.12, 0.66  # how near the median a beat must be, and the share that must be so
_PAIRS_AGREE = 0.07
# Systole barely changes from beat to beat. Where it seems to, one of the two sounds was mistimed.
_MISTIMED_S, _TIMING_ERROR_S = 0.04, 0.02


class Beat(NamedTuple):
    first: Segment
    second: Segment
    following: Segment
    sure: bool
    """Whether each of its four phases was plain, so that no sound was missed or invented in it."""


def _rate_bpm(sure_s: Sequence[float], all_s: Sequence[float]) -> float | None:
    """The usual length counts where there is one. Paired or uneven beats have none, so their mean counts."""
    if len(sure_s) < max(_FEWEST_BEATS, _SURE_FOR_RATE * len(all_s)):
        return None
    usual_s = median(sure_s)
    if len(near_s := [one for one in all_s if abs(one / usual_s - 1) < _USUAL]) >= _MOSTLY_USUAL * len(all_s):
        return round(60 / median(near_s), 1)
    if len(sure_s) < max(2 * _FEWEST_BEATS, _SURE_FOR_RHYTHM * len(all_s)):
        return None
    # Short beats are the likelier to be doubtful or missed, so the sure ones and the usual pair must bear it out.
    mean_s, pair_s = fmean(all_s), median(map(add, all_s, all_s[1:]))
    agree = abs(fmean(sure_s) / mean_s - 1) < _USUAL / 2 and abs(pair_s / 2 / mean_s - 1) < _PAIRS_AGREE
    return round(60 / mean_s, 1) if agree else None


def runs_of(lengths_s: Sequence[float]) -> list[list[float]]:
    """Split at each NaN."""
    runs: list[list[float]] = [[]]
    for length_s in lengths_s:
        runs.append([]) if math.isnan(length_s) else runs[-1].append(round(1000 * length_s) / 1000)
    return [run for run in runs if run]


class Beats:
    def __init__(self) -> None:
        self._all_s = array("d")
        # A value for each sure beat, and NaN wherever their run is broken.
        self.lengths_s, self._systoles_s, self._apart_s = array("d"), array("d"), array("d")
        self._recent_s: deque[float] = deque(maxlen=_RECENT_BEATS)
        self._recent_apart_s: deque[float] = deque(maxlen=_RECENT_BEATS)
        self.recent_intervals_s: deque[float] = deque(maxlen=_PLOTTED_BEATS)
        self.count = 0
        self.forget_recent()

    def forget_recent(self) -> None:
        self._recent_s.clear()
        self._recent_apart_s.clear()
        self.recent_intervals_s.clear()
        self._rated: tuple[int, float | None] = (self.count, None)

    def _append(self, length_s: float, systole_s: float, apart_s: float) -> None:
        self.lengths_s.append(length_s)
        self._systoles_s.append(systole_s)
        self._apart_s.append(apart_s)

    def add(self, length_s: float, systole_s: float, apart_s: float, sure: bool, follows: bool) -> None:
        """`systole_s` is from the start of S1 to that of S2, and `apart_s` between their middles."""
        self._all_s.append(length_s)
        self.count += 1
        self._recent_apart_s.append(apart_s)
        if sure and abs(apart_s - median(self._recent_apart_s)) > _MISTIMED_S:
            sure = False
            if follows and self.lengths_s:  # the beat before ends at the same S1
                self.lengths_s[-1] = math.nan
        if not (sure and follows):
            self._append(math.nan, math.nan, math.nan)
        if sure:
            self._append(length_s, systole_s, apart_s)
            self.recent_intervals_s.append(round(1000 * length_s) / 1000)
        self._recent_s.append(length_s if sure else 0)

    def recent_rate_bpm(self) -> float | None:
        if self._rated[0] != self.count:
            sure_s, all_s = [one for one in self._recent_s if one], self._all_s[-len(self._recent_s) :]
            self._rated = (self.count, _rate_bpm(sure_s, all_s))
        return self._rated[1]

    def _variation_ms(self) -> float | None:
        """The changes from beat to beat are measured from S1 and from S2, so that the errors of timing each cancel."""
        lengths_s = np.array(self.lengths_s)
        by_first, by_second = np.diff(lengths_s[:-1]), np.diff(lengths_s[:-1] + np.diff(self._apart_s))
        agree = np.abs(by_first - by_second) < 3 * _TIMING_ERROR_S
        if agree.sum() < _FEWEST_CHANGES:
            return None
        return round(1000 * math.sqrt(max(np.mean(by_first[agree] * by_second[agree]), 0)), 1)

    def measures(self) -> dict[str, Any]:
        lengths_s = [length_s for length_s in self.lengths_s if not math.isnan(length_s)]
        if not (rate_bpm := _rate_bpm(lengths_s, self._all_s)):
            return {}
        systole_s, mostly_sure = (
            float(np.nanmean(self._systoles_s)),
            self.mostly_sure(len(lengths_s), self.count),
        )
        return {
            "heart_rate_bpm": rate_bpm,
            "systolic_interval_s": round(systole_s, 3),
            "diastolic_interval_s": round(sum(lengths_s) / len(lengths_s) - systole_s, 3),
            "beat_variation_ms": self._variation_ms() if mostly_sure else None,
            "beat_intervals_s": runs_of(self.lengths_s) if mostly_sure else [],
        }

    @staticmethod
    def mostly_sure(sure: int, count: int) -> bool:
        return sure >= _SURE_FOR_RHYTHM * count
