"""A murmur, and where in the beat it lies."""

from collections import Counter, deque
from collections.abc import Sequence

from stetho.analysis.detectors.network import NetworkDetector
from stetho.analysis.heart import Heart
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.segments import RunFinder, Segment
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Details, Event, Verdict

_TIMINGS = {"early": "early-systolic", "mid": "mid-systolic", "holo": "holosystolic"}
_LONGEST_FRAMES, _SHORTEST_FRAMES = 75, 2
_MOST_HELD = 200


class Murmur(NetworkDetector):
    organ: Heart

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._held: deque[Event] = deque(maxlen=_MOST_HELD)  # shown only if the verdict comes to agree
        self._phases: Counter[str] = Counter()

    @classmethod
    def pooled(cls, name: str) -> Sequence[str]:
        return [name, *_TIMINGS, "loud"]

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        start_above = FindingThresholds.read(card.thresholds, name).event
        return [RunFinder(card.labels, name, start_above, (_LONGEST_FRAMES, _LONGEST_FRAMES))]

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind == self.name and segment.end - segment.start >= _SHORTEST_FRAMES:
            middle = (segment.start + segment.end) / 2
            if before := [sound for sound in self.organ.sounds if sound.start <= middle]:
                self._phases["systolic" if before[-1].kind == "S1" else "diastolic"] += 1
                self._held.append(self.organ.event(segment))
        return []

    def released(self, verdict: Verdict) -> list[Event]:
        return [self._held.popleft() for _ in range(len(self._held))] if verdict == "present" else []

    def details(self) -> Details:
        pools, sums, most = self.placement.pools, self.placement.sums, max(self._phases.values(), default=0)
        phases = [phase for phase in ("systolic", "diastolic") if self._phases[phase] > max(most / 2, 1)]
        details: Details = {"phase": " and ".join(phases)} if phases else {}
        if "systolic" in phases:  # timing and loudness were learnt from systolic murmurs alone
            timing = max(_TIMINGS, key=lambda label: pools.mean(sums, label))
            if pools.mean(sums, timing) > 0:
                details["timing"] = _TIMINGS[timing]
            details["loudness"] = "loud" if pools.mean(sums, "loud") > 0 else "soft"
        return details
