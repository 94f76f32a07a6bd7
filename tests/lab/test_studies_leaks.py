"""Nothing of a test part reaches what is fitted."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from stetho.errors import StethoError
from stetho_lab.datasets.record import Recording
from stetho_lab.evaluation.robustness import SIMULATED
from stetho_lab.studies import classical, runner, splits
from stetho_lab.studies.cohort import Case, Cohort, Library
from stetho_lab.studies.config import load_study
from stetho_lab.studies.features import Table
from stetho_lab.studies.fitted import Training
from stetho_lab.studies.settings import Row
from stetho_lab.studies.splits import folds_of
from stetho_lab.studies.trial import Trial

EVERY_STEP = {
    "classifier": {"prune_above": 0.9, "pca_variance": 0.9, "smote": True, "sensitivity": 0.9},
    "search": {"method": "grid", "space": {"C": [0.1, 10.0]}, "trials": 3},
}


def made_up(settings, shape=(2, 8)):
    """40 patients of two recordings, some on two devices. Their features say only who they are."""
    rng = np.random.default_rng(0)
    cases = [
        Case(
            Recording(SIMULATED, Path(), str(n // 2), "abc"[n // 3 % 3]), ("normal", "ill")[n % 6 < 2], str(n)
        )
        for n in range(80)
    ]
    owners = np.arange(80).repeat(3)
    values = rng.normal(size=(40, 1, *shape[1:]))[owners // 2] + 0.1 * rng.normal(size=(240, *shape))
    return Trial(
        "made up", Row(**settings), Cohort(cases, ["normal", "ill"]), Table(values.astype("f4"), owners)
    )


def folds(trial, split="patient"):
    return folds_of(split, trial.cohort, trial.table.owners, trial.settings)


@pytest.mark.parametrize(
    ("split", "shares_patients"), [("patient", False), ("source", False), ("random", True)]
)
def test_only_the_leaky_split_has_a_patient_on_both_sides(split, shares_patients):
    trial = made_up({})
    patients, devices = trial.cohort.patients[trial.table.owners], trial.cohort.devices[trial.table.owners]
    assert sorted(np.concatenate([fold.test for fold in folds(trial, split)])) == list(range(240))
    for train, test in folds(trial, split):
        assert bool(set(patients[train]) & set(patients[test])) == shares_patients
        assert bool(set(devices[train]) & set(devices[test])) == (split != "source")


def test_knowing_the_patient_pays_only_under_the_leaky_split(tmp_path):
    trial = made_up({"classifier": {"kind": "knn", "parameters": {"n_neighbors": 1}}})
    runner.run_trials([trial], tmp_path, print)
    assert np.equal(*trial.by_segment("random").pairs.T).mean() > 0.99
    assert trial.score < 0.65


@pytest.mark.parametrize(
    ("settings", "shape"),
    [
        (EVERY_STEP, (2, 8)),
        (EVERY_STEP | {"search": EVERY_STEP["search"] | {"method": "optuna"}}, (2, 8)),
        ({"classifier": {"kind": "cnn"}, "cnn": {"epochs": 2, "channels": [4], "augment": True}}, (1, 8, 8)),
    ],
    ids=["grid", "optuna", "cnn"],
)
def test_wrecking_the_test_part_changes_nothing_that_was_fitted(settings, shape, tmp_path):
    if len(shape) == 3:
        pytest.importorskip("torch", reason="the CNN needs the train extra")
    trial = made_up(settings, shape)
    fold = folds(trial)[0]

    def outcome(wrecked, name):
        values, cases = trial.table.values.copy(), list(trial.cohort.cases)
        values[wrecked] = 50 - 7 * values[wrecked]
        for n in set(trial.table.owners[wrecked]):
            cases[n] = replace(cases[n], label="ill")
        changed = Trial(
            "", trial.settings, Cohort(cases, ["normal", "ill"]), Table(values, trial.table.owners)
        )
        found = changed.run_fold("patient", fold, tmp_path / name)
        return found.scores[0], found.threshold, found.chosen, found.curves

    untouched = outcome([], "untouched")
    assert outcome(fold.test[1:], "test") == untouched
    assert outcome(fold.train[:30], "train") != untouched


def test_the_search_fits_every_step_without_its_own_validation_patients(monkeypatch):
    trial, seen = made_up(EVERY_STEP), []
    for kind, method in [
        (StandardScaler, "fit"),
        (classical.CorrelationPruner, "fit"),
        (PCA, "fit_transform"),
        (SMOTE, "fit_resample"),
    ]:

        def spy(self, values, *more, real=getattr(kind, method)):  # noqa: B008
            seen.append(len(values))
            return real(self, values, *more)

        monkeypatch.setattr(kind, method, spy)
    train = folds(trial)[0].train
    cases = trial.table.owners[train]
    part = Training(trial.table.values[train], trial.cohort.labels[cases], trial.cohort.patients[cases], 2)
    inner = classical._validation_folds(trial.settings, part)
    trial.fit(train)
    assert not any(set(part.groups[one.train]) & set(part.groups[one.test]) for one in inner)
    sizes = [len(one.train) for one in inner] * 2 + [len(train)]
    assert seen == [2 * size for size in sizes for _ in range(4)]  # two copies, four steps


def test_the_dry_run_scores_at_chance_and_stops_a_study_whose_split_leaks(corpus, tmp_path, monkeypatch):
    row = load_study(
        "heart-classical",
        ["search.method=null", "preprocess.segment_s=1", "preprocess.segments_per_recording=6"],
    ).dry_run
    remark = runner.dry_run(row, Library(corpus), tmp_path, print)
    assert 0.3 < float(remark.split("accuracy ")[1][:4]) < 0.7
    monkeypatch.setattr(runner, "folds_of", lambda split, *rest: splits.folds_of("random", *rest))
    with pytest.raises(StethoError, match="leaks"):
        runner.dry_run(row, Library(corpus), tmp_path, print)
