"""A model's verdicts on users' labels, beside the shipped model's on the same recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from stetho.analysis.analyzer import Analyzer
from stetho.findings import kind_of
from stetho.models.model import load_model, shipped_path
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.words import key, our_finding
from stetho_lab.scoring import plots
from stetho_lab.scoring.figures import Figure, Statistic, figure
from stetho_lab.scoring.listening import Analysis, called, hear_all, scored, verdict_figures, whole
from stetho_lab.scoring.metrics import auroc, calibration_error, mean
from stetho_lab.scoring.page import Marks, Page
from stetho_lab.scoring.runs import cached_model

_LOWER_IS_BETTER = ("false alarms", "called absent", "unsure", "calibration error")
Measures = dict[str, tuple[Sequence[tuple], Statistic, str]]
"""The rows, statistic and unit of each figure."""


def names_in(model_path: Path, labels: Sequence[str]) -> dict[str, str]:
    """The model's name for each of those labels that it reports."""
    model = cached_model(model_path)
    reported = {
        key(our_finding(name) or name): name
        for name in Analyzer(model.card.mode, model=model).summary().findings
    }
    return {
        label: reported[same] for label in labels if (same := key(our_finding(label) or label)) in reported
    }


def hear_as_labelled(
    recordings: Sequence[Recording], path_for: Callable[[Recording], Path], names: dict[str, str]
) -> list[Analysis]:
    """Each second's probabilities are kept, and the model's findings go under the labels' names."""

    def renamed(found: dict) -> dict:
        return {label: found[name] for label, name in names.items()}

    labels = {name: label for label, name in names.items()}
    return [
        replace(
            h,
            summary=replace(
                h.summary,
                findings=renamed(h.summary.findings),
                events=[
                    event._replace(type=labels.get(event.type, event.type)) for event in h.summary.events
                ],
            ),
            probabilities=list(map(renamed, h.probabilities)),
        )
        for h in hear_all(recordings, path_for, whole, block_s=1)
    ]


def _measures(label: str, analyses: Sequence[Analysis], mode: str) -> Measures:
    known = [h for h in analyses if label in h.recording.findings]
    marked = [
        (
            h.patient,
            any(e.type == label and e.start_s < end_s and start_s < e.end_s for e in h.summary.events),
        )
        for h in known
        for start_s, end_s, name in h.recording.spans
        if name == label and kind_of(label, mode).mark
    ]
    measures: Measures = {
        "AUROC": (scored(known, label), auroc, ""),
        "sensitivity": (called(known, label, True, "present"), mean, ""),
        "specificity": (called(known, label, False, "absent"), mean, ""),
        "false alarms": (called(known, label, False, "present"), mean, ""),
        "present but called absent": (called(known, label, True, "absent"), mean, ""),
        "unsure": ([(h.patient, h.verdict(label) == "unsure") for h in known], mean, "%"),
        "calibration error": (scored(known, label), calibration_error, ""),
        "marked events that the model also marks": (marked, mean, "%"),
    }
    return {f"{label}: {name}": measure for name, measure in measures.items()}


def _figures(measures: Measures) -> list[Figure]:
    return [one for name, measure in measures.items() for one in figure(name, *measure)]


def _difference(name: str, ours: Measures, theirs: Measures) -> list[Figure]:
    """Both models heard the same recordings, so each draw of patients scores both."""
    rows, statistic, unit = ours[name]
    paired = [(*one, *other[1:]) for one, other in zip(rows, theirs[name][0], strict=True)]
    width = len(rows[0]) - 1 if rows else 0
    return figure(name, paired, lambda both: statistic(both[:, :width]) - statistic(both[:, width:]), unit)


@dataclass(frozen=True)
class Comparison:
    mode: str
    labels: list[str]
    """Those that the model reports."""
    own: list[Analysis]
    shipped: list[Analysis]
    """Empty if the shipped model is the one that is scored, or reports none of the labels."""

    @classmethod
    def with_shipped(cls, mode: str, labels: list[str], own: list[Analysis]) -> "Comparison":
        names = names_in(path := shipped_path(mode), labels)
        return cls(
            mode, labels, own, hear_as_labelled([h.recording for h in own if names], lambda _: path, names)
        )

    @property
    def shipped_name(self) -> str:
        return f"the shipped {load_model(self.mode).identity}"

    def _measured(self, analyses: Sequence[Analysis]) -> Measures:
        labels = (label for label in self.labels if analyses and label in analyses[0].summary.findings)
        return {name: one for label in labels for name, one in _measures(label, analyses, self.mode).items()}

    @cached_property
    def figures(self) -> dict[str, list[Figure]]:
        """By the title of their table. The model's own come first."""
        ours, theirs = self._measured(self.own), self._measured(self.shipped)
        tables = {
            "All recordings": _figures(ours),
            "The shipped model": _figures(theirs),
            "Difference from the shipped model": [
                one for name in theirs for one in _difference(name, ours, theirs)
            ],
        }
        return {title: figures for title, figures in tables.items() if figures}

    @property
    def score_text(self) -> str:
        shares = [
            f.value for f in self.figures["All recordings"] if f.name.endswith(("sensitivity", "specificity"))
        ]
        return f"balanced accuracy {sum(shares) / len(shares):.2f} by patient, with unsure as wrong"

    def table(self) -> tuple[list[list[str]], Marks]:
        """With its header. Of the two models, one is marked only if the interval of their difference leaves out 0."""
        own, *beside = self.figures.values()
        others = [{one.name: one for one in figures} for figures in beside]
        rows = [["Figure", "This model", *(("Shipped model", "Difference") if others else ()), "Count"]]
        marks: dict = {}
        for row, one in enumerate(own):
            texts = (other[one.name].text() if one.name in other else "–" for other in others)
            rows.append([one.name, one.text(), *texts, str(one.count)])
            if others and (change := others[1].get(one.name)) and (change.low or 0) * (change.high or 0) > 0:
                marks[row, 1 if (change.value > 0) != one.name.endswith(_LOWER_IS_BETTER) else 2] = "best"
        return rows, marks

    def add_to(self, page: Page, prefix: str = "") -> None:
        (header, *rows), marks = self.table()
        note = f"{len(self.own)} recordings of {len({h.patient for h in self.own})} patients, played to the analyzer."
        if self.shipped:
            note += (
                f" Beside it is {self.shipped_name} on the same ones."
                " The better is marked where the interval of the difference leaves out 0."
            )
        page.add_table(f"{prefix}All recordings", header, rows, note, marks)
        page.figures |= {prefix + title: figures for title, figures in self.figures.items()}
        for label in self.labels:
            beside = self.shipped and label in self.shipped[0].summary.findings
            plots.add_curves(
                page, {"This model": self.own} | ({"Shipped": self.shipped} if beside else {}), label
            )
            plots.add_probabilities(page, self.own, label)
            plots.add_verdicts(page, self.own, label)
            plots.add_seconds_heard(page, "This model", self.own, label)
        devices: dict[str, list[Analysis]] = {}
        for analysis in self.own:
            devices.setdefault(analysis.recording.source or "Not given", []).append(analysis)
        by_device = [
            one
            for device in (sorted(devices) if len(devices) > 1 else ())
            for label in self.labels
            for one in figure(f"{device}, {label}: AUROC", scored(devices[device], label), auroc)
            + verdict_figures(f"{device}, {label}", devices[device], label)
        ]
        compared = [f", {label}: {name}" for label in self.labels for name in ("sensitivity", "specificity")]
        page.add_figures(f"{prefix}By device", by_device, compared)
