"""Every metric. Each takes rows, as `figures.figure` resamples them; unless it says otherwise, (true class, answer)."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import f1_score

from stetho.arrays import Doubles
from stetho.results import Verdict
from stetho_lab.datasets.record import Recording

RIGHT_ANSWERS: dict[str, tuple[Verdict, int]] = {
    "Present": ("present", 5),
    "Unknown": ("unsure", 3),
    "Absent": ("absent", 1),
}


def mean(rows: Doubles) -> float:
    return float(rows[:, 0].mean())


def median(rows: Doubles) -> float:
    return float(np.median(rows[:, 0]))


def ratio(rows: Doubles) -> float:
    """Rows are (earned, possible)."""
    return float(rows[:, 0].sum() / rows[:, 1].sum()) if rows[:, 1].any() else np.nan


def auroc(rows: Doubles) -> float:
    """Rows are (truth, score)."""
    truth = rows[:, 0] > 0
    found, others = truth.sum(), (~truth).sum()
    return (
        float((rankdata(rows[:, 1])[truth].sum() - found * (found + 1) / 2) / (found * others))
        if found * others
        else np.nan
    )


def calibration_error(rows: Doubles) -> float:
    """Rows are (truth, probability). The mean gap between the two, over ten bins of probability."""
    bins = np.minimum(rows[:, 1] * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, rows[:, 0] - rows[:, 1])).sum() / len(rows))


def accuracy(rows: Doubles) -> float:
    return float(np.mean(rows[:, 0] == rows[:, 1]))


def recall(rows: Doubles, label: int) -> float:
    of_class = rows[rows[:, 0] == label]
    return accuracy(of_class) if len(of_class) else np.nan


def balanced_accuracy(rows: Doubles) -> float:
    """The mean recall of the classes that occur."""
    truth = rows[:, 0].astype(int)
    counts, right = np.bincount(truth), np.bincount(truth, rows[:, 0] == rows[:, 1])
    return float(np.mean(right[counts > 0] / counts[counts > 0]))


def macro_f1(rows: Doubles) -> float:
    return float(
        f1_score(rows[:, 0], rows[:, 1], labels=np.unique(rows[:, 0]), average="macro", zero_division=0)
    )


def within_devices(rows: Doubles, devices: Any) -> float:
    """The mean balanced accuracy of the devices with several classes. Knowing the device earns nothing."""
    parts = [rows[devices == device] for device in np.unique(devices)]
    values = [balanced_accuracy(part) for part in parts if len(set(part[:, 0])) > 1]
    return float(np.mean(values)) if values else np.nan


def highest_by_chance(labels: Any, patients: Any) -> float:
    """A balanced accuracy that guessing passes less than once in 1,000 times, if it guesses by patient."""
    classes = np.unique(labels)
    shares = [
        np.unique(patients[labels == label], return_counts=True)[1] / np.sum(labels == label)
        for label in classes
    ]
    deviation = np.sqrt(sum(0.25 * np.sum(share**2) for share in shares)) / len(classes)
    return float(1 / len(classes) + 3.1 * deviation)


def visit_verdicts(
    verdicts: Iterable[tuple[Recording, Verdict]], rule: Callable[[list[Verdict]], Verdict]
) -> list[tuple[str, str, Verdict]]:
    """(patient, CirCor's class, our verdict over their sites) for each visit."""
    visits = defaultdict(list)
    for recording, verdict in verdicts:
        visits[recording.patient, recording.category, recording.visit].append(verdict)
    return [(patient, truth, rule(each)) for (patient, truth, _), each in visits.items()]


def earnings(visits: Iterable[tuple[str, str, Verdict]]) -> list[tuple[str, int, int]]:
    answers = ((patient, verdict, *RIGHT_ANSWERS[truth]) for patient, truth, verdict in visits)
    return [(patient, weight * (verdict == right), weight) for patient, verdict, right, weight in answers]


def _rates(rows: Doubles, exactly: bool) -> tuple[float, float]:
    """Sensitivity and specificity. The evidence is above zero where the finding is called."""
    truth, called = rows[:, :2] > 0, rows[:, 2:] > 0
    abnormal = truth.any(axis=1)
    if abnormal.all() or not abnormal.any():
        return np.nan, np.nan
    right = np.asarray((truth == called).all(axis=1) if exactly else called.any(axis=1))
    return float(right[abnormal].mean()), float(1 - called[~abnormal].any(axis=1).mean())


def four_classes(rows: Doubles) -> float:
    return sum(_rates(rows, exactly=True)) / 2


def two_classes(rows: Doubles) -> float:
    return sum(_rates(rows, exactly=False)) / 2


def sprsound_score(rows: Doubles) -> float:
    """The mean of the arithmetic and harmonic means of sensitivity and specificity."""
    found, cleared = _rates(rows, exactly=False)
    return ((found + cleared) / 2 + 2 * found * cleared / max(found + cleared, 1e-9)) / 2
