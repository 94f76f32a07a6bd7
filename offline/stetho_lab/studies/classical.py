"""scikit-learn classifiers. Scaling, pruning, PCA and SMOTE are steps of the pipeline, refitted with it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline as SamplingPipeline
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from stetho.arrays import Doubles, Floats, Integers
from stetho.errors import StethoError
from stetho_lab.scoring.metrics import balanced_accuracy
from stetho_lab.scoring.splits import Fold, deal
from stetho_lab.studies.fitted import Fitted, Training, class_scores
from stetho_lab.studies.settings import Experiment, Search

Parameters = dict[str, Any]
_SMOTE_NEIGHBOURS = 5
_CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "knn": lambda seed: KNeighborsClassifier(algorithm="brute"),
    "svm": lambda seed: SVC(kernel="rbf"),
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
    "adaboost": lambda seed: AdaBoostClassifier(DecisionTreeClassifier(), random_state=seed),
}


class CorrelationPruner(SelectorMixin, BaseEstimator):
    """Drops each feature that follows an earlier, kept one too closely. The features must be standardised."""

    def __init__(self, limit: float = 0.9) -> None:
        self.limit = limit

    def fit(self, values: Floats, labels: Any = None) -> "CorrelationPruner":
        alike = np.abs(values.T @ values) / len(values) > self.limit
        self.kept_ = np.zeros(len(alike), bool)
        for n in range(len(alike)):
            self.kept_[n] = not alike[n, self.kept_].any()
        return self

    def _get_support_mask(self) -> Any:
        return self.kept_


def _smote(values: Floats, labels: Integers, seed: int) -> tuple[Floats, Integers]:
    """A class of one segment has no neighbour to move towards, and stays as it is."""
    counts = np.bincount(labels)
    if not (wanted := {label: counts.max() for label in np.flatnonzero(counts > 1)}):
        return values, labels
    neighbours = min(_SMOTE_NEIGHBOURS, counts[counts > 1].min() - 1)
    return SMOTE(sampling_strategy=wanted, k_neighbors=neighbours, random_state=seed).fit_resample(
        values, labels
    )


def _fit_once(settings: Experiment, chosen: Parameters, values: Floats, labels: Integers) -> Any:
    how = settings.classifier
    values, labels = values.reshape(-1, values.shape[-1]), labels.repeat(values.shape[1])
    if len(set(labels)) == 1:  # as when the only device with healthy patients is left out
        return DummyClassifier().fit(values, labels)
    steps: list[tuple[str, Any]] = [("scale", StandardScaler())]
    if how.prune_above:
        steps.append(("prune", CorrelationPruner(how.prune_above)))
    if how.pca_variance:
        steps.append(("pca", PCA(how.pca_variance, svd_solver="full")))
    if how.smote:
        steps.append(("smote", FunctionSampler(func=_smote, kw_args={"seed": settings.seed})))
    try:
        classifier = _CLASSIFIERS[how.kind](settings.seed).set_params(**how.parameters | chosen)
        if how.kind == "knn":
            classifier.n_neighbors = min(classifier.n_neighbors, len(values))
        fitted = SamplingPipeline([*steps, ("classify", classifier)]).fit(values, labels)
    except (ValueError, TypeError) as error:
        raise StethoError(f"cannot fit the {how.kind}: {' '.join(str(error).split())}") from None
    return Pipeline([step for step in fitted.steps if step[0] != "smote"])


def _validation_folds(settings: Experiment, part: Training) -> list[Fold]:
    search, order = settings.search, np.random.default_rng(settings.seed).permutation(len(part.labels))
    some = np.sort(order[: search.segments])
    groups = None if part.groups is None else part.groups[some]
    folds = deal(part.labels[some], groups, search.folds, settings.seed)
    return [
        Fold(some[train], some[test]) for train, test in folds[: 1 if search.one_validation_part else None]
    ]


def _validate(
    settings: Experiment, chosen: Parameters, part: Training, folds: list[Fold]
) -> tuple[Integers, Doubles]:
    """The labels and scores of all validation parts. Pooled, they hold even the rarest class."""
    scores = [
        class_scores(
            _fit_once(settings, chosen, part.values[train], part.labels[train]),
            part.values[test, 0],
            part.class_count,
        )
        for train, test in folds
    ]
    return np.concatenate([part.labels[fold.test] for fold in folds]), np.concatenate(scores)


def _optuna_search(search: Search, seed: int, merit: Callable[[Parameters], float]) -> None:
    import optuna

    def suggest(trial: optuna.Trial, name: str, values: list[Any]) -> Any:
        if len(values) == 2 and all(isinstance(value, float) and value > 0 for value in values):
            return trial.suggest_float(name, min(values), max(values), log=True)
        return trial.suggest_categorical(name, values)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(search.trials // 2, 1))
    optuna.create_study(direction="maximize", sampler=sampler).optimize(
        lambda trial: merit({name: suggest(trial, name, values) for name, values in search.space.items()}),
        search.trials,
    )


def fit(settings: Experiment, part: Training) -> Fitted:
    search, wanted = settings.search, settings.classifier.sensitivity if part.class_count == 2 else None
    folds = _validation_folds(settings, part) if search.method or wanted else []
    tried: list[tuple[float, Parameters, Doubles]] = []

    def merit(chosen: Parameters) -> float:
        labels, scores = _validate(settings, chosen, part, folds)
        value = balanced_accuracy(np.column_stack([labels, scores.argmax(axis=1)]))
        tried.append((value, chosen, scores[labels == 1, 1]))
        return value

    if folds and search.method == "optuna":
        _optuna_search(search, settings.seed, merit)
    elif folds:
        for candidate in ParameterGrid(search.space if search.method else {}):
            merit(candidate)
    _, chosen, of_positives = max(tried, key=lambda one: one[0], default=(0, {}, np.zeros(0)))
    threshold = (
        float(np.quantile(of_positives, 1 - wanted, method="lower")) if wanted and len(of_positives) else None
    )
    curves = {"validation balanced accuracy": [value for value, *_ in tried]} if len(tried) > 1 else {}
    return Fitted(_fit_once(settings, chosen, part.values, part.labels), curves, chosen, threshold)
