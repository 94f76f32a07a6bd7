"""A wheeze, and its pitch."""

import math
from collections import Counter

import numpy as np

from stetho.analysis.detectors.lung_sound import LungSound
from stetho.analysis.placement import OpenPlacement, Tick
from stetho.analysis.segments import Segment
from stetho.analysis.verdicts import Evidence
from stetho.dsp.design import mel_edges_hz
from stetho.results import Details, Event

_RIVAL_DB = 9.0  # an overtone often stands out more than the pitch, in a quieter part of the spectrum
_NEIGHBOUR = 3  # bands away: beyond a tone's own spread
_APART_S = 0.6  # marks with less between them are one squeak


class Wheeze(LungSound):
    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._edges_hz = mel_edges_hz(self.organ.card.specs[0])
        self._frames_by_pitch_hz: Counter[float] = Counter()
        self._last_end_s = self._earlier_end_s = self._lone_peak = -math.inf

    def add(self, tick: Tick) -> None:
        """Healthy chests squeak now and then. A stretch with one squeak can leave doubt, but proves no wheeze."""
        earlier = self.peak
        super().add(tick)
        if self._earlier_end_s < tick.end_s - self.rules.shared.stretch_s:
            self._lone_peak, self.peak = max(self._lone_peak, self.peak), earlier

    def evidence(self) -> Evidence:
        lone = self._lone_peak - self.rules.shared.stretch_doubt / 2
        return Evidence(self.evidence_in(self.placement.sums), self.peak, lone)

    def _pitch_hz(self, part: Segment) -> float:
        """The loudest band of those that stand well above their past and their neighbours, refined by a parabola."""
        rise_db, usual_db = (bands.mean(axis=0) for bands in self.organ.bands_db(part.start, part.end))
        levels_db = rise_db + usual_db
        padded = levels_db[np.arange(-_NEIGHBOUR, len(levels_db) + _NEIGHBOUR).clip(0, len(levels_db) - 1)]
        standing_db = levels_db - (padded[: -2 * _NEIGHBOUR] + padded[2 * _NEIGHBOUR :]) / 2 + rise_db / 2
        peak = int(np.argmax(np.where(standing_db >= standing_db.max() - _RIVAL_DB, levels_db, -np.inf)))
        below, top, above = padded[peak + _NEIGHBOUR - 1 : peak + _NEIGHBOUR + 2]
        shift = min(max((above - below) / (2 * max(2 * top - below - above, 1e-3)), -0.5), 0.5)
        return float(round(np.interp(peak + 1 + shift, np.arange(len(self._edges_hz)), self._edges_hz)))

    def accept(self, segment: Segment) -> list[Event]:
        if segment.kind != self.name:
            return []
        pitch_hz = self._pitch_hz(segment)
        self._frames_by_pitch_hz[round(pitch_hz, -1)] += round(segment.end - segment.start)
        event = self.organ.event(segment, pitch_hz)
        if event.start_s > self._last_end_s + _APART_S:
            self._earlier_end_s = self._last_end_s
        self._last_end_s = event.end_s
        return [self.shown(event)]

    def details(self) -> Details:
        usual = self._frames_by_pitch_hz.most_common(1)
        return ({"pitch_hz": usual[0][0]} if usual else {}) | super().details()
