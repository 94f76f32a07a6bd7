"""A finding that the network outputs: the weighted mean of its frames, over the whole and over each stretch."""

import math
from collections import deque
from collections.abc import Sequence

from stetho.analysis.detectors import Detector
from stetho.analysis.placement import OpenPlacement, Tick
from stetho.analysis.pools import sigmoid
from stetho.analysis.verdicts import Evidence, Rules
from stetho.arrays import Doubles
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Event, Verdict

# Log-odds beyond each threshold. A few seconds of breathing can pass for a murmur, so that side needs more.
_PLAINLY_PRESENT, _PLAINLY_ABSENT = 2.5, 1.0
_SPARED = 0.7


class NetworkDetector(Detector):
    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self.rules = Rules(self.organ.thresholds, FindingThresholds.read(self.organ.card.thresholds, name))
        self.peak, self.for_stretch = -math.inf, 0.0
        """The most evidence of any stretch, and what a subclass knows to add to the latest."""
        self._stretches: deque[float] = deque(maxlen=2 * placement.stretch_ticks + 1)

    @classmethod
    def suits(cls, name: str, card: ModelCard) -> bool:
        return name in card.findings

    @classmethod
    def pooled(cls, name: str, card: ModelCard) -> Sequence[str]:
        return [name]

    def evidence_in(self, sums: Doubles) -> float:
        return self.placement.pools.mean(sums, self.name)

    def add(self, tick: Tick) -> None:
        """A finding that fills several stretches in a row is spared most of the doubt that one alone gets."""
        if self.placement.stretch is None:
            return
        stretches, latest = self._stretches, self.evidence_in(self.placement.stretch) + self.for_stretch
        stretches.append(latest)
        if len(stretches) == stretches.maxlen:
            lasting = min(latest, stretches[len(stretches) // 2], stretches[0])
            latest = max(latest, lasting + _SPARED * self.rules.shared.stretch_doubt)
        self.peak = max(self.peak, latest)

    def evidence(self) -> Evidence:
        return Evidence(self.evidence_in(self.placement.sums), self.peak)

    def probability(self) -> float:
        return sigmoid(self.rules.log_odds(self.rules.strongest(self.evidence())))

    def judge(self, standing: Verdict) -> Verdict:
        return self.rules.verdict(self.evidence(), self.placement.conditions, self.placement.noisy, standing)

    def progress(self) -> float:
        return self.rules.progress(self.evidence(), self.placement.heard_s)

    def contradicts(self, earlier: Doubles, recent: Doubles) -> bool:
        log_odds = self.rules.log_odds
        lower, higher = sorted((log_odds(self.evidence_in(earlier)), log_odds(self.evidence_in(recent))))
        return (
            lower < self.rules.own.absent - _PLAINLY_ABSENT
            and higher > self.rules.own.present + _PLAINLY_PRESENT
        )


class MarkedDetector(NetworkDetector):
    """One that has an output NAME_now too, which times its sounds. If it is present, it has some to show."""

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self.marked_s, self._now = 0.0, f"{name}_now"
        self._likeliest: tuple[float, Tick | None] = (-1.0, None)

    @classmethod
    def pooled(cls, name: str, card: ModelCard) -> Sequence[str]:
        return [name, f"{name}_now"]

    def add(self, tick: Tick) -> None:
        super().add(tick)
        if (
            not self.marked_s
            and (share := self.placement.pools.share(tick.sums, self._now)) > self._likeliest[0]
        ):
            self._likeliest = (share, tick)

    def shown(self, event: Event) -> Event:
        self.marked_s += event.end_s - event.start_s
        return event

    def released(self) -> list[Event]:
        tick = self._likeliest[1]
        if self.marked_s or not tick:
            return []
        return [self.shown(Event(self.name, round(tick.start_s, 3), round(tick.end_s, 3)))]
