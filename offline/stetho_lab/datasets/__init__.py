"""The public data sets, laid out as their publishers give them. Each has a file here, and a line in the table."""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path

from stetho.errors import InvalidValueError, StethoError
from stetho_lab.datasets import (
    circor,
    donateacry,
    icbhi,
    kauh,
    noise,
    physionet,
    respiratory_tr,
    rrujo,
    sprsound,
    vitaldb,
    yaseen,
)
from stetho_lab.datasets.record import DataSet, Recording

DATASETS = [
    circor.DATASET,
    physionet.DATASET,
    icbhi.DATASET,
    sprsound.DATASET,
    kauh.DATASET,
    noise.DATASET,
    rrujo.DATASET,
    respiratory_tr.DATASET,
    donateacry.DATASET,
    vitaldb.DATASET,
    yaseen.DATASET,
]


def named(name: str) -> DataSet:
    for dataset in DATASETS:
        if dataset.name == name:
            return dataset
    raise InvalidValueError(
        f"there is no data set {name!r}; choose from {', '.join(one.name for one in DATASETS)}"
    )


def _cure(dataset: DataSet) -> str:
    return f"`stetho-lab download {dataset.name}` gets it, and docs/data.md shows the layout"


def read_dataset(dataset: DataSet, folder: Path) -> list[Recording]:
    try:
        recordings = list(dataset.read(folder) if dataset.read else ())
    except OSError as error:
        raise StethoError(f"cannot read {error.filename or folder}; {_cure(dataset)}") from None
    except (ValueError, LookupError, csv.Error) as error:
        raise StethoError(
            f"the labels in {folder} are not as published ({error!r}); {_cure(dataset)}"
        ) from None
    if not recordings:
        raise StethoError(f"no recordings in {folder}; {_cure(dataset)}")
    return recordings


def read_corpus(root: Path, datasets: Iterable[DataSet]) -> list[Recording]:
    return [one for dataset in datasets for one in read_dataset(dataset, dataset.folder(root))]


def read_for_mode(root: Path, mode: str, say: Callable[[str], None]) -> list[Recording]:
    """Every data set that is there. Only those that calibrate the mode must be."""
    there = [one for one in DATASETS if one.folder(root).exists() or (one.calibrates and one.organ == mode)]
    corpus = read_corpus(root, there)
    if missing := [one.name for one in DATASETS if one not in there]:
        say(f"Going on without {', '.join(missing)}, which {root} lacks. The published figures use them.")
    return corpus
