"""What `study`, `train` and `evaluate` do with --labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from stetho.cli.group import say
from stetho.errors import ChoiceError

if TYPE_CHECKING:
    from stetho_lab.datasets.record import Recording
    from stetho_lab.own_labels.comparison import Comparison
    from stetho_lab.scoring.page import Page


class Labels(NamedTuple):
    data: Path
    sources: Sequence[Path]
    renames: Sequence[str]

    @classmethod
    def given(cls, data: Path, sources: Sequence[Path], renames: Sequence[str]) -> "Labels | None":
        if renames and not sources:
            raise ChoiceError("--rename goes with --labels")
        return cls(data, sources, renames) if sources else None

    def read(self, to_learn: bool = True) -> "tuple[list[Recording], list[str]]":
        from stetho_lab.own_labels.recordings import read

        recordings, warnings = read(self.data, *self.sources, renames=self.renames, to_learn=to_learn)
        for warning in warnings:
            say(f"Warning: {warning}")
        return recordings, warnings


def train(mode: str, labels: Labels, start_from: str | None, out: Path, overrides: tuple[str, ...]) -> None:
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
            "title": f"A {mode} model of {labels.sources[0].name}",
            "tasks": {mode: {}},
            "rows": {"streaming": row},
        },
        shared,
    )
    ingredients(study.tasks[mode]["streaming"])  # a wrong setting is refused before any sound is read
    recordings, warnings = labels.read()
    library = Library(labels.data, recordings, labels.sources)
    click.echo(run_into(out, replace(study, guesses=False), library, default_folder(), warnings, say))
    say(f"Listen with it: stetho listen --mode {mode} --model {out / f'{mode}.onnx'}")


def evaluate(mode: str, labels: Labels, model: Path | None) -> "tuple[Page, Comparison]":
    from stetho_lab.own_labels.evaluation import evaluate_labels

    recordings, warnings = labels.read(to_learn=False)
    said = len(warnings)
    result = evaluate_labels(mode, recordings, model, warnings)
    for warning in warnings[said:]:
        say(f"Warning: {warning}")
    return result
