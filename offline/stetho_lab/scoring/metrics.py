"""Scores of answers. Rows are (true class, answer), as `evaluation.scores.figure` resamples them."""

from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from stetho.arrays import Doubles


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
