"""Crackles come back at the same part of each breath. Rubbing sounds much the same, but keeps no such time."""

import math
from collections.abc import Sequence

from stetho.advice import Advice
from stetho.analysis.detectors.lung_sound import LungSound
from stetho.analysis.lung import RUBBING, Lung
from stetho.analysis.placement import OpenPlacement, Tick
from stetho.analysis.verdicts import Evidence
from stetho.models.card import ModelCard

_BY_CHANCE, _REACH = 0.28, 0.25  # the recurrence that says nothing, and how far from it more says no more
_FEWEST_BREATHS, _AMPLE_BREATHS = 2.5, 7
_HIDDEN_ABOVE = 0.35  # of the time that rubbing fills
_SETTLES_S = 20  # a stretch is weighed with the breaths on both sides of it


def _telling(recurrence: float, breaths: float) -> float:
    """A breath's own noise recurs too, so many breaths can prove that a sound keeps no time, but not the reverse."""
    trust = max((breaths - _FEWEST_BREATHS) / (_AMPLE_BREATHS - _FEWEST_BREATHS), 0)
    beyond_chance = min(max(recurrence - _BY_CHANCE, -_REACH), _REACH)
    return beyond_chance * min(trust, 1 if beyond_chance > 0 else 2)


class Crackles(LungSound):
    organ: Lung

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._measurements, self._for_recurring = self.organ.measurements, 0.0
        self._settled = self._earlier_peak = -math.inf
        self._settled_at_s = placement.start_s

    @classmethod
    def pooled(cls, name: str, card: ModelCard) -> Sequence[str]:
        return [*super().pooled(name, card), *[RUBBING] * (RUBBING in card.labels)]

    def add(self, tick: Tick) -> None:
        super().add(tick)
        if self._measurements != self.organ.measurements:
            self._measurements = self.organ.measurements
            self._for_recurring = self.rules.own.recurring * _telling(*self.organ.recurrence(self._now))
        if tick.end_s > self._settled_at_s + _SETTLES_S:
            self._settled = max(self._settled, self._earlier_peak + self._for_recurring)
            self._earlier_peak, self.peak, self._settled_at_s = self.peak, -math.inf, tick.end_s

    def evidence(self) -> Evidence:
        whole = self.evidence_in(self.placement.sums)
        peak = max(self._settled, max(self.peak, self._earlier_peak) + self._for_recurring)
        rubbed = (
            RUBBING in self.organ.card.labels
            and self.placement.pools.share(self.placement.sums, RUBBING) > _HIDDEN_ABOVE
        )
        return Evidence(whole + self._for_recurring, peak, math.inf if rubbed else whole)

    def obstacle(self) -> Advice | None:
        found = self.evidence()
        return (
            Advice.HOLD_STILL
            if found.lookalike > found.whole
            and self.rules.log_odds(found.lookalike) >= self.rules.own.present
            else None
        )
