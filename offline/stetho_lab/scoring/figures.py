"""Figures with bootstrap intervals over patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from stetho.arrays import Doubles

_RESAMPLES = 500
Statistic = Callable[[Doubles], float]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    low: float
    high: float
    """`low` to `high` is the 95% interval."""
    count: int
    unit: str = ""

    def text(self) -> str:
        form = {"%": "{:.1%}", "": "{:.3f}", "ms": "{:.0f}"}.get(self.unit, "{:.2f}").format
        unit = "" if self.unit in ("", "%") else f" {self.unit}"
        return f"{form(self.value)}{unit} ({form(self.low)} to {form(self.high)})"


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


def figure(name: str, rows: Sequence[tuple], statistic: Statistic = mean, unit: str = "") -> list[Figure]:
    """Each row is (patient, value, ...). The list is empty if the rows cannot give the figure."""
    values = np.array([row[1:] for row in rows], float)
    if not rows or np.isnan(value := statistic(values)):
        return []
    patients = np.unique([row[0] for row in rows], return_inverse=True)[1]
    rng, count = np.random.default_rng(0), patients.max() + 1
    draws = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
    resampled = [statistic(values.repeat(drawn[patients], axis=0)) for drawn in draws]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return [Figure(name, value, float(low), float(high), len(rows), unit)]
