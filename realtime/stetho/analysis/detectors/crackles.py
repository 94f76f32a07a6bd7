"""Crackles come back at the same part of each breath. Rubbing sounds much the same, but keeps no such time."""

import math
from collections.abc import Sequence

from stetho.advice import Advice
from stetho.analysis.detectors.lung_sound import LungSound
from stetho.analysis.lung import Lung
from stetho.analysis.placement import OpenPlacement, Tick
from stetho.analysis.verdicts import Evidence
from stetho.models.card import ModelCard

_RUBBING, _WHEEZE = "rubbing_now", "wheeze_now"
_MASKED, _MASKING_SHARE = 2.5, 0.1  # the evidence that a wheeze can hide, if it fills so much of the time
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
        return [
            *super().pooled(name, card),
            *(label for label in (_RUBBING, _WHEEZE) if label in card.labels),
        ]

    def add(self, tick: Tick) -> None:
        super().add(tick)
        if self._measurements != self.organ.measurements:
            self._measurements = self.organ.measurements
            self._for_recurring = self.rules.own.recurring * _telling(*self.organ.recurrence(self._now))
        if tick.end_s > self._settled_at_s + _SETTLES_S:
            self._settled = max(self._settled, self._earlier_peak + self._for_recurring)
            self._earlier_peak, self.peak, self._settled_at_s = self.peak, -math.inf, tick.end_s

    def _fills(self, label: str) -> float:
        return (
            self.placement.pools.share(self.placement.sums, label) if label in self.organ.card.labels else 0
        )

    def _clicks(self) -> float:
        """The evidence if their keeping no time is not held against them. Under much rubbing, anything may lie."""
        return math.inf if self._fills(_RUBBING) > _HIDDEN_ABOVE else self.evidence_in(self.placement.sums)

    def evidence(self) -> Evidence:
        whole = self.evidence_in(self.placement.sums) + self._for_recurring
        peak = max(self._settled, max(self.peak, self._earlier_peak) + self._for_recurring)
        masked = _MASKED * min(self._fills(_WHEEZE) / _MASKING_SHARE, 1)
        return Evidence(whole, peak, max(self._clicks(), whole + masked))

    def obstacle(self) -> Advice | None:
        clicks = self._clicks()
        rubbed = clicks > self.evidence().whole and self.rules.log_odds(clicks) >= self.rules.own.present
        return Advice.HOLD_STILL if rubbed else None
