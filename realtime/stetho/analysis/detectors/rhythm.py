"""An irregular rhythm, from the times of the sure beats. No network outputs it."""

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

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


class Lines(NamedTuple):
    """In log-odds."""

    present: float
    absent: float
    hold: float

    @classmethod
    def of(cls, name: str, card: ModelCard) -> "Lines":
        return cls(
            card.thresholds[f"{name}_present"], card.thresholds[f"{name}_absent"], card.thresholds["hold"]
        )

    def verdict(self, log_odds: float | None, standing: Verdict = "unsure") -> Verdict:
        if log_odds is None:
            return "unsure"
        if log_odds >= self.present - self.hold * (standing == "present"):
            return "present"
        return "absent" if log_odds <= self.absent + self.hold * (standing == "absent") else "unsure"


class Rhythm(Detector):
    organ: Heart

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._irregularity, beats = Irregularity(self.organ.card.weights[name]), self.organ.beats
        self._first_length, self._first_count, self._count = len(beats.lengths_s), beats.count, beats.count
        self._log_odds: float | None = None
        self._lines, self._heard_for_long = Lines.of(name, self.organ.card), False

    @classmethod
    def suits(cls, name: str, card: ModelCard) -> bool:
        return name in card.weights and {f"{name}_present", f"{name}_absent"} <= card.thresholds.keys()

    @classmethod
    def over_sites(cls, name: str, summaries: Sequence[Summary]) -> Verdict:
        card = load_model(kind_of(name).mode).card
        lengths_s = joined(run for summary in summaries for run in summary.beat_intervals_s)
        return Lines.of(name, card).verdict(Irregularity(card.weights[name]).log_odds(lengths_s))

    def evidence(self) -> Evidence:
        return Evidence(self._log_odds or 0.0)

    def judge(self, standing: Verdict) -> Verdict:
        beats = self.organ.beats
        if beats.count == self._count:
            return standing
        self._count, count = beats.count, beats.count - self._first_count
        lengths_s = beats.lengths_s[max(self._first_length, len(beats.lengths_s) - LONGEST) :]
        mostly_sure = beats.mostly_sure(
            len(lengths_s) - sum(map(isnan, lengths_s)), min(count, len(lengths_s))
        )
        self._log_odds = self._irregularity.log_odds(np.frombuffer(lengths_s)) if mostly_sure else None
        # Only the last beats are weighed, so a spell that filled them all must not be forgotten.
        self._heard_for_long |= standing == "present" and len(lengths_s) == LONGEST
        return "present" if self._heard_for_long else self._lines.verdict(self._log_odds, standing)
