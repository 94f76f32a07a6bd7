"""What a finished study leaves in its folder: the page, the scores and predictions, the MLflow store and the models."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stetho.errors import StethoError
from stetho.files.storage import explained, replace_file
from stetho.models.model import Model
from stetho_lab.cache import key_of, remembered
from stetho_lab.scoring import errors
from stetho_lab.scoring.text import markdown_table
from stetho_lab.studies.answers import predictions_by_row
from stetho_lab.studies.cohort import Library
from stetho_lab.studies.config import Study
from stetho_lab.studies.report import study_page
from stetho_lab.studies.runner import Say, run_study
from stetho_lab.studies.saved import SavedPipeline
from stetho_lab.studies.tables import headline, scores
from stetho_lab.studies.tracking import log_runs
from stetho_lab.studies.trial import Trial
from stetho_lab.workers import in_parallel

FORMAT_VERSION = 2


def _claim(folder: Path, study: Study, library: Library) -> dict[str, object]:
    """A folder that holds anything is written again only by the very study that filled it."""
    rows = {
        task: {name: row.model_dump(mode="json") for name, row in rows.items()}
        for task, rows in study.tasks.items()
    }
    data = [
        library.cohort(row.data, row.seed).key for of_task in study.tasks.values() for row in of_task.values()
    ]
    settings = {"format": FORMAT_VERSION, "data": key_of(data), "tasks": rows}
    path = folder / "settings.json"
    with explained(path):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (path.is_file() and path.read_bytes() == _json(settings)):
            raise StethoError(
                f"{folder} holds files of something else, which are never overwritten; choose another --out"
            )
    return settings


def _json(content: object) -> bytes:
    return json.dumps(content, indent=1).encode() + b"\n"


def _final_model(trial: Trial, cache_folder: Path) -> bytes:
    """Fitted again on every patient."""

    def make() -> bytes:
        model, settings = trial.fit(np.arange(len(trial.table.owners))).model, trial.settings
        if trial.live:
            from stetho_lab.studies.streaming import finished

            return finished(model, settings, trial.cohort, trial.live)
        return SavedPipeline(
            settings.preprocess, settings.features, trial.cohort.classes, trial.score_text, model
        ).to_bytes()

    return remembered(
        cache_folder / "models" / key_of(trial.key, trial.score_text, trial.live and trial.live.thresholds),
        make,
    )


def _models_to_save(trials: dict[str, list[Trial]]) -> dict[str, Trial]:
    """Each task's best reference pipeline, and its best streaming network, which can also run live."""
    chosen = {}
    for task, of_task in trials.items():
        for streams, suffix in ((False, "skops"), (True, "onnx")):
            if alike := [trial for trial in of_task if trial.streams == streams]:
                chosen[f"{task}.{suffix}"] = max(alike, key=lambda trial: trial.score)
    return chosen


def _scores(trial: Trial, guesses: bool) -> dict[str, dict[str, float | None]]:
    found = scores(trial, guesses)
    return {
        split: {name: None if np.isnan(v) else v for name, v in one.items()} for split, one in found.items()
    }


def _main_tables(task: str, trials: list[Trial], guesses: bool) -> Iterator[str]:
    for trial in trials:
        if trial.live:
            rows = trial.live.comparison.table()[0]
            yield f"{task}, {trial.name}: verdicts on unseen patients, with unsure as wrong\n{markdown_table(rows)}"
    if guesses:
        yield f"{task}: the likeliest class, never unsure\n{markdown_table(headline(trials))}"


def run_into(
    folder: Path, study: Study, library: Library, cache_folder: Path, warnings: list[str], say: Say
) -> str:
    """Runs the study and fills `folder`. Returns the main tables as text."""
    settings = _claim(folder, study, library)
    trials, remarks = run_study(study, library, cache_folder, say)
    say("Fitting the best on every patient")
    chosen = _models_to_save(trials)
    models = in_parallel("Fitting", _final_model, [(trial, cache_folder) for trial in chosen.values()])
    saved = [
        f"{name} holds {trial.name}, fitted again on every patient: {trial.score_text}."
        for name, trial in chosen.items()
    ]
    found = {task: {t.name: _scores(t, study.guesses) for t in of_task} for task, of_task in trials.items()}
    page = study_page(study, [*warnings, *remarks, *saved], trials)
    if networks := [
        Model(graph, name).identity for name, graph in zip(chosen, models, strict=True) if chosen[name].live
    ]:
        page.about["Saved as"] = ", ".join(networks)
    page.add_data(library.root, library.tables)
    texts: dict[Path, str] = {}
    for task, of_task in trials.items():
        (best, answers), *others = predictions_by_row(of_task, library.root).items()
        predictions = errors.stamped(best, library.root, library.tables, answers)
        errors.add_worst_errors(page, predictions, Path(task), f"{task}: worst errors")
        texts |= errors.files_of(Path(task), predictions, dict(others))
    files = {
        "settings.json": _json(settings),
        "scores.json": _json({"format": FORMAT_VERSION, "tasks": found}),
        "study.html": page.html().encode(errors="replace"),
        **{path.name: text.encode(errors="replace") for path, text in texts.items()},
        **dict(zip(chosen, models, strict=True)),
    }
    _claim(folder, study, library)  # another run may have taken the folder meanwhile
    for name, content in files.items():
        with explained(folder / name):
            replace_file(folder / name, content)
    log_runs(folder / "mlflow.db", trials, study.guesses)
    say(f"Wrote {', '.join([*files, 'mlflow.db'])} in {folder}")
    return "\n\n".join(text for task in trials for text in _main_tables(task, trials[task], study.guesses))
