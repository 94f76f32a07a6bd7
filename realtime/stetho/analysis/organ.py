"""What a mode adds to the Tracker: its beats or breaths, and their rate."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from stetho.analysis.history import History
from stetho.analysis.segments import Segment
from stetho.arrays import Doubles, Floats
from stetho.dsp.design import dct_matrix
from stetho.models.card import ModelCard
from stetho.models.features import stacked_width
from stetho.models.thresholds import Thresholds
from stetho.results import Event


class Organ(ABC):
    STEADY_FINDINGS: ClassVar[bool]
    """Whether a finding stays the same for as long as the chestpiece does."""

    def __init__(self, card: ModelCard) -> None:
        self.card, self.frame_s = card, card.specs[0].hop_s
        self.thresholds = Thresholds.read(card.thresholds)
        self._to_bands = dct_matrix(card.specs[0]).T
        self.restart(0.0)

    def restart(self, origin_s: float) -> None:
        """A new stretch of sound begins; `origin_s` is when its frame 0 starts."""
        self.origin_s = origin_s
        self.features, self.logits = (
            History(2 * stacked_width(self.card.specs)),
            History(len(self.card.labels)),
        )
        self.lose_track()

    def time_s(self, frame: float) -> float:
        return self.origin_s + frame * self.frame_s

    def event(self, segment: Segment, pitch_hz: float | None = None) -> Event:
        start_s, end_s = (
            self.origin_s + segment.start * self.frame_s,
            self.origin_s + segment.end * self.frame_s,
        )
        return Event(segment.kind, round(1000 * start_s) / 1000, round(1000 * end_s) / 1000, pitch_hz)

    def remember(self, logits: Floats, features: Floats) -> None:
        self.logits.add(logits)
        self.features.add(features)

    def level_db(self, first: float, end: float) -> float:
        """The mean of the mel bands, which the first MFCC holds."""
        rows = self.features.between(first, end)
        return (
            float(rows[:, :: rows.shape[1] // 2].sum(dtype=float))
            / len(rows)
            / self.card.specs[0].n_mels ** 0.5
        )

    def to_level(self, bands: NDArray[np.bool]) -> Doubles:
        """What to multiply a row of features by, for the mean level in those mel bands."""
        weights = np.zeros((2, stacked_width(self.card.specs)))
        weights[:, : len(self._to_bands)] = self._to_bands @ (bands / bands.sum())
        return weights.ravel()

    def bands_db(self, first: float, end: float) -> tuple[Doubles, Doubles]:
        """For those frames: how far each mel band stands above its recent mean, and that mean."""
        rows, count = self.features.between(first, end), len(self._to_bands)
        return rows[:, :count] @ self._to_bands, rows[:, rows.shape[1] // 2 :][:, :count] @ self._to_bands

    @abstractmethod
    def segments(self, logits: Floats, first_frame: int) -> list[Segment]:
        """The segments that end in these frames."""

    def off_body(self, first_frame: int, end_frame: int, contact: float) -> bool:
        return contact < self.thresholds.contact

    def follow(self, first_frame: int, end_frame: int) -> None:  # noqa: B027
        """A tick of a placement has passed."""

    def confirms(self, waiting: list[Segment]) -> bool:
        """Whether the segments heard so far bear out that this is the organ."""
        return True

    @abstractmethod
    def accept(self, segment: Segment) -> list[Event]:
        """Take a segment of confirmed sound, and return the events to show."""

    def new_placement(self) -> None:  # noqa: B027
        """What was heard before may be of another person."""

    @abstractmethod
    def lose_track(self) -> None:
        """The sound broke off: nothing may be measured across this moment."""

    @abstractmethod
    def rate_per_min(self) -> float | None:
        """The recent rate."""

    def recent_intervals_s(self) -> tuple[float, ...]:
        return ()

    @abstractmethod
    def measures(self) -> dict[str, Any]:
        """The summary's fields that belong to this mode."""
