"""Splits that keep each patient on one side."""

import warnings
import zlib
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold

from stetho.arrays import Integers
from stetho_lab.datasets.record import Recording

FOLDS = 5


class Fold(NamedTuple):
    train: Integers
    test: Integers


def deal(strata: Any, groups: Any, count: int, seed: int) -> list[Fold]:
    """Up to `count` folds that keep each group whole. With no groups, the items are dealt at random."""
    count = min(count, len(strata) if groups is None else len(set(groups)))
    if count < 2:
        return []
    can_stratify = np.unique(strata, return_counts=True)[1].max() >= count
    kind = KFold if groups is None else StratifiedGroupKFold if can_stratify else GroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # a rare class misses some folds
        folds = [
            Fold(*parts)
            for parts in kind(count, shuffle=True, random_state=seed).split(strata, strata, groups)
        ]
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def assign_folds(recordings: list[Recording]) -> dict[Recording, int]:
    """Deal whole patients into folds, evenly within each data set, source and class."""
    patients = defaultdict(list)
    for recording in recordings:
        patients[recording.dataset.name, recording.patient].append(recording)

    def dealing_order(patient: tuple[str, str]) -> tuple[object, ...]:
        first, own = patients[patient][0], patients[patient]
        heard = sorted({name for one in own for name, present in one.findings.items() if present})
        stratum = (first.dataset.name, first.test_only, first.source, heard, first.category)
        return (*stratum, zlib.crc32(first.patient.encode()), patient)

    folds: dict[Recording, int] = {}
    for dataset in {dataset for dataset, _ in patients}:
        ordered = sorted((patient for patient in patients if patient[0] == dataset), key=dealing_order)
        folds |= {one: n % FOLDS for n, patient in enumerate(ordered) for one in patients[patient]}
    return folds
