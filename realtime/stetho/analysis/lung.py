"""Lung mode: wheezes with their pitch, crackles, and the breath rate."""

from array import array
from collections import deque
from statistics import quantiles

import numpy as np

from stetho.analysis.organ import Organ
from stetho.analysis.segments import PHASES, Decoding, RunFinder, Segment
from stetho.analysis.site import Details, Site
from stetho.arrays import Floats
from stetho.dsp.design import dct_matrix, mel_edges_hz
from stetho.models.card import ModelCard
from stetho.results import Event

WHEEZE, CRACKLES = PHASES, PHASES + 1
_NAMES = {WHEEZE: "wheeze", CRACKLES: "crackles"}
# A sound is shown as soon as it is long enough, then in parts as it goes on.
_SHORTEST_FRAMES, _PART_FRAMES = 3, 15
_BREATH_RANGE_S = (60 / 80, 60 / 5)
_FEWEST_PERIODS = 5  # each breath gives up to four
_WIDEST_SPREAD = 0.45  # of the periods: their interquartile range over their median
_RIVAL_DB = 9.0  # an overtone often stands out more than the pitch, in a quieter part of the spectrum


class Lung(Organ):
    # Only the rate waits for this decoder. Its costs keep a breath in and out from counting as two.
    DECODING = Decoding(lag_frames=40, advance_cost=9, jump_cost=90)
    ALSO_POOLED = ("wheeze_now", "crackles_now")
    STEADY_FINDINGS = False

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self._breaths_s = array("d")
        self._to_bands, self._edges_hz = dct_matrix(card.specs[0]), mel_edges_hz(card.specs[0])
        self._padded = np.arange(-3, len(self._to_bands) + 3).clip(0, len(self._to_bands) - 1)
        self._least_strength = card.thresholds["breath"]

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        column, thresholds = self.card.labels.index, self.card.thresholds
        self._finders = [
            RunFinder(
                column(f"{name}_now"),
                column("audible"),
                kind,
                thresholds[f"{name}_event"],
                (_SHORTEST_FRAMES, _PART_FRAMES),
            )
            for kind, name in _NAMES.items()
        ]
        self._spectra = np.zeros((0, 2, self.card.specs[0].n_mfcc), np.float32)
        self._first_spectrum = 0
        self._last_ends: dict[int, float] = {}

    def lose_track(self) -> None:
        self._quarters: deque[Segment] = deque(maxlen=PHASES + 1)
        self._recent_breaths_s: deque[float] = deque(maxlen=3 * PHASES)

    def segments(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        stale = max(0, len(self._spectra) - self.card.lag_frames - 2 * _PART_FRAMES)
        self._spectra = np.concatenate(
            [
                self._spectra[stale:],
                features.reshape(len(features), 2, features.shape[1] // 2)[..., : self._spectra.shape[2]],
            ]
        )
        self._first_spectrum += stale
        found = self.decoder.push(logits, first_frame)
        for part in (part for finder in self._finders for part in finder.push(logits, first_frame)):
            if part.end - part.start >= _SHORTEST_FRAMES or self._last_ends.get(part.kind) == part.start:
                self._last_ends[part.kind] = part.end
                found.append(part._replace(pitch_hz=self._pitch_hz(part)) if part.kind == WHEEZE else part)
        return found

    def _pitch_hz(self, part: Segment) -> float:
        """The loudest band of those that stand well above their past and their neighbours, refined by a parabola."""
        frames = self._spectra[int(part.start) - self._first_spectrum : int(part.end) - self._first_spectrum]
        rise_db, usual_db = frames.sum(axis=0) @ self._to_bands.T / len(frames)
        levels_db = (rise_db + usual_db)[self._padded]
        standing_db = levels_db[3:-3] - (levels_db[:-6] + levels_db[6:]) / 2 + rise_db / 2
        peak = 3 + int(
            np.argmax(np.where(standing_db >= standing_db.max() - _RIVAL_DB, levels_db[3:-3], -np.inf))
        )
        below, top, above = levels_db[peak - 1 : peak + 2]
        shift = np.clip((above - below) / (2 * max(2 * top - below - above, 1e-3)), -0.5, 0.5)
        return float(round(np.interp(peak - 2 + shift, np.arange(len(self._edges_hz)), self._edges_hz)))

    def accept(self, segment: Segment, site: Site) -> list[Event]:
        if segment.kind < PHASES:
            self._note_quarter(segment)
            return []
        site.tally[_NAMES[segment.kind]] += round(segment.end - segment.start)
        if segment.pitch_hz:
            site.pitches_hz[round(segment.pitch_hz, -1)] += round(segment.end - segment.start)
        return [self.event(_NAMES[segment.kind], segment)]

    def _note_quarter(self, segment: Segment) -> None:
        """Each quarter of a breath that completes an orderly cycle gives one measure of the period."""
        quarters = self._quarters
        quarters.append(segment)
        in_order = [(quarter.kind - segment.kind) % PHASES for quarter in quarters] == [*range(PHASES), 0]
        if in_order and sum(quarter.strength for quarter in quarters) >= self._least_strength * len(quarters):
            breath_s = (segment.end - quarters[0].end) * self.frame_s
            if _BREATH_RANGE_S[0] <= breath_s <= _BREATH_RANGE_S[1]:
                self._breaths_s.append(breath_s)
                self._recent_breaths_s.append(breath_s)

    def rate_per_min(self) -> float | None:
        return _rate(self._recent_breaths_s)

    def measures(self) -> dict[str, float | None]:
        return {"breath_rate_per_min": _rate(self._breaths_s)}

    def describe(self, finding: str, site: Site) -> Details:
        if finding not in _NAMES.values():
            return {}
        share = site.tally[finding] * self.frame_s / max(site.end_s - site.start_s, self.frame_s)
        details: Details = {"time_share": round(min(share, 1), 2)}
        if finding == "wheeze" and site.pitches_hz:
            return {"pitch_hz": site.pitches_hz.most_common(1)[0][0], **details}
        return details


def _rate(periods_s: "deque[float] | array[float]") -> float | None:
    if len(periods_s) < _FEWEST_PERIODS:
        return None
    low_s, middle_s, high_s = quantiles(periods_s, method="inclusive")
    return round(60 / middle_s, 1) if high_s - low_s < _WIDEST_SPREAD * middle_s else None
