"""A wheeze, and its pitch."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stetho.analysis.detectors.lung_sound import LungSound
from stetho.analysis.placement import OpenPlacement
from stetho.analysis.segments import PromptRunFinder, RunFinder, Segment
from stetho.arrays import Floats
from stetho.dsp.design import dct_matrix, mel_edges_hz
from stetho.models.card import ModelCard
from stetho.models.thresholds import FindingThresholds
from stetho.results import Details, Event

_RIVAL_DB = 9.0  # an overtone often stands out more than the pitch, in a quieter part of the spectrum


class _PitchedRunFinder(PromptRunFinder):
    def __init__(self, card: ModelCard, kind: str) -> None:
        super().__init__(card.labels, kind, FindingThresholds.read(card.thresholds, kind).event)
        self._to_bands, self._edges_hz = dct_matrix(card.specs[0]), mel_edges_hz(card.specs[0])
        self._padded = np.arange(-3, len(self._to_bands) + 3).clip(0, len(self._to_bands) - 1)
        self._kept_frames = card.lag_frames + 2 * self.PART_FRAMES
        self._spectra, self._first_spectrum = np.zeros((0, 2, card.specs[0].n_mfcc), np.float32), 0

    def push(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        stale = max(0, len(self._spectra) - self._kept_frames)
        fresh = features.reshape(len(features), 2, -1)[..., : self._spectra.shape[2]]
        self._spectra, self._first_spectrum = (
            np.concatenate([self._spectra[stale:], fresh]),
            self._first_spectrum + stale,
        )
        return [
            part._replace(pitch_hz=self._pitch_hz(part))
            for part in super().push(logits, first_frame, features)
        ]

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


class Wheeze(LungSound):
    def __init__(self, name: str, placement: OpenPlacement) -> None:
        super().__init__(name, placement)
        self._frames_by_pitch_hz: Counter[float] = Counter()

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        return [_PitchedRunFinder(card, name)]

    def accept(self, segment: Segment) -> list[Event]:
        if segment.pitch_hz:
            self._frames_by_pitch_hz[round(segment.pitch_hz, -1)] += round(segment.end - segment.start)
        return super().accept(segment)

    def details(self) -> Details:
        usual: Details = {"pitch_hz": hz for hz, _ in self._frames_by_pitch_hz.most_common(1)}  # noqa: B035
        return usual | super().details()
