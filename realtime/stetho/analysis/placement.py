"""The evidence and verdicts of one placement of the chestpiece."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from stetho.advice import Advice
from stetho.analysis.detectors import Detector
from stetho.analysis.organ import Organ
from stetho.analysis.pools import (
    AUDIBLE,
    CLEAR,
    CONTACT,
    OTHER_ORGAN,
    TICK_FRAMES,
    UNJUDGEABLE,
    Pools,
    sigmoid,
)
from stetho.analysis.verdicts import Conditions, Evidence
from stetho.arrays import Doubles
from stetho.findings import kind_of
from stetho.results import Event, Finding, Placement, Verdict

_RECENT_TICKS = 32
_MOSTLY_HEARD = 0.6  # of a stretch, for it to be judged by itself
_COMPARABLE = 1.9  # times the shortest time for a verdict, for each side of a slide


Barred = set[tuple[str, Verdict]]
"""The verdicts that a finding cannot get, because the sound lacks part of its band."""


class Weighed(NamedTuple):
    conditions: Conditions
    evidence: dict[str, Evidence]


@dataclass(slots=True)
class Tick:
    start_s: float
    end_s: float
    sums: Doubles


class OpenPlacement:
    def __init__(
        self, organ: Organ, pools: Pools, kinds: Mapping[str, type[Detector]], start_s: float, barred: Barred
    ) -> None:
        self.organ, self.pools, self._kinds, self._barred = organ, pools, kinds, barred
        self.start_s = self.end_s = start_s
        self.sums, self.heard_s = pools.empty(), 0.0
        self._recent: deque[Tick] = deque(maxlen=_RECENT_TICKS)
        self.stretch_ticks = round(organ.thresholds.stretch_s / TICK_FRAMES / organ.frame_s)
        self._totals = deque([pools.empty()], self.stretch_ticks + 1)
        self.stretch: Doubles | None = None
        """The sums of the last `stretch_s`, if it was heard well enough."""
        self.confirmed = self.noisy = False
        self._plainness = 0.0
        self.detectors = {name: kind(name, self) for name, kind in kinds.items()}
        self.verdicts: dict[str, Verdict] = dict.fromkeys(kinds, "unsure")
        self._required = self.undecided = [name for name in kinds if not kind_of(name).optional]
        self._cleared_of_any = False
        self._decided_at_s: dict[str, float | None] = dict.fromkeys(kinds)

    def _heard_s_in(self, sums: Doubles) -> float:
        return sums.item(CLEAR) * self.organ.frame_s

    @property
    def counts(self) -> bool:
        """A touch too brief to judge is not a placement."""
        return self.confirmed and self.heard_s >= self.organ.thresholds.shortest_s

    def add(self, tick: Tick) -> None:
        sums, totals = self.sums + tick.sums, self._totals
        self._recent.append(tick)
        totals.append(sums)
        self.sums, self.end_s, self.heard_s = sums, tick.end_s, self._heard_s_in(sums)
        if audible := tick.sums.item(AUDIBLE):
            self._plainness += (audible / TICK_FRAMES - self._plainness) * audible / sums.item(AUDIBLE)
        least_s = _MOSTLY_HEARD * self.organ.thresholds.stretch_s
        whole = len(totals) == totals.maxlen and self.heard_s - self._heard_s_in(totals[0]) >= least_s
        self.stretch = sums - totals[0] if whole else None
        for detector in self.detectors.values():
            detector.add(tick)

    def judge(self, now_s: float) -> list[Event]:
        """Bring the verdicts up to date. Returns the events that waited for them."""
        sums, limits, events = self.sums, self.organ.thresholds, []
        other_share = sums.item(OTHER_ORGAN) / max(sums.item(CONTACT), 1)
        noisiness = self.pools.mean(sums, UNJUDGEABLE)
        self.conditions = Conditions(self.heard_s * self.confirmed, noisiness, other_share, self._plainness)
        self.noisy = noisiness > limits.noisy + limits.hold / 2 * self._cleared_of_any
        for name, detector in self.detectors.items():
            standing = self.verdicts[name]
            verdict = detector.judge(standing)
            if verdict != standing:
                self._decide(name, "unsure" if (name, verdict) in self._barred else verdict, now_s)
            if self.verdicts[name] == "present":
                events += detector.released()
        return events

    def _decide(self, name: str, verdict: Verdict, now_s: float) -> None:
        self.verdicts[name] = verdict
        self._decided_at_s[name] = None if verdict == "unsure" else round(now_s, 2)
        self.undecided = [name for name in self._required if self.verdicts[name] == "unsure"]
        self._cleared_of_any = any(self.verdicts[name] == "absent" for name in self._required)

    def split_if_slid(self, now_s: float) -> "OpenPlacement | None":
        """If the last few seconds plainly contradict the rest, the chestpiece slid: they become a new placement."""
        least_s = _COMPARABLE * self.organ.thresholds.shortest_s
        if self.heard_s < 2 * least_s:
            return None
        earlier = self._totals[-min(_RECENT_TICKS + 1, len(self._totals))]
        recent = self.sums - earlier
        if min(map(self._heard_s_in, (earlier, recent))) < least_s:
            return None
        if not any(detector.contradicts(earlier, recent) for detector in self.detectors.values()):
            return None
        slid = OpenPlacement(self.organ, self.pools, self._kinds, self._recent[0].start_s, self._barred)
        for tick in self._recent:
            slid.add(tick)
        slid.confirmed, self.sums, self.end_s, self.stretch = True, earlier, slid.start_s, None
        self.heard_s = self._heard_s_in(earlier)
        self.judge(now_s)
        return slid

    @property
    def talked_over(self) -> bool:
        return self.sums.item(CLEAR) < _MOSTLY_HEARD * self.sums.item(AUDIBLE)

    @property
    def obstacle(self) -> Advice | None:
        """What keeps it undecided, if anything but time does."""
        if all((name, "absent") in self._barred for name in self.undecided):
            return Advice.NARROW_BAND
        if self.conditions.other_organ_share > self.organ.thresholds.drowned:
            return Advice.OTHER_ORGAN
        if self.talked_over:
            return Advice.VOICE
        own = (self.detectors[name].obstacle() for name in self.undecided)
        obscured = self.noisy or self._plainness < self.organ.thresholds.plain
        return next(filter(None, own), Advice.TOO_NOISY if obscured and self.counts else None)

    def progress(self) -> float:
        return min((self.detectors[name].progress() for name in self.undecided), default=1)

    def findings(self) -> dict[str, Finding]:
        return {
            name: Finding(
                self.verdicts[name],
                round(detector.probability(), 4),
                self._decided_at_s[name],
                detector.details() if self.verdicts[name] == "present" else {},
            )
            for name, detector in self.detectors.items()
        }

    def weighed(self) -> Weighed:
        return Weighed(
            self.conditions, {name: detector.evidence() for name, detector in self.detectors.items()}
        )

    def result(self) -> Placement:
        noisiness = round(sigmoid(self.pools.mean(self.sums, UNJUDGEABLE)), 4)
        return Placement(
            round(self.start_s, 2), round(self.end_s, 2), round(self.heard_s, 2), noisiness, self.findings()
        )
