"""What a mode adds to the Tracker: its beats or breaths, and their rate."""

from abc import ABC, abstractmethod
from typing import ClassVar

from stetho.analysis.segments import Segment
from stetho.arrays import Floats
from stetho.models.card import ModelCard
from stetho.models.thresholds import Thresholds
from stetho.results import Event


class Organ(ABC):
    STEADY_FINDINGS: ClassVar[bool]
    """Whether a finding stays the same for as long as the chestpiece does."""
    LAG_FRAMES: ClassVar[int] = 0
    """How long its events wait for what follows them."""

    def __init__(self, card: ModelCard) -> None:
        self.card, self.frame_s = card, card.specs[0].hop_s
        self.thresholds = Thresholds.read(card.thresholds)
        self.restart(0.0)

    def restart(self, origin_s: float) -> None:
        """A new stretch of sound begins; `origin_s` is when its frame 0 starts."""
        self.origin_s = origin_s
        self.lose_track()

    def time_s(self, frame: float) -> float:
        return self.origin_s + frame * self.frame_s

    def event(self, segment: Segment) -> Event:
        start_s, end_s = round(self.time_s(segment.start), 3), round(self.time_s(segment.end), 3)
        return Event(segment.kind, start_s, end_s, segment.pitch_hz)

    @abstractmethod
    def segments(self, logits: Floats, first_frame: int, features: Floats) -> list[Segment]:
        """The segments that end in these frames."""

    def confirms(self, waiting: list[Segment]) -> bool:
        """Whether the segments heard so far bear out that this is the organ."""
        return True

    @abstractmethod
    def accept(self, segment: Segment) -> list[Event]:
        """Take a segment of confirmed sound, and return the events to show."""

    @abstractmethod
    def lose_track(self) -> None:
        """The sound broke off: nothing may be measured across this moment."""

    @abstractmethod
    def rate_per_min(self) -> float | None:
        """The recent rate."""

    @abstractmethod
    def measures(self) -> dict[str, float | None]:
        """The summary's fields that belong to this mode."""
