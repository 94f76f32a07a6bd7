"""A finding that the network outputs: the weighted mean of its frames, so that length alone sways nothing."""

from collections.abc import Sequence

from stetho.analysis.detectors import Detector
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.pools import sigmoid
from stetho.analysis.verdicts import Rules
from stetho.arrays import Doubles
from stetho.models.thresholds import FindingThresholds
from stetho.results import Verdict

# Log-odds beyond each threshold. A few seconds of breathing can pass for a murmur, so that side needs more.
_PLAINLY_PRESENT, _PLAINLY_ABSENT = 2.5, 1.0


class NetworkDetector(Detector):
    NEEDS_OUTPUT = True

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self.rules = Rules(self.organ.thresholds, FindingThresholds.read(self.organ.card.thresholds, name))

    @classmethod
    def pooled(cls, name: str) -> Sequence[str]:
        return [name]

    def evidence_in(self, sums: Doubles) -> float:
        return self.placement.pools.mean(sums, self.name)

    def evidence(self) -> float:
        return self.evidence_in(self.placement.sums)

    def probability(self) -> float:
        return sigmoid(self.rules.log_odds(self.evidence()))

    def judge(self, standing: Verdict) -> Verdict:
        return self.rules.verdict(self.evidence(), self.placement.conditions, self.placement.noisy, standing)

    def progress(self) -> float:
        return self.rules.progress(self.evidence(), self.placement.heard_s)

    def contradicts(self, earlier: Doubles, recent: Doubles) -> bool:
        lower, higher = sorted(self.rules.log_odds(self.evidence_in(sums)) for sums in (earlier, recent))
        return (
            lower < self.rules.own.absent - _PLAINLY_ABSENT
            and higher > self.rules.own.present + _PLAINLY_PRESENT
        )
