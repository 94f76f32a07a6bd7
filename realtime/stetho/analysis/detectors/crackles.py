"""Crackles come back at the same part of each breath. Rubbing sounds much the same, but keeps no such time."""

import math

from stetho.advice import Advice
from stetho.analysis.detectors.lung_sound import LungSound
from stetho.analysis.lung import Lung
from stetho.analysis.placement import OpenPlacement, Tick
from stetho.analysis.verdicts import Evidence

_BY_CHANCE, _REACH = 0.28, 0.25  # the recurrence that says nothing, and how far from it more says no more
_FEWEST_BREATHS, _AMPLE_BREATHS = 2.5, 7
_SETTLES_S = 20  # a stretch is weighed with the breaths on both sides of it


class Crackles(LungSound):
    organ: Lung

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._measurements, self._for_recurring = self.organ.measurements, 0.0
        self._settled = self._earlier_peak = -math.inf
        self._settled_at_s = placement.start_s

    def add(self, tick: Tick) -> None:
        super().add(tick)
        if self._measurements != self.organ.measurements:
            self._measurements, (recurrence, breaths) = (
                self.organ.measurements,
                self.organ.recurrence(self._now),
            )
            trust = min(max((breaths - _FEWEST_BREATHS) / (_AMPLE_BREATHS - _FEWEST_BREATHS), 0), 1)
            self._for_recurring = (
                self.rules.own.recurring * trust * min(max(recurrence - _BY_CHANCE, -_REACH), _REACH)
            )
        if tick.end_s > self._settled_at_s + _SETTLES_S:
            self._settled = max(self._settled, self._earlier_peak + self._for_recurring)
            self._earlier_peak, self.peak, self._settled_at_s = self.peak, -math.inf, tick.end_s

    def evidence(self) -> Evidence:
        whole, peak, _ = super().evidence()
        peak = max(self._settled, max(peak, self._earlier_peak) + self._for_recurring)
        return Evidence(whole + self._for_recurring, peak, whole)

    def obstacle(self) -> Advice | None:
        return Advice.HOLD_STILL if self._for_recurring < 0 else None
