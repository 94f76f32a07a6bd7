"""Heart mode: S1 and S2, and the beats that they make."""

from collections import deque
from typing import Any

from stetho.analysis.beats import Beat, Beats
from stetho.analysis.organ import Organ
from stetho.analysis.segments import PHASES, CycleDecoder, Decoding, Segment
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.results import Event

S1, S2 = "S1", "S2"
_DECODING = Decoding(lag_frames=2, advance_cost=0.5, jump_cost=9)
_BEAT_RANGE_S = (60 / 290, 60 / 25)
_SURE_PHASE, _SURE_AUDIBLE = 0.5, 0.4  # the least mean probabilities, in each phase of a sure beat


class Heart(Organ):
    STEADY_FINDINGS = True
    LAG_FRAMES = _DECODING.lag_frames

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self.beats = Beats()

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        self._decoder = CycleDecoder(self.card.labels, _DECODING)

    def lose_track(self) -> None:
        self.sounds: deque[Segment] = deque(maxlen=PHASES)
        self._phases: deque[Segment] = deque(maxlen=PHASES + 1)
        self.last_beat: Beat | None = None

    def new_placement(self) -> None:
        self.beats.forget_recent()

    def segments(self, logits: Floats, first_frame: int) -> list[Segment]:
        decoded = self._decoder.push(logits, first_frame)
        return [segment for segment in decoded if segment.strength >= self.thresholds.sound]

    def confirms(self, waiting: list[Segment]) -> bool:
        return [segment.kind for segment in waiting if segment.kind in (S1, S2)][-4:] in (
            [S1, S2] * 2,
            [S2, S1] * 2,
        )

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind in self.card.labels[:PHASES]:
            self._phases.append(segment)
        if segment.kind not in (S1, S2):
            return []
        self.sounds.append(segment)
        if [sound.kind for sound in self.sounds][-3:] == [S1, S2, S1]:
            self._note_beat(self.sounds[-3], self.sounds[-2], segment)
        return [self.event(segment)]

    def _note_beat(self, first: Segment, second: Segment, following: Segment) -> None:
        length_s = (following.middle - first.middle) * self.frame_s
        if not _BEAT_RANGE_S[0] <= length_s <= _BEAT_RANGE_S[1]:
            return
        phases = self._phases
        whole = len(phases) > PHASES and phases[0] is first and phases[2] is second
        sure = whole and all(one.strength >= _SURE_PHASE and one.audible >= _SURE_AUDIBLE for one in phases)
        follows = self.last_beat is not None and self.last_beat.following is first
        self.last_beat = Beat(first, second, following, sure)
        systole_s, apart_s = (
            (later - earlier) * self.frame_s
            for earlier, later in ((first.start, second.start), (first.middle, second.middle))
        )
        self.beats.add(length_s, systole_s, apart_s, sure, follows)

    def rate_per_min(self) -> float | None:
        return self.beats.recent_rate_bpm

    def recent_intervals_s(self) -> tuple[float, ...]:
        return self.beats.recent_intervals_s

    def measures(self) -> dict[str, Any]:
        return self.beats.measures()
