"""What `study`, `train` and `evaluate` do with --labels."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from stetho.cli.group import say

if TYPE_CHECKING:
    from stetho_lab.datasets.record import Recording
    from stetho_lab.scoring.page import Page


def read_and_warn(data: Path, labels: Path) -> "tuple[list[Recording], list[str]]":
    from stetho_lab.own_labels.recordings import read

    recordings, warnings = read(data, labels)
    for warning in warnings:
        say(f"Warning: {warning}")
    return recordings, warnings


def train(
    mode: str, data: Path, labels: Path, start_from: str | None, out: Path, overrides: tuple[str, ...]
) -> None:
    """A study of one row, the streaming network, so that the model comes with its score by patient."""
    from stetho_lab.cache import default_folder
    from stetho_lab.config import parse_overrides
    from stetho_lab.studies.cohort import Library
    from stetho_lab.studies.config import resolve
    from stetho_lab.studies.results import run_into
    from stetho_lab.studies.streaming import ingredients

    recipe = parse_overrides(overrides)
    shared: dict[str, object] = {name: recipe.pop(name) for name in ("folds", "seed") if name in recipe}
    network = {
        "mode": mode,
        "start_from": start_from,
        "colour_jitter_db": recipe.pop("colour_jitter_db", None),
    }
    row = {
        "splits": ["patient"],
        "classifier": {"kind": "network"},
        "network": network | {"recipe": recipe},
    }
    study = resolve(
        {
            "version": 1,
            "title": f"A {mode} model of {labels.name}",
            "tasks": {mode: {}},
            "rows": {"streaming": row},
        },
        shared,
    )
    ingredients(study.tasks[mode]["streaming"])  # a wrong setting is refused before any sound is read
    recordings, warnings = read_and_warn(data, labels)
    click.echo(run_into(out, study, Library(data, recordings), default_folder(), warnings, say))
    say(f"Listen with it: stetho listen --mode {mode} --model {out / f'{mode}.onnx'}")


def evaluate(mode: str, data: Path, labels: Path, model: Path | None) -> "Page":
    from stetho_lab.own_labels.evaluation import evaluate_labels

    recordings, warnings = read_and_warn(data, labels)
    said = len(warnings)
    page = evaluate_labels(mode, recordings, model, warnings)
    for warning in warnings[said:]:
        say(f"Warning: {warning}")
    return page
