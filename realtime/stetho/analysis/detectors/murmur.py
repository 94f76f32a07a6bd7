"""A murmur, and where in the sure beats it lies."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from stetho.analysis.beats import Beat
from stetho.analysis.detectors.network import MarkedDetector
from stetho.analysis.heart import Heart
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.segments import RunFinder, Segment
from stetho.analysis.verdicts import Evidence
from stetho.arrays import Doubles
from stetho.dsp.design import mel_edges_hz
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Details, Event

_LONGEST_FRAMES, _SHORTEST_FRAMES = 75, 2
_MOST_HELD, _MOST_BEATS, _FEWEST_BEATS = 200, 40, 4
_SURE_SHARE = 0.4  # of the beats; with fewer, S1 and S2 are in doubt
_ALONG = np.arange(0.1, 1, 0.2)  # the middle of each fifth of systole and of diastole
_IN_A_PHASE, _AS_PLAIN = 0.3, 0.7  # the murmur's probability there, and that over the other phase's
_STRAY_SHARE, _TELLING_SHARE = 0.028, 0.08  # of the usual diastole that it fills
_STRETCH_BEATS, _LONGEST_PER_BEAT_S = 12, 3.5
_MURMUR_BAND_HZ = (130, 500)  # above most of S1 and S2
# How far the start and the end of systole fall below its middle, in dB. Between the two limits, no timing is told.
_FILLED_DB, _FADED_DB = (8, 5.5), (11, 8)
_UNLIKELY_DB = 12  # what it counts for that the murmur's probability has gone there
_TIMINGS: dict[tuple[bool, ...], str] = {
    (True, True): "holosystolic",
    (True, False): "early-systolic",
    (False, False): "mid-systolic",
    (False, True): "late-systolic",
}


class Murmur(MarkedDetector):
    organ: Heart

    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._held: deque[Event] = deque(maxlen=_MOST_HELD)  # shown only if the verdict comes to agree
        self._profiles: deque[Doubles | None] = deque(maxlen=_MOST_BEATS)
        self._diastoles: deque[float] = deque(maxlen=_MOST_BEATS)
        self._for_whole = 0.0
        self._details: Details | None = None
        self._column = self.organ.card.labels.index(self._now)
        self._murmurs_in_beat, self._last_beat = 0, self.organ.last_beat
        centres_hz = mel_edges_hz(self.organ.card.specs[0])[1:-1]
        self._to_level = self.organ.to_level(
            (centres_hz > _MURMUR_BAND_HZ[0]) & (centres_hz < _MURMUR_BAND_HZ[1])
        )

    @classmethod
    def pooled(cls, name: str, card: ModelCard) -> Sequence[str]:
        return [*super().pooled(name, card), "loud"]

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        start_above = FindingThresholds.read(card.thresholds, name).event
        return [RunFinder(card.labels, name, start_above, (_LONGEST_FRAMES, _LONGEST_FRAMES))]

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind == self.name and segment.end - segment.start >= _SHORTEST_FRAMES:
            self._held.append(self.organ.event(segment))
            self._murmurs_in_beat += 1
        elif (beat := self.organ.last_beat) and beat is not self._last_beat:
            if self._murmurs_in_beat:
                self._profiles.append(self._profile(beat) if beat.sure else None)
                self._details = None
            self._note_diastole(beat)
            self._murmurs_in_beat, self._last_beat = 0, beat
        return []

    def _note_diastole(self, beat: Beat) -> None:
        """The pooled evidence was learnt from real murmurs, nearly all systolic, and is slow to trust a
        diastolic one. But breaths and rubbing do not come back in most diastoles."""
        diastole = (int(beat.second.end), int(beat.following.start) + 1)
        self._diastoles.append(self.organ.logits.mean_probability(self._column, *diastole))
        if len(shares := list(self._diastoles)) >= _FEWEST_BEATS:
            self._for_whole, self.for_stretch = self._for(shares), self._for(shares[-_STRETCH_BEATS:])

    def _for(self, shares: list[float]) -> float:
        usual = sorted(shares)[(len(shares) - 1) // 2]
        return (
            self.rules.own.recurring * min(usual - _STRAY_SHARE, _TELLING_SHARE)
            if usual > _STRAY_SHARE
            else 0
        )

    def evidence(self) -> Evidence:
        """A heart whose beats cannot be followed is not cleared: a murmur may be what hides them."""
        whole = self.evidence_in(self.placement.sums)
        followed = len(self._diastoles) >= min(self.placement.heard_s / _LONGEST_PER_BEAT_S, _MOST_BEATS)
        return Evidence(whole + self._for_whole, self.peak, -math.inf if followed else math.inf)

    def _profile(self, beat: Beat) -> Doubles:
        """The murmur's probability in each part of systole and of diastole, then the level in each of systole."""
        first, end = int(beat.first.end) - 1, int(beat.following.start) + 2
        levels_db = self.organ.features.between(first, end) @ self._to_level
        frames = np.arange(first + 0.5, end)
        now = 0.5 + 0.5 * np.tanh(self.organ.logits.between(first, end)[:, self._column] / 2)
        systole = beat.first.end + _ALONG * (beat.second.start - beat.first.end)
        diastole = beat.second.end + _ALONG * (beat.following.start - beat.second.end)
        return np.array(
            [
                np.interp(systole, frames, now),
                np.interp(diastole, frames, now),
                np.interp(systole, frames, levels_db),
            ]
        )

    def released(self) -> list[Event]:
        return [self.shown(self._held.popleft()) for _ in range(len(self._held))] or super().released()

    def details(self) -> Details:
        if self._details is None:
            self._details = self._described()
        return dict(self._details)

    def _described(self) -> Details:
        profiles = [profile for profile in self._profiles if profile is not None]
        if len(profiles) < max(_FEWEST_BEATS, _SURE_SHARE * len(self._profiles)):
            return {}
        systole, diastole, levels_db = np.sort(profiles, axis=0)[len(profiles) // 2]
        heights = {"systolic": systole.max(), "diastolic": diastole.max()}
        phases = [
            phase
            for phase, height in heights.items()
            if height >= max(_IN_A_PHASE, _AS_PLAIN * max(heights.values()))
        ]
        details: Details = {"phase": " and ".join(phases)} if phases else {}
        if phases == ["systolic"]:  # loudness was learnt from systolic murmurs alone
            falls_db = levels_db[1:-1].max() - np.array([levels_db[0], levels_db[-2:].mean()])
            falls_db += _UNLIKELY_DB * (1 - systole[[0, -1]] / systole.max())
            if ((falls_db < _FILLED_DB) | (falls_db > _FADED_DB)).all():
                details["timing"] = _TIMINGS[tuple((falls_db < _FILLED_DB).tolist())]
            details["loudness"] = (
                "loud" if self.placement.pools.mean(self.placement.sums, "loud") > 0 else "soft"
            )
        return details
