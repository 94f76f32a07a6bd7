"""A file for each way of finding something. `stetho.findings` says which finding has which."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stetho.advice import Advice
from stetho.analysis.pools import sigmoid
from stetho.analysis.segments import RunFinder, Segment
from stetho.analysis.verdicts import Evidence
from stetho.arrays import Doubles
from stetho.models.card import ModelCard
from stetho.results import Details, Event, Summary, Verdict

if TYPE_CHECKING:
    from stetho.analysis.placement import OpenPlacement, Tick


class Detector(ABC):
    """One finding at one placement. It may read the network's pooled outputs, its own marks, or the beats."""

    def __init__(self, name: str, placement: "OpenPlacement") -> None:
        self.name, self.placement, self.organ = name, placement, placement.organ

    @classmethod
    def suits(cls, name: str, card: ModelCard) -> bool:
        """Whether it can run with this model."""
        return True

    @classmethod
    def over_sites(cls, name: str, summaries: Sequence[Summary]) -> Verdict | None:
        """For a finding of the patient and not of a site: its one verdict from all of their recordings."""
        return None

    @classmethod
    def pooled(cls, name: str, card: ModelCard) -> Sequence[str]:
        """The outputs that it wants summed over a placement."""
        return ()

    @classmethod
    def finders(cls, name: str, card: ModelCard) -> Sequence[RunFinder]:
        """What finds its marks in a stretch of sound."""
        return ()

    def add(self, tick: "Tick") -> None:  # noqa: B027
        """The placement has grown by this."""

    def accept(self, segment: Segment) -> list[Event]:
        """Take one of its marks, or one of the organ's sounds, and return the events to show now."""
        return []

    def released(self) -> list[Event]:
        """While present: the events that waited for that."""
        return []

    @abstractmethod
    def evidence(self) -> Evidence: ...

    def probability(self) -> float:
        return sigmoid(self.evidence().whole)

    @abstractmethod
    def judge(self, standing: Verdict) -> Verdict: ...

    def contradicts(self, earlier: Doubles, recent: Doubles) -> bool:
        """Whether two parts of the placement, given as their sums, plainly cannot be of one site."""
        return False

    def progress(self) -> float:
        """While unsure: how near a verdict is, below 1."""
        return 0.0

    def obstacle(self) -> Advice | None:
        """While unsure: what stands in its way, if it knows."""
        return None

    def details(self) -> Details:
        """Of a finding that is present."""
        return {}
