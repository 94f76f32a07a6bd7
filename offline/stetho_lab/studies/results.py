"""What a finished study leaves in its folder: the page, the scores, the MLflow store and the models."""

import json
from pathlib import Path

import numpy as np

from stetho.errors import StethoError
from stetho.files.storage import explained, replace_file
from stetho_lab.cache import key_of, remembered
from stetho_lab.scoring.text import markdown_table
from stetho_lab.studies.cohort import Library
from stetho_lab.studies.config import Study
from stetho_lab.studies.report import study_page
from stetho_lab.studies.runner import Say, run_study
from stetho_lab.studies.saved import SavedPipeline
from stetho_lab.studies.tables import answers_of, headline, measures
from stetho_lab.studies.tracking import log_runs
from stetho_lab.studies.trial import Trial
from stetho_lab.workers import in_parallel

FORMAT_VERSION = 1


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
        if trial.streams:
            from stetho_lab.studies.streaming import finished

            return finished(model, settings, trial.cohort, trial.score_text)
        return SavedPipeline(
            settings.preprocess, settings.features, trial.cohort.classes, trial.score_text, model
        ).to_bytes()

    return remembered(cache_folder / "models" / key_of(trial.key, trial.score_text), make)


def _models_to_save(trials: dict[str, list[Trial]]) -> dict[str, Trial]:
    """Each task's best reference pipeline, and its best streaming network, which can also run live."""
    chosen = {}
    for task, of_task in trials.items():
        for streams, suffix in ((False, "skops"), (True, "onnx")):
            if alike := [trial for trial in of_task if trial.streams == streams]:
                chosen[f"{task}.{suffix}"] = max(alike, key=lambda trial: trial.score)
    return chosen


def _scores(trial: Trial) -> dict[str, dict[str, float | None]]:
    found = {split: measures(trial, answers_of(trial, split)) for split in trial.outcomes}
    return {
        split: {name: None if np.isnan(v) else v for name, v in one.items()} for split, one in found.items()
    }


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
    scores = {task: {trial.name: _scores(trial) for trial in of_task} for task, of_task in trials.items()}
    files = {
        "settings.json": _json(settings),
        "scores.json": _json({"format": FORMAT_VERSION, "tasks": scores}),
        "study.html": study_page(study.title, [*warnings, *remarks, *saved], trials)
        .html()
        .encode(errors="replace"),
        **dict(zip(chosen, models, strict=True)),
    }
    _claim(folder, study, library)  # another run may have taken the folder meanwhile
    for name, content in files.items():
        with explained(folder / name):
            replace_file(folder / name, content)
    log_runs(folder / "mlflow.db", trials)
    say(f"Wrote {', '.join([*files, 'mlflow.db'])} in {folder}")
    return "\n\n".join(f"{task}\n{markdown_table(headline(of_task))}" for task, of_task in trials.items())
