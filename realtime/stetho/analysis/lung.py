"""Lung mode: the breaths and their rate."""

from array import array
from collections import deque
from statistics import quantiles

from stetho.analysis.organ import Organ
from stetho.analysis.segments import PHASES, CycleDecoder, Decoding, Segment
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.results import Event

_BREATH_RANGE_S = (60 / 80, 60 / 5)
_FEWEST_PERIODS = 5  # each breath gives up to four
_WIDEST_SPREAD = 0.45  # of the periods: their interquartile range over their median
# Its costs keep a breath in and out from counting as two.
_DECODING = Decoding(lag_frames=40, advance_cost=9, jump_cost=90)


class Lung(Organ):
    STEADY_FINDINGS = False

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self._breaths_s = array("d")

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        self._decoder = CycleDecoder(self.card.labels, _DECODING)

    def lose_track(self) -> None:
        self._quarters: deque[Segment] = deque(maxlen=PHASES + 1)
        self._recent_breaths_s: deque[float] = deque(maxlen=3 * PHASES)

    def segments(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        return self._decoder.push(logits, first_frame)

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind in self.card.labels[:PHASES]:
            self._note_quarter(segment)
        return []

    def _note_quarter(self, segment: Segment) -> None:
        """Each quarter of a breath that completes an orderly cycle gives one measure of the period."""
        quarters, number = self._quarters, self.card.labels.index
        quarters.append(segment)
        in_order = [(number(quarter.kind) - number(segment.kind)) % PHASES for quarter in quarters] == [
            *range(PHASES),
            0,
        ]
        if in_order and sum(quarter.strength for quarter in quarters) >= self.thresholds.breath * len(
            quarters
        ):
            breath_s = (segment.end - quarters[0].end) * self.frame_s
            if _BREATH_RANGE_S[0] <= breath_s <= _BREATH_RANGE_S[1]:
                self._breaths_s.append(breath_s)
                self._recent_breaths_s.append(breath_s)

    def rate_per_min(self) -> float | None:
        return _rate(self._recent_breaths_s)

    def measures(self) -> dict[str, float | None]:
        return {"breath_rate_per_min": _rate(self._breaths_s)}


def _rate(periods_s: "deque[float] | array[float]") -> float | None:
    if len(periods_s) < _FEWEST_PERIODS:
        return None
    low_s, middle_s, high_s = quantiles(periods_s, method="inclusive")
    return round(60 / middle_s, 1) if high_s - low_s < _WIDEST_SPREAD * middle_s else None
