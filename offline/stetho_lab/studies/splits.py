"""The three ways to cut the segments into a training and a test part."""

import numpy as np

from stetho.arrays import Integers
from stetho_lab.scoring.splits import Fold, deal
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.settings import Experiment, Split


def _sources_left_out(cohort: Cohort, left_out: str) -> list[Fold]:
    datasets = np.array([case.recording.dataset.name for case in cohort.cases])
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
