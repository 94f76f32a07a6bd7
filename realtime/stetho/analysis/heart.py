"""Heart mode: S1 and S2, and the beats that they make."""

from typing import Any

from stetho.analysis.beats import Beat, Beats
from stetho.analysis.organ import Organ
from stetho.analysis.segments import PHASES, CycleDecoder, Segment
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.results import Event

S1, S2 = "S1", "S2"
_BEAT_RANGE_S = (60 / 290, 60 / 25)


class Heart(Organ):
    STEADY_FINDINGS = True

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self.beats, self._phases = Beats(), card.labels[:PHASES]

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        self._decoder = CycleDecoder(self.card.labels)

    def lose_track(self) -> None:
        self._first: Segment | None = None
        self._second: Segment | None = None
        self._plain_phases = 0  # in a row, since the beat began
        self.last_beat: Beat | None = None

    def new_placement(self) -> None:
        self.beats.forget_recent()

    def segments(self, logits: Floats, first_frame: int) -> list[Segment]:
        decoded, least = self._decoder.push(logits, first_frame), self.thresholds.sound
        return decoded and [segment for segment in decoded if segment.strength >= least]

    def confirms(self, waiting: list[Segment]) -> bool:
        return [segment.kind for segment in waiting if segment.kind in (S1, S2)][-4:] in (
            [S1, S2] * 2,
            [S2, S1] * 2,
        )

    def accept(self, segment: Segment) -> list[Event]:
        kind = segment.kind
        if kind not in self._phases:
            return []
        if kind == S1:
            if self._first and self._second:
                self._note_beat(self._first, self._second, segment, self._plain_phases == PHASES)
            self._first, self._second, self._plain_phases = segment, None, 0
        elif kind == S2:  # after a second one, there is no telling which ended systole
            self._first, self._second = None if self._second else self._first, segment
        in_turn = 0 <= self._plain_phases < PHASES and kind == self._phases[self._plain_phases]
        self._plain_phases = self._plain_phases + 1 if in_turn else -1
        return [self.event(segment)] if kind in (S1, S2) else []

    def _note_beat(self, first: Segment, second: Segment, following: Segment, sure: bool) -> None:
        frame_s, (shortest_s, longest_s) = self.frame_s, _BEAT_RANGE_S
        if shortest_s <= (length_s := (following.middle - first.middle) * frame_s) <= longest_s:
            follows = self.last_beat is not None and self.last_beat.following is first
            self.last_beat = Beat(first, second, following, sure)
            systole_s, apart_s = (
                (second.start - first.start) * frame_s,
                (second.middle - first.middle) * frame_s,
            )
            self.beats.add(length_s, systole_s, apart_s, sure, follows)

    def rate_per_min(self) -> float | None:
        return self.beats.recent_rate_bpm()

    def recent_intervals_s(self) -> tuple[float, ...]:
        return tuple(self.beats.recent_intervals_s)

    def measures(self) -> dict[str, Any]:
        return self.beats.measures()
