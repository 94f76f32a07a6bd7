"""What stands in the way of a verdict: now, and over a whole stream."""

from collections import Counter

from stetho.advice import Advice
from stetho.analysis.gate import CLIPPED_ABOVE
from stetho.analysis.placement import OpenPlacement
from stetho.results import Quality

_SMOOTHING = 0.2  # of each tick's readings, for advice that does not flicker
_NO_CONTACT_BELOW, _FIRM_CONTACT_ABOVE, _OTHER_ORGAN_ABOVE = 0.35, 0.75, 0.8  # probabilities
_SETTLING_S = 1.0  # the network needs this much sound before its readings say anything
_MOSTLY_CLIPPED = 1 / 3  # of the time; a verdict may stand on the rest, but the quality is poor


def quality_of(trouble: Advice | None) -> Quality:
    return "no_signal" if trouble in (Advice.SILENCE, Advice.NO_CONTACT) else "poor"


class Troubles:
    def __init__(self, audible_above: float, alone: bool) -> None:
        """With the other mode running beside it, there is no need to point to that."""
        self._audible_above = audible_above
        self._other_organ_advice = Advice.OTHER_ORGAN if alone else Advice.NOT_HEARD
        self._ticks: Counter[Advice | None] = Counter()
        self.restart(Advice.SILENCE)

    def restart(self, trouble: Advice) -> None:
        self.now: Advice | None = trouble
        self._contact, self._audible, self._other_organ, self._clipping = 0.5, 0.5, 0.0, 0.0

    @property
    def clipping(self) -> bool:
        return self._clipping >= CLIPPED_ABOVE

    def read(self, contact: float, audible: float, other_organ: float, clipped_share: float) -> None:
        self._contact += _SMOOTHING * (contact - self._contact)
        self._audible += _SMOOTHING * (audible - self._audible)
        self._other_organ += _SMOOTHING * (other_organ - self._other_organ)
        self._clipping += _SMOOTHING / 2 * (clipped_share - self._clipping)

    def note(self, placement: OpenPlacement | None, following: bool, stretch_s: float) -> None:
        self.now = self._find(placement, following, stretch_s)
        self._ticks[self.now] += 1

    def _find(self, placement: OpenPlacement | None, following: bool, stretch_s: float) -> Advice | None:
        if self.clipping:
            return Advice.CLIPPING
        if following and placement:
            if not placement.undecided:
                return None
            obstacle = placement.obstacle or Advice.KEEP_LISTENING
            return self._other_organ_advice if obstacle == Advice.OTHER_ORGAN else obstacle
        if self._audible > self._audible_above or stretch_s < _SETTLING_S:
            return Advice.KEEP_LISTENING
        if self._contact < _NO_CONTACT_BELOW:
            return Advice.NO_CONTACT
        if self._other_organ > _OTHER_ORGAN_ABOVE:
            return self._other_organ_advice
        return Advice.HOLD_STILL if placement or self._contact < _FIRM_CONTACT_ABOVE else Advice.TOO_NOISY

    def worst(self) -> Advice:
        """What stood in the way for longest."""
        troubles = Counter({trouble: count for trouble, count in self._ticks.items() if trouble})
        if troubles[Advice.CLIPPING] > _MOSTLY_CLIPPED * self._ticks.total():
            return Advice.CLIPPING
        troubles[Advice.KEEP_LISTENING] //= 2  # every start has some of this, whatever is wrong
        return troubles.most_common(1)[0][0]

    @property
    def ticks(self) -> int:
        return self._ticks.total()
