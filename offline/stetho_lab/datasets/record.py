"""The one record that every data set's reader returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

HEART_STATES = ("S1", "systole", "S2", "diastole")


class Span(NamedTuple):
    """An annotated stretch: a heart state, or a breath labelled normal, crackles, wheeze or both."""

    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True, eq=False)
class Recording:
    dataset: str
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
    facts: dict[str, str] = field(default_factory=dict)


def breath_label(wheeze: bool, crackles: bool) -> str:
    return ("normal", "wheeze", "crackles", "both")[wheeze + 2 * crackles]


def lung_findings(spans: tuple[Span, ...]) -> dict[str, bool]:
    return {name: any(span.label in (name, "both") for span in spans) for name in ("wheeze", "crackles")}
