"""Heart mode: S1 and S2, and the rate and intervals."""

from array import array
from collections import deque
from statistics import median

import numpy as np

from stetho.analysis.organ import Organ
from stetho.analysis.segments import CycleDecoder, Decoding, Segment
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.results import Event

S1, S2 = "S1", "S2"
_BEAT_RANGE_S = (60 / 250, 60 / 25)
_CLOSEST_SOUNDS_S = 0.2  # of one kind
_FEWEST_BEATS = 2
_ENOUGH_BEATS, _LARGEST_DOUBT_BPM = 12, 5  # fewer beats than this give a rate only if they agree
_DECODING = Decoding(lag_frames=2, advance_cost=0.5, jump_cost=9)


class Heart(Organ):
    STEADY_FINDINGS = True
    LAG_FRAMES = _DECODING.lag_frames

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self._beats_s, self._systoles_s, self._changes_s = array("d"), array("d"), array("d")

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        self._decoder = CycleDecoder(self.card.labels, _DECODING)

    def lose_track(self) -> None:
        self.sounds: deque[Segment] = deque(maxlen=4)
        self._recent_beats_s: deque[float] = deque(maxlen=9)
        self._last_beat: tuple[Segment, float] | None = None

    def segments(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        return [
            segment
            for segment in self._decoder.push(logits, first_frame)
            if segment.kind in (S1, S2)
            and segment.strength >= self.thresholds.sound
            and segment.audible >= self.thresholds.sound_audible
        ]

    def confirms(self, waiting: list[Segment]) -> bool:
        kinds = [segment.kind for segment in waiting if segment.kind in (S1, S2)]
        return kinds[-4:] in ([S1, S2, S1, S2], [S2, S1, S2, S1])

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind not in (S1, S2):
            return []
        twin = next((sound for sound in reversed(self.sounds) if sound.kind == segment.kind), None)
        if twin and (segment.start - twin.start) * self.frame_s < _CLOSEST_SOUNDS_S:
            return []
        self.sounds.append(segment)
        if [sound.kind for sound in self.sounds][-3:] == [S1, S2, S1]:
            self._note_beat(self.sounds[-3], self.sounds[-2], segment)
        return [self.event(segment)]

    def _note_beat(self, first: Segment, second: Segment, following: Segment) -> None:
        beat_s = (following.start + following.end - first.start - first.end) / 2 * self.frame_s
        if not _BEAT_RANGE_S[0] <= beat_s <= _BEAT_RANGE_S[1]:
            return
        if self._last_beat and self._last_beat[0] is first:
            self._changes_s.append(beat_s - self._last_beat[1])
        self._last_beat = (following, beat_s)
        self._beats_s.append(beat_s)
        self._recent_beats_s.append(beat_s)
        self._systoles_s.append((second.start - first.start) * self.frame_s)

    def rate_per_min(self) -> float | None:
        recent = self._recent_beats_s
        return round(60 / median(recent), 1) if len(recent) >= _FEWEST_BEATS else None

    def measures(self) -> dict[str, float | None]:
        if len(self._beats_s) < _FEWEST_BEATS:
            return {}
        beats_s, systole_s = np.array(self._beats_s), float(np.mean(self._systoles_s))
        spread_bpm = np.subtract(*np.percentile(60 / beats_s, [75, 25]))
        if len(beats_s) < _ENOUGH_BEATS and spread_bpm / len(beats_s) ** 0.5 > _LARGEST_DOUBT_BPM:
            return {}
        return {
            "heart_rate_bpm": round(60 / float(np.median(beats_s)), 1),
            "systolic_interval_s": round(systole_s, 3),
            "diastolic_interval_s": round(float(beats_s.mean()) - systole_s, 3),
            "beat_variation_ms": (
                round(1000 * float(np.sqrt(np.mean(np.square(self._changes_s)))), 1)
                if self._changes_s
                else None
            ),
        }
