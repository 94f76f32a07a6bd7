"""A sound that comes and goes with the breath, and is marked as it happens."""

import math
from collections.abc import Sequence

from stetho.analysis.detectors.network import NetworkDetector
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.segments import PromptRunFinder, RunFinder, Segment
from stetho.arrays import Doubles
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Details, Event

_STRAY_SHARE, _TELLING_SHARE = 0.003, 0.05  # of the time that a sound fills


class LungSound(NetworkDetector):
    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._marked_frames = 0

    @classmethod
    def pooled(cls, name: str) -> Sequence[str]:
        return [name, f"{name}_now"]

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        return [PromptRunFinder(card.labels, name, FindingThresholds.read(card.thresholds, name).event)]

    def evidence_in(self, sums: Doubles) -> float:
        share = self.placement.pools.share(sums, f"{self.name}_now")
        return super().evidence_in(sums) + self.rules.own.share * math.log(
            (share + _STRAY_SHARE) / _TELLING_SHARE
        )

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind != self.name:
            return []
        self._marked_frames += round(segment.end - segment.start)
        return [self.organ.event(segment)]

    def details(self) -> Details:
        placement, frame_s = self.placement, self.organ.frame_s
        share = self._marked_frames * frame_s / max(placement.end_s - placement.start_s, frame_s)
        return {"time_share": round(min(share, 1), 2)}
