"""What a data set declares of itself, and the one record that its reader returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

HEART_STATES = ("S1", "systole", "S2", "diastole")

Role = Literal["findings", "test", "noise", "coughs", "rhythms", "own"]
"""What it serves for. Only `findings` teaches the findings of its organ, and `test` is never trained on."""


class Publisher(NamedTuple):
    credit: str
    page: str
    terms: str
    addresses: tuple[str, ...] = ()
    """Empty if the files can only be fetched in a browser."""
    checksums: str | None = None
    """The address of a list of SHA-256 sums, of the files inside the download."""
    known_sums: tuple[tuple[str, str], ...] = ()
    """The name and SHA-256 sum of each download."""
    first_hand: bool = False
    """Whether the terms were read in the publisher's own words, and not in another's report of them."""


@dataclass(frozen=True)
class DataSet:
    name: str
    organ: str | None
    """The mode that listens to it; None if it is not the sound of a body."""
    role: Role
    publisher: Publisher
    read: "Callable[[Path], Iterator[Recording]] | None" = None
    """Given its folder. A user's own recordings are read from their table instead."""
    device: str = ""
    """If it has only one."""
    of_children: bool = False
    whole_cycles: bool = False
    """Whether a lung span is a whole breath, and not just the time of a sound."""
    calibrates: bool = False
    """Whether its labels are sure enough, for each recording, to set thresholds by."""
    inside: str = ""
    """A folder between the corpus's own and this set's."""
    unwanted: Callable[[Path], Iterable[Path]] | None = None
    """Given its folder: the files that come in its archive under other terms, and are not kept."""

    def folder(self, corpus: Path) -> Path:
        return corpus / self.inside / self.name


class Span(NamedTuple):
    """An annotated stretch: a heart state, or a breath labelled normal, crackles, wheeze or both."""

    start_s: float
    end_s: float
    label: str


class Murmur(NamedTuple):
    phase: str
    timing: str = ""
    """Of a systolic one, in the words of a finding's details."""
    loud: bool | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    dataset: DataSet
    path: Path
    patient: str
    """Everything from one person shares this, and so stays on one side of any split."""
    source: str = ""
    """The device or hospital, where a data set has several."""
    test_only: bool = False
    findings: dict[str, bool] = field(default_factory=dict)
    """What can be heard in this recording. A finding that is left out is not known."""
    unjudgeable: bool = False
    spans: tuple[Span, ...] = ()
    spans_doubtful: bool = False
    category: str = ""
    """The publisher's class for the patient, such as a diagnosis."""
    visit: str = ""
    """Shared by the sites of one sitting, where the category is given for them all."""
    murmur: Murmur | None = None
    breaths_per_min: float | None = None
    groups: dict[str, str] = field(default_factory=dict)
    """What a score may be broken down by, such as age or site. Training never reads it."""

    @property
    def patient_key(self) -> str:
        return f"{self.dataset.name}/{self.patient}"


def mendeley(credit: str, code: str, version: int) -> Publisher:
    home = "https://data.mendeley.com"
    archive = f"{home}/public-api/zip/{code}/download/{version}"
    return Publisher(credit, f"{home}/datasets/{code}/{version}", "CC BY 4.0", (archive,))


def breath_label(wheeze: bool, crackles: bool) -> str:
    return ("normal", "wheeze", "crackles", "both")[wheeze + 2 * crackles]


def lung_findings(spans: tuple[Span, ...]) -> dict[str, bool]:
    return {name: any(span.label in (name, "both") for span in spans) for name in ("wheeze", "crackles")}
