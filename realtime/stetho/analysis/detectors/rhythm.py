"""An irregular rhythm, from the times of the sure beats. No network outputs it."""

from collections.abc import Sequence

import numpy as np

from stetho.analysis.detectors import Detector
from stetho.analysis.heart import Heart
from stetho.analysis.irregularity import LONGEST, Irregularity, joined
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.verdicts import Evidence
from stetho.findings import kind_of
from stetho.models.card import ModelCard
from stetho.models.model import load_model
from stetho.results import Summary, Verdict


def _verdict(card: ModelCard, name: str, log_odds: float | None, standing: Verdict = "unsure") -> Verdict:
    present, absent, hold = (card.thresholds[key] for key in (f"{name}_present", f"{name}_absent", "hold"))
    if log_odds is None:
        return "unsure"
    if log_odds >= present - hold * (standing == "present"):
        return "present"
    return "absent" if log_odds <= absent + hold * (standing == "absent") else "unsure"


class Rhythm(Detector):
    organ: Heart

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._irregularity, beats = Irregularity(self.organ.card.weights[name]), self.organ.beats
        self._first_length, self._first_count, self._count = len(beats.lengths_s), beats.count, beats.count
        self._log_odds: float | None = None
        self._heard_for_long = False

    @classmethod
    def suits(cls, name: str, card: ModelCard) -> bool:
        return name in card.weights and {f"{name}_present", f"{name}_absent"} <= card.thresholds.keys()

    @classmethod
    def over_sites(cls, name: str, summaries: Sequence[Summary]) -> Verdict:
        card = load_model(kind_of(name).mode).card
        lengths_s = joined(run for summary in summaries for run in summary.beat_intervals_s)
        return _verdict(card, name, Irregularity(card.weights[name]).log_odds(lengths_s))

    def evidence(self) -> Evidence:
        return Evidence(self._log_odds or 0.0)

    def judge(self, standing: Verdict) -> Verdict:
        beats = self.organ.beats
        if beats.count != self._count:
            self._count, count = beats.count, beats.count - self._first_count
            lengths_s = np.array(beats.lengths_s[max(self._first_length, len(beats.lengths_s) - LONGEST) :])
            sure = len(lengths_s) - int(np.isnan(lengths_s).sum())
            mostly_sure = beats.mostly_sure(sure, min(count, len(lengths_s)))
            self._log_odds = self._irregularity.log_odds(lengths_s) if mostly_sure else None
            # Only the last beats are weighed, so a spell that filled them all must not be forgotten.
            self._heard_for_long |= standing == "present" and len(lengths_s) == LONGEST
        return (
            "present"
            if self._heard_for_long
            else _verdict(self.organ.card, self.name, self._log_odds, standing)
        )
