"""A study's YAML file and the command line's overrides, resolved into one experiment for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from stetho.errors import StethoError
from stetho_lab.config import Tree, checked, merged, parse_overrides, read_tree
from stetho_lab.studies import shipped_studies
from stetho_lab.studies.pictures import PICTURES
from stetho_lab.studies.settings import Row

Name = Annotated[str, Field(pattern=r"^\w[\w-]{0,59}$")]  # a task's name goes into file names


class _Layout(BaseModel):
    version: Literal[1]
    title: str
    notes: list[str] = []
    dry_run: str | None = None
    tasks: Annotated[dict[Name, Tree], Field(min_length=1)]
    rows: Annotated[dict[Name, Tree], Field(min_length=1)]
    quick: Tree = {}


@dataclass(frozen=True)
class Study:
    title: str
    notes: list[str]
    tasks: dict[str, dict[str, Row]]
    dry_run: Row | None
    """Is run on random sound before anything else."""
    guesses: bool = True
    """Whether its rows are also scored on their likeliest class, as the published pipelines are."""


def _read(name: str) -> Tree:
    path = shipped_studies().get(name, Path(name))
    if not path.is_file():
        raise StethoError(f"{name} is neither a YAML file nor one of {', '.join(shipped_studies())}")
    tree = read_tree(path)
    if (parent := tree.pop("extends", None)) is None:
        return tree
    if str(parent) not in shipped_studies():
        raise StethoError(f"{name} can only extend one of {', '.join(shipped_studies())}")
    return merged(_read(parent), tree)


def _checked(row: Row, name: str, others: Sequence[str]) -> Row:
    kind, rate_hz = row.classifier.kind, row.preprocess.rate_hz
    if "patient" not in row.splits:
        raise StethoError(f"{name}: splits must include patient, which gives the result")
    if kind != "network" and (kind == "cnn") != (row.features.kind in PICTURES):
        raise StethoError(
            f"{name}: the cnn takes pictures ({', '.join(PICTURES)}), and no other classifier does"
        )
    if rate_hz and row.features.band_hz and row.features.band_hz[1] > rate_hz / 2:
        raise StethoError(f"{name}: features.band_hz must end at or below half of preprocess.rate_hz")
    if row.features.coefficients > row.features.bands:
        raise StethoError(f"{name}: features.coefficients cannot exceed features.bands")
    if row.compare_with not in (None, *others):
        raise StethoError(f"{name}: compare_with names no row; the rows are {', '.join(others)}")
    return row


def resolve(tree: Tree, changes: Tree, quick: bool = False, only: Sequence[str] = ()) -> Study:
    """Later layers win: the file's shared settings, `quick`, the task's, the overrides, and a row's own."""

    def part(values: Tree, of_layout: bool) -> Tree:
        return {key: value for key, value in values.items() if (key in _Layout.model_fields) == of_layout}

    with checked("docs/studies.md"):
        tree = merged(tree, _Layout.model_validate(part(tree, True)).quick) if quick else tree
        layout = _Layout.model_validate(part(merged(tree, changes), True))
        if unknown := {*only, *filter(None, [layout.dry_run])} - {*layout.rows, *layout.tasks}:
            known = ", ".join([*layout.tasks, *layout.rows])
            raise StethoError(f"the study has no task or row {min(unknown)!r}; it has {known}")
        tasks = {}
        for task, of_task in layout.tasks.items():
            layers = [part(tree, False), of_task, part(changes, False)]
            shared = reduce(merged, layers)
            tasks[task] = {
                name: _checked(Row.model_validate(merged(shared, own)), name, list(layout.rows))
                for name, own in layout.rows.items()
            }

    def chosen(names: Tree) -> list[str]:
        return [name for name in names if name in only] or list(names)

    first_task = tasks[chosen(tasks)[0]]
    return Study(
        layout.title,
        layout.notes,
        {task: {name: tasks[task][name] for name in chosen(layout.rows)} for task in chosen(tasks)},
        first_task.get(layout.dry_run or ""),
    )


def load_study(
    name: str, overrides: Sequence[str] = (), quick: bool = False, only: Sequence[str] = ()
) -> Study:
    return resolve(_read(name), parse_overrides(overrides), quick, only)
