"""Heart mode: S1 and S2, the rate and intervals, and where in the beat a murmur lies."""

from array import array
from collections import deque
from statistics import median

import numpy as np

from stetho.analysis.organ import Organ
from stetho.analysis.segments import PHASES, Decoding, RunFinder, Segment
from stetho.analysis.site import Details, Site
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.results import Event

S1, SYSTOLE, S2, DIASTOLE, MURMUR = range(PHASES + 1)
_BEAT_RANGE_S = (60 / 250, 60 / 25)
_CLOSEST_SOUNDS_S = 0.2  # of one kind
_FEWEST_BEATS = 2
_ENOUGH_BEATS, _LARGEST_DOUBT_BPM = 12, 5  # fewer beats than this give a rate only if they agree
_TIMINGS = {"early": "early-systolic", "mid": "mid-systolic", "holo": "holosystolic"}


class Heart(Organ):
    ALSO_POOLED = ("early", "mid", "holo", "loud")
    DECODING = Decoding(lag_frames=2, advance_cost=0.5, jump_cost=9)
    STEADY_FINDINGS = True

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self._beats_s, self._systoles_s, self._changes_s = array("d"), array("d"), array("d")
        self._least_strength, self._least_audible = card.thresholds["sound"], card.thresholds["sound_audible"]

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        column = self.card.labels.index
        self._murmurs = RunFinder(
            column("murmur_now"), column("audible"), MURMUR, start_above=0.4, parts=(75, 75)
        )

    def lose_track(self) -> None:
        self._sounds: deque[Segment] = deque(maxlen=4)
        self._recent_beats_s: deque[float] = deque(maxlen=9)
        self._last_beat: tuple[Segment, float] | None = None

    def segments(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        sounds = [
            segment
            for segment in self.decoder.push(logits, first_frame)
            if segment.kind in (S1, S2)
            and segment.strength >= self._least_strength
            and segment.audible >= self._least_audible
        ]
        return sounds + self._murmurs.push(logits, first_frame)

    def confirms(self, waiting: list[Segment]) -> bool:
        kinds = [segment.kind for segment in waiting if segment.kind != MURMUR]
        return kinds[-4:] in ([S1, S2, S1, S2], [S2, S1, S2, S1])

    def accept(self, segment: Segment, site: Site) -> list[Event]:
        if segment.kind == MURMUR:
            self._note_murmur(segment, site)
            return []
        twin = next((sound for sound in reversed(self._sounds) if sound.kind == segment.kind), None)
        if twin and (segment.start - twin.start) * self.frame_s < _CLOSEST_SOUNDS_S:
            return []
        self._sounds.append(segment)
        if [sound.kind for sound in self._sounds][-3:] == [S1, S2, S1]:
            self._note_beat(self._sounds[-3], self._sounds[-2], segment)
        return [self.event("S1" if segment.kind == S1 else "S2", segment)]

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

    def _note_murmur(self, segment: Segment, site: Site) -> None:
        middle = (segment.start + segment.end) / 2
        before = [sound for sound in self._sounds if sound.start <= middle]
        if before and segment.end - segment.start >= 2:
            site.tally["systolic" if before[-1].kind == S1 else "diastolic"] += 1
            site.held_events.append(self.event("murmur", segment))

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

    def describe(self, finding: str, site: Site) -> Details:
        if finding != "murmur":
            return {}
        most = max(site.tally["systolic"], site.tally["diastolic"])
        phases = [phase for phase in ("systolic", "diastolic") if site.tally[phase] > max(most / 2, 1)]
        details: Details = {"phase": " and ".join(phases)} if phases else {}
        if "systolic" in phases:  # timing and loudness were learnt from systolic murmurs alone
            timing = max(_TIMINGS, key=lambda label: self.pools.mean(site.sums, label))
            if self.pools.mean(site.sums, timing) > 0:
                details["timing"] = _TIMINGS[timing]
            details["loudness"] = "loud" if self.pools.mean(site.sums, "loud") > 0 else "soft"
        return details
