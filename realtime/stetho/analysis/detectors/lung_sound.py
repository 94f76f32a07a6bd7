"""A sound that comes and goes with the breath, and is marked as it happens."""

import math
from collections.abc import Sequence

from stetho.analysis.detectors.network import MarkedDetector
from stetho.analysis.segments import PromptRunFinder, RunFinder, Segment
from stetho.arrays import Doubles
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Details, Event, Verdict

_STRAY_SHARE, _TELLING_SHARE = 0.003, 0.05  # of the time that a sound fills


class LungSound(MarkedDetector):
    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        return [PromptRunFinder(card.labels, name, FindingThresholds.read(card.thresholds, name).event)]

    def evidence_in(self, sums: Doubles) -> float:
        share = self.placement.pools.share(sums, f"{self.name}_now")
        return super().evidence_in(sums) + self.rules.own.share * math.log(
            (share + _STRAY_SHARE) / _TELLING_SHARE
        )

    def judge(self, standing: Verdict) -> Verdict:
        """Where there is much talk or crying, the little that passes unrecognised would be enough for a finding."""
        verdict = super().judge(standing)
        return "unsure" if verdict == "present" and self.placement.talked_over else verdict

    def accept(self, segment: Segment) -> list[Event]:
        return [self.shown(self.organ.event(segment))] if segment.kind == self.name else []

    def details(self) -> Details:
        share = self.marked_s / max(self.placement.end_s - self.placement.start_s, self.organ.frame_s)
        return {"time_share": min(max(round(share, 2), 0.01), 1)}
