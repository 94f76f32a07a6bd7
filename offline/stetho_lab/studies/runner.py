"""Runs a study: the dry run, then every fold of every row as one grid."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from stetho.errors import StethoError
from stetho.findings import MODES
from stetho_lab.scoring.metrics import highest_by_chance
from stetho_lab.studies.cohort import Library
from stetho_lab.studies.config import Study
from stetho_lab.studies.features import Extraction, Table, tables_of
from stetho_lab.studies.settings import Row
from stetho_lab.studies.splits import folds_of
from stetho_lab.studies.trial import Trial
from stetho_lab.workers import in_parallel

Say = Callable[[str], None]


def can_run(row: Row) -> bool:
    return row.classifier.kind not in ("cnn", "network") or find_spec("torch") is not None


def prepare(
    rows: dict[str, Row], library: Library, cache_folder: Path, random_sound: bool = False
) -> list[Trial]:
    cohorts = {name: library.cohort(row.data, row.seed) for name, row in rows.items()}
    extractions = {
        name: Extraction(row.preprocess, row.features, row.seed, random_sound)
        for name, row in rows.items()
        if row.classifier.kind != "network"
    }
    sharing = defaultdict(list)
    for name in extractions:
        sharing[cohorts[name].key].append(name)
    tables: dict[str, Table] = {}
    for names in sharing.values():
        found = tables_of(cohorts[names[0]], [extractions[name] for name in names], cache_folder)
        tables |= {name: found[extractions[name]] for name in names}

    for name in rows.keys() - tables.keys():
        from stetho_lab.studies.streaming import sounds_of

        count = len(sounds_of(rows[name], cohorts[name]))  # decoded once, before the workers all want them
        tables[name] = Table(np.zeros((count, 1, 0), np.float32), np.arange(count))
    return [Trial(name, row, cohorts[name], tables[name], random_sound) for name, row in rows.items()]


def run_trials(trials: Sequence[Trial], cache_folder: Path, say: Say) -> None:
    tasks = [
        (trial, split, fold, trial.fold_path(split, fold, cache_folder))
        for trial in trials
        for split in dict.fromkeys(trial.settings.splits)
        for fold in folds_of(split, trial.cohort, trial.table.owners, trial.settings)
    ]
    say(f"{len(tasks)} fits, {sum(path.exists() for *_, path in tasks)} of them already done")
    for (trial, split, *_), outcome in zip(tasks, in_parallel("Fitting", Trial.run_fold, tasks), strict=True):
        trial.outcomes.setdefault(split, []).append(outcome)
    for trial in (trial for trial in trials if trial.streams):
        from stetho_lab.studies.streaming import play_live

        own = (task for task in tasks if task[0] is trial and task[1] == "patient")
        folds = {path.with_suffix(".onnx"): fold.test for *_, fold, path in own}
        trial.live = play_live(trial.settings, trial.cohort, folds)


def dry_run(row: Row, library: Library, cache_folder: Path, say: Say) -> str:
    """The same patients and labels, with noise for sound. Anything above chance is a leak."""
    rows = {"dry run": row.model_copy(update={"splits": ["patient"]})}
    (trial,) = prepare(rows, library, cache_folder, random_sound=True)
    run_trials([trial], cache_folder, say)
    limit = highest_by_chance(trial.cohort.labels, trial.cohort.patients)
    result = (
        f"Dry run on random sound: {trial.score_text}, where chance is {1 / len(trial.cohort.classes):.2f}"
    )
    if trial.score > limit:
        raise StethoError(f"{result}, so something leaks between training and test; no score can be trusted")
    return f"{result}. The study would have stopped above {min(limit, 1):.2f}."


def run_study(
    study: Study, library: Library, cache_folder: Path, say: Say
) -> tuple[dict[str, list[Trial]], list[str]]:
    """Each task's finished trials, and remarks for the page."""
    # A user's labels are one task, and the published figures say nothing about them.
    tasks = study.tasks
    if library.own:
        task, rows = next(iter(tasks.items()))
        tasks = {task if task in MODES else "labels": rows}
    remarks = [] if library.own else list(study.notes)
    if lacking := dict.fromkeys(name for rows in tasks.values() for name in rows if not can_run(rows[name])):
        remarks.append(f"Not run, for lack of torch: {', '.join(lacking)}. Install stetho[train] for them.")
        if len(lacking) == len(next(iter(tasks.values()))):
            raise StethoError(remarks[-1])
        say(remarks[-1])
    if study.dry_run and study.dry_run.classifier.kind != "network" and can_run(study.dry_run):
        say("Dry run")
        remarks.append(dry_run(study.dry_run, library, cache_folder, say))
        say(remarks[-1])
    trials = {}
    for task, rows in tasks.items():
        say(f"Features of {task}")
        changes = {"published": None} if library.own else {}
        runnable = {name: row.model_copy(update=changes) for name, row in rows.items() if can_run(row)}
        trials[task] = prepare(runnable, library, cache_folder)
    run_trials([trial for of_task in trials.values() for trial in of_task], cache_folder, say)
    for remark in (one for each in trials.values() for t in each if t.live for one in t.live.remarks):
        remarks.append(remark)
        say(remark)
    return trials, remarks
