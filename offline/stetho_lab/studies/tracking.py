"""Every row's settings and scores, as MLflow runs in a local SQLite file."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stetho_lab.studies.tables import scores
from stetho_lab.studies.trial import Trial


def _flat(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in tree.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield re.sub(r"[^\w.-]", "_", prefix + name), str(value)


def log_runs(store: Path, trials: dict[str, list[Trial]], guesses: bool) -> None:
    """One experiment for each task. A row that is already there is not logged twice."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it must be set before the import
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param
    from mlflow.utils.time import get_current_time_millis
    from sqlalchemy import URL

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    client = MlflowClient(URL.create("sqlite", database=str(store.resolve())).render_as_string())
    for task, of_task in trials.items():
        known = client.get_experiment_by_name(task)
        experiment = (
            known.experiment_id if known else client.create_experiment(task, store.resolve().parent.as_uri())
        )
        done = {
            run.info.run_name for run in client.search_runs([experiment], "attributes.status = 'FINISHED'")
        }
        for trial in (trial for trial in of_task if trial.name not in done):
            run = client.create_run(experiment, run_name=trial.name).info.run_id
            metrics = [
                Metric(f"{group}." + re.sub(r"\W+", "_", name.lower()), value, get_current_time_millis(), 0)
                for group, values in scores(trial, guesses).items()
                for name, value in values.items()
            ]
            client.log_batch(
                run, metrics, [Param(*pair) for pair in _flat(trial.settings.model_dump(mode="json"))]
            )
            client.set_terminated(run)
