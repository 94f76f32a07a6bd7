"""The tables of a task's page. Each function returns rows, the first being the header."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stetho_lab.scoring import metrics
from stetho_lab.scoring.figures import figure
from stetho_lab.scoring.metrics import auroc
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.settings import Split
from stetho_lab.studies.trial import Answers, Trial

Rows = list[list[str]]
SPLIT_NAMES: dict[Split, str] = {
    "random": "Random segments (leaky)",
    "patient": "By patient",
    "source": "Source left out",
}
_NONE = "–"


def _text(value: float | None) -> str:
    return _NONE if value is None or np.isnan(value) else f"{value:.3f}"


def answers_of(trial: Trial, split: Split) -> Answers:
    """The leaky split is scored by segment, as published. The others give one answer for a recording."""
    return trial.by_segment(split) if split == "random" else trial.by_recording(split)


def measures(trial: Trial, answers: Answers) -> dict[str, float]:
    pairs = answers.pairs
    found = {
        "Accuracy": metrics.accuracy(pairs),
        "Balanced accuracy": metrics.balanced_accuracy(pairs),
        "Within devices": metrics.within_devices(pairs, trial.cohort.devices[answers.cases]),
        "Macro F1": metrics.macro_f1(pairs),
    }
    if len(trial.cohort.classes) == 2:
        found |= {
            "Sensitivity": metrics.recall(pairs, 1),
            "Specificity": metrics.recall(pairs, 0),
            "AUROC": auroc(np.column_stack([answers.labels, answers.scores[:, 1]])),
        }
    return found


def with_interval(trial: Trial) -> str:
    answers = trial.by_recording("patient")
    rows = list(zip(trial.cohort.patients[answers.cases], *answers.pairs.T, strict=True))
    return figure("", rows, metrics.balanced_accuracy)[0].text()


def headline(trials: Sequence[Trial]) -> Rows:
    def of(trial: Trial, split: Split, name: str) -> str:
        return _text(measures(trial, answers_of(trial, split))[name] if split in trial.outcomes else None)

    header = ["Row", "Published accuracy", "Leaky: accuracy", "By patient: accuracy", "By patient: balanced"]
    return [[*header, "Within devices", "Source left out: balanced"]] + [
        [
            trial.name,
            _text(trial.settings.published),
            of(trial, "random", "Accuracy"),
            of(trial, "patient", "Accuracy"),
            with_interval(trial),
            of(trial, "patient", "Within devices"),
            of(trial, "source", "Balanced accuracy"),
        ]
        for trial in trials
    ]


def recordings(cohort: Cohort) -> Rows:
    def count(device: str, label: str) -> str:
        patients = [case.patient for case in cohort.cases if (case.device, case.label) == (device, label)]
        return f"{len(patients)} ({len(set(patients))})" if patients else _NONE

    devices = map(str, np.unique(cohort.devices))
    return [["Device", *cohort.classes]] + [
        [d, *(count(d, label) for label in cohort.classes)] for d in devices
    ]


def details(trials: Sequence[Trial], split: Split, by_segment: bool) -> Rows:
    found = {
        trial.name: measures(trial, trial.by_segment(split) if by_segment else trial.by_recording(split))
        for trial in trials
        if split in trial.outcomes and not (by_segment and trial.streams)
    }
    return [["Row", *next(iter(found.values()), ())]] + [
        [name, *map(_text, one.values())] for name, one in found.items()
    ]


def by_device(trials: Sequence[Trial], split: Split) -> Rows:
    devices = sorted({case.device for trial in trials for case in trial.cohort.cases})
    rows = [["Row", *devices]]
    for trial in (trial for trial in trials if split in trial.outcomes):
        answers = trial.by_recording(split)
        parts = [answers.pairs[trial.cohort.devices[answers.cases] == device] for device in devices]
        marks = ["*" * (len(set(part[:, 0])) == 1) for part in parts]
        values = [metrics.balanced_accuracy(part) if len(part) else None for part in parts]
        rows.append([trial.name, *(_text(value) + mark for value, mark in zip(values, marks, strict=True))])
    return rows


def _difference(rows: np.ndarray) -> float:
    return metrics.balanced_accuracy(rows[:, [0, 1]]) - metrics.balanced_accuracy(rows[:, [0, 2]])


def comparisons(trials: Sequence[Trial]) -> Rows:
    """The same recordings are answered by both rows, so the interval is of the paired difference."""
    named = {trial.name: trial for trial in trials}
    rows = [
        [
            "Row",
            "Against",
            "Change in accuracy",
            "Change in balanced accuracy",
            "… with a source left out",
            "Flag",
        ]
    ]
    for trial in trials:
        other = named.get(trial.settings.compare_with or "")
        if not other or other.cohort.key != trial.cohort.key:
            continue
        ours, theirs = trial.by_recording("patient").pairs, other.by_recording("patient").pairs
        (change,) = figure(
            "", list(zip(trial.cohort.patients, *ours.T, theirs[:, 1], strict=True)), _difference
        )
        flag = ""
        if trial.settings.step_off and change.value > 0:
            flag = "likely shortcut" + ("" if (change.low or 0) > 0 else ", but within noise")
        accuracy = metrics.accuracy(ours) - metrics.accuracy(theirs)
        left_out = [
            metrics.balanced_accuracy(one.by_recording("source").pairs)
            for one in (trial, other)
            if "source" in one.outcomes
        ]
        elsewhere = f"{left_out[0] - left_out[1]:+.3f}" if len(left_out) == 2 else _NONE
        rows.append([trial.name, other.name, f"{accuracy:+.3f}", change.text(), elsewhere, flag])
    return rows


def tuned_thresholds(trials: Sequence[Trial]) -> Rows:
    rows = [["Row", "Sensitivity wanted", "Sensitivity", "Specificity", "Accuracy"]]
    for trial in trials:
        outcomes = trial.outcomes["patient"]
        if all(one.threshold is not None for one in outcomes):
            called = np.concatenate([np.array(one.scores)[:, 1] >= one.threshold for one in outcomes])
            pairs = np.column_stack([trial.by_segment("patient").labels, called]).astype(float)
            values = [metrics.recall(pairs, 1), metrics.recall(pairs, 0), metrics.accuracy(pairs)]
            rows.append([trial.name, *map(_text, [trial.settings.classifier.sensitivity, *values])])
    return rows


def scores(trial: Trial, guesses: bool) -> dict[str, dict[str, float]]:
    """Under each split, of the likeliest class; and for a streaming network, of its verdicts."""
    found: dict[str, dict[str, float]] = {
        split: measures(trial, answers_of(trial, split)) for split in trial.outcomes if guesses
    }
    if trial.live:
        tables = zip(
            ("verdicts", "shipped", "difference"), trial.live.comparison.figures.values(), strict=False
        )
        found |= {title: {one.name: one.value for one in figures} for title, figures in tables}
    return found


def choices(trials: Sequence[Trial]) -> Rows:
    def text(chosen: dict[str, object]) -> str:
        return ", ".join(
            f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in chosen.items()
        )

    counts = {
        t.name: Counter(text(one.chosen) for one in t.outcomes["patient"] if one.chosen) for t in trials
    }
    return [["Row", "Chosen (folds)"]] + [
        [name, "; ".join(f"{one} ({folds})" for one, folds in count.most_common())]
        for name, count in counts.items()
        if count
    ]
