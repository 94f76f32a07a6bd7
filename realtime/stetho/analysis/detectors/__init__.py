"""A file for each way of finding something. `stetho.findings` says which finding has which."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from stetho.analysis.segments import RunFinder, Segment
from stetho.arrays import Doubles
from stetho.models.card import ModelCard
from stetho.results import Details, Event, Verdict

if TYPE_CHECKING:
    from stetho.analysis.placement import OpenPlacement


class Detector(ABC):
    """One finding at one placement. It may read the network's pooled outputs, its own marks, or the beats."""

    NEEDS_OUTPUT: ClassVar[bool] = False
    """If so, it runs only with a model that was trained for its finding."""

    def __init__(self, name: str, placement: "OpenPlacement") -> None:
        self.name, self.placement, self.organ = name, placement, placement.organ

    @classmethod
    def pooled(cls, name: str) -> Sequence[str]:
        """The outputs that it wants summed over a placement."""
        return ()

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        """What finds its marks in a stretch of sound."""
        return ()

    def accept(self, segment: Segment) -> list[Event]:
        """Take one of its marks, or one of the organ's sounds, and return the events to show now."""
        return []

    def released(self, verdict: Verdict) -> list[Event]:
        """Events that waited for this verdict."""
        return []

    @abstractmethod
    def probability(self) -> float: ...

    @abstractmethod
    def judge(self, standing: Verdict) -> Verdict: ...

    def contradicts(self, earlier: Doubles, recent: Doubles) -> bool:
        """Whether two parts of the placement, given as their sums, plainly cannot be of one site."""
        return False

    def progress(self) -> float:
        """While unsure: how near a verdict is, below 1."""
        return 0.0

    def details(self) -> Details:
        """Of a finding that is present."""
        return {}
