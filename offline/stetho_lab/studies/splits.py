"""The three ways to cut the segments into a training and a test part."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold

from stetho.arrays import Integers
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.settings import Experiment, Split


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


def _sources_left_out(cohort: Cohort, left_out: str) -> list[Fold]:
    datasets = np.array([case.recording.dataset for case in cohort.cases])
    sources = datasets if left_out == "dataset" and len(set(datasets)) > 1 else cohort.devices
    folds = []
    for source in np.unique(sources):
        # Some patients were recorded on two devices, and must not be trained on either.
        heard = np.isin(cohort.patients, cohort.patients[sources == source])
        folds.append(Fold(np.flatnonzero(~heard), np.flatnonzero(sources == source)))
    return [fold for fold in folds if len(fold.train)]


def folds_of(split: Split, cohort: Cohort, owners: Integers, settings: Experiment) -> list[Fold]:
    """Indices of segments. The honest splits depend on the cohort alone, so all rows share them."""
    if split == "random":
        folds = deal(cohort.labels[owners], None, settings.folds, settings.seed)
        return folds[:1] if settings.one_random_fold else folds
    if split == "patient":
        strata = cohort.labels + len(cohort.classes) * np.unique(cohort.devices, return_inverse=True)[1]
        folds = deal(strata, cohort.patients, settings.folds, settings.seed)
    else:
        folds = _sources_left_out(cohort, settings.data.left_out)
    return [Fold(*(np.flatnonzero(np.isin(owners, cases)) for cases in fold)) for fold in folds]
