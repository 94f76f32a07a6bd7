"""From the evidence at one placement to a verdict. The lab's calibration calls the same rules."""

import math
from dataclasses import dataclass

from stetho.models.thresholds import FindingThresholds, Thresholds
from stetho.results import Verdict

_CAUTION_FADES = 1.5  # as this power of the time heard
_PLAIN_CROSSTALK = 0.1  # of the time sounding like the other organ
_UNSURE_PROGRESS, _PROGRESS_BY_TIME = 0.95, 0.6  # an unsure bar is never full, and moves with time alone too


@dataclass(slots=True)
class Conditions:
    """How well a placement was heard."""

    heard_s: float
    noisiness: float
    """The log-odds that clinicians could not judge it."""
    other_organ_share: float
    plainness: float = 1.0
    """The probability that it is the organ at all, over the moments when it seems to be."""


@dataclass(slots=True)
class Evidence:
    whole: float
    peak: float = -math.inf
    """Of the stretch that speaks most for the finding."""
    lookalike: float = -math.inf
    """For sounds that pass for the finding. Where they abound, they may hide it."""


@dataclass(frozen=True, slots=True)
class Rules:
    shared: Thresholds
    own: FindingThresholds

    def log_odds(self, evidence: float) -> float:
        return self.own.scale * evidence + self.own.bias

    def strongest(self, evidence: Evidence) -> float:
        return max(evidence.whole, evidence.peak - self.shared.stretch_doubt)

    def verdict(
        self, evidence: Evidence, heard: Conditions, noisy: bool, standing: Verdict = "unsure"
    ) -> Verdict:
        """A verdict needs a wider margin early on, and once given it survives a small retreat."""
        shared, log_odds = self.shared, self.log_odds(self.strongest(evidence))
        if heard.heard_s < shared.shortest_s or heard.other_organ_share > shared.drowned:
            return "unsure"
        if heard.plainness < shared.plain:
            return "unsure"
        caution = shared.early_caution * (shared.shortest_s / heard.heard_s) ** _CAUTION_FADES
        doubt = shared.crosstalk * min(heard.other_organ_share / _PLAIN_CROSSTALK, 1)
        if log_odds >= self.own.present + doubt + (-shared.hold if standing == "present" else caution):
            return "present"
        if noisy or self.log_odds(max(evidence.peak, evidence.lookalike)) >= self.own.present:
            return "unsure"
        if log_odds <= self.own.absent + (shared.hold if standing == "absent" else -caution / 2):
            return "absent"
        return "unsure"

    def progress(self, evidence: Evidence, heard_s: float) -> float:
        """How near an unsure finding is to a verdict, below 1."""
        middle = (self.own.present + self.own.absent) / 2
        distance = min(
            abs(self.log_odds(self.strongest(evidence)) - middle)
            / (self.own.present - middle + self.shared.hold),
            1,
        )
        by_time = _UNSURE_PROGRESS * min(heard_s / self.shared.shortest_s, 1)
        return by_time * (_PROGRESS_BY_TIME + (1 - _PROGRESS_BY_TIME) * distance)
