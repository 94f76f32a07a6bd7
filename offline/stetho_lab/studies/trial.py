"""One row of a study on its cohort: fitting a fold, and gathering the folds' answers."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.inspection import permutation_importance
from threadpoolctl import threadpool_limits

from stetho.arrays import Doubles, Floats, Integers
from stetho_lab.cache import key_of, remembered
from stetho_lab.own_labels.comparison import Comparison
from stetho_lab.scoring.metrics import balanced_accuracy
from stetho_lab.scoring.splits import Fold
from stetho_lab.studies import classical
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.features import Table
from stetho_lab.studies.fitted import Fitted, Training, class_scores
from stetho_lab.studies.settings import Row, Split

_IMPORTANCE_SEGMENTS = 500


@dataclass(frozen=True)
class Outcome:
    tested: list[int]
    scores: list[list[float]]
    curves: dict[str, list[float]]
    chosen: dict[str, Any]
    threshold: float | None
    importances: list[float]


class Answers(NamedTuple):
    cases: Integers
    labels: Integers
    scores: Doubles

    @property
    def pairs(self) -> Any:
        return np.column_stack([self.labels, self.scores.argmax(axis=1)])


class Live(NamedTuple):
    """How a streaming network does through the Analyzer, on the patients that each fold left out."""

    comparison: Comparison
    thresholds: dict[str, float]
    """For the model that is fitted on everybody."""
    remarks: list[str]


@dataclass
class Trial:
    name: str
    settings: Row
    cohort: Cohort
    table: Table
    """The streaming network hears whole recordings: its table has one empty segment for each."""
    random_sound: bool = False
    outcomes: dict[Split, list[Outcome]] = field(default_factory=dict)
    live: Live | None = None

    @property
    def streams(self) -> bool:
        return self.settings.classifier.kind == "network"

    @cached_property
    def key(self) -> str:
        settings = self.settings.experiment()
        network = settings.pop("network")
        if self.streams:
            from stetho_lab.studies.streaming import ingredients

            settings = {"seed": settings["seed"], "network": [network, ingredients(self.settings)]}
        return key_of(settings, self.cohort.key, self.random_sound)

    def fit(self, segments: Integers, by_patient: bool = True) -> Fitted:
        cases = self.table.owners[segments]
        groups = self.cohort.patients[cases] if by_patient else None
        part = Training(
            self.table.values[segments], self.cohort.labels[cases], groups, len(self.cohort.classes)
        )
        # Sums come out differently on another number of threads, and a run must repeat exactly anywhere.
        with threadpool_limits(1):
            if self.streams:
                from stetho_lab.studies import streaming

                return streaming.fit(self.settings, self.cohort, cases)
            if self.settings.classifier.kind == "cnn":
                from stetho_lab.studies import cnn

                return cnn.fit(self.settings, part)
            return classical.fit(self.settings, part)

    def fold_path(self, split: Split, fold: Fold, cache_folder: Path) -> Path:
        return cache_folder / "folds" / f"{key_of(self.key, split, *(part.tolist() for part in fold))}.json"

    def run_fold(self, split: Split, fold: Fold, path: Path) -> Outcome:
        stored = remembered(path, lambda: json.dumps(asdict(self._test(split, fold, path))).encode())
        return Outcome(**json.loads(stored))

    def _test(self, split: Split, fold: Fold, path: Path) -> Outcome:
        fitted = self.fit(fold.train, by_patient=split != "random")
        values, cases = self.table.values[fold.test, 0], self.table.owners[fold.test]
        importances: list[float] = []
        with threadpool_limits(1):
            if self.streams:
                from stetho_lab.studies import streaming

                scores = streaming.listen(fitted.model, self.cohort, cases)
                if split == "patient":  # it is heard again once the other folds have calibrated it
                    remembered(path.with_suffix(".onnx"), lambda: fitted.model)
            else:
                scores = class_scores(fitted.model, values, len(self.cohort.classes))
                if self.settings.classifier.importance and split == "patient" and values.ndim == 2:
                    importances = self._importances(fitted.model, values, self.cohort.labels[cases])
        return Outcome(
            fold.test.tolist(),
            scores.tolist(),
            fitted.curves,
            fitted.chosen,
            fitted.threshold,
            importances,
        )

    def _importances(self, model: Any, values: Floats, labels: Integers) -> list[float]:
        """The balanced accuracy lost on unseen patients when each feature is shuffled."""
        some = slice(None, None, 1 + len(values) // _IMPORTANCE_SEGMENTS)
        found = permutation_importance(
            model,
            values[some],
            labels[some],
            scoring=lambda fitted, x, y: balanced_accuracy(np.column_stack([y, fitted.predict(x)])),
            n_repeats=1,
            n_jobs=1,
            random_state=self.settings.seed,
        )
        return found.importances_mean.tolist()

    def by_segment(self, split: Split) -> Answers:
        cases = self.table.owners[np.concatenate([one.tested for one in self.outcomes[split]])]
        scores = np.concatenate([one.scores for one in self.outcomes[split]])
        return Answers(cases, self.cohort.labels[cases], scores)

    def by_recording(self, split: Split) -> Answers:
        """The mean score of each recording's tested segments."""
        segments = self.by_segment(split)
        cases, places, counts = np.unique(segments.cases, return_inverse=True, return_counts=True)
        sums = np.column_stack([np.bincount(places, column) for column in segments.scores.T])
        return Answers(cases, self.cohort.labels[cases], sums / counts[:, None])

    @property
    def score(self) -> float:
        """The result: the balanced accuracy over the recordings of unseen patients."""
        return balanced_accuracy(self.by_recording("patient").pairs)

    @property
    def score_text(self) -> str:
        return (
            self.live.comparison.score_text if self.live else f"balanced accuracy {self.score:.2f} by patient"
        )
