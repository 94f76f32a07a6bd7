"""Readers for the public data sets, laid out as their publishers give them, and the split by patient."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from scipy.io.matlab import MatReadError

from stetho.errors import StethoError
from stetho_lab.datasets import circor, icbhi, kauh, noise, physionet, sprsound
from stetho_lab.datasets.record import Recording

FOLDS = 5
READERS = {
    "circor2022": circor.read,
    "physionet2016": physionet.read,
    "icbhi2017": icbhi.read,
    "sprsound": sprsound.read,
    "kauh": kauh.read,
    "noise": noise.read,
}


def read_corpus(root: Path, names: Iterable[str] = READERS) -> list[Recording]:
    recordings: list[Recording] = []
    for name in names:
        cure = f"`stetho-lab download {name}` gets it, and docs/data.md shows the layout"
        try:
            found = list(READERS[name](root / name))
        except OSError as error:
            raise StethoError(f"cannot read {error.filename or root / name}; {cure}") from None
        except (ValueError, LookupError, csv.Error, MatReadError) as error:
            raise StethoError(
                f"the labels in {root / name} are not as published ({error!r}); {cure}"
            ) from None
        if not found:
            raise StethoError(f"no recordings in {root / name}; {cure}")
        recordings += found
    return recordings


def assign_folds(recordings: list[Recording]) -> dict[Recording, int]:
    """Deal whole patients into folds, evenly within each data set, source and class."""
    patients = defaultdict(list)
    for recording in recordings:
        patients[recording.dataset, recording.patient].append(recording)

    def dealing_order(patient: tuple[str, str]) -> tuple[object, ...]:
        first, own = patients[patient][0], patients[patient]
        heard = sorted({name for one in own for name, present in one.findings.items() if present})
        stratum = (first.dataset, first.test_only, first.source, heard, first.facts.get("class", ""))
        return (*stratum, zlib.crc32(first.patient.encode()), patient)

    folds: dict[Recording, int] = {}
    for dataset in {dataset for dataset, _ in patients}:
        ordered = sorted((patient for patient in patients if patient[0] == dataset), key=dealing_order)
        folds |= {one: n % FOLDS for n, patient in enumerate(ordered) for one in patients[patient]}
    return folds
