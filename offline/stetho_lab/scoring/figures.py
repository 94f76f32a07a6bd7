"""Figures with bootstrap intervals over patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stetho.arrays import Doubles
from stetho_lab.scoring.metrics import mean

_RESAMPLES = 500
Statistic = Callable[[Doubles], float]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    low: float | None
    high: float | None
    """`low` to `high` is the 95% interval."""
    count: int
    unit: str = ""

    def text(self) -> str:
        form = {"%": "{:.1%}", "": "{:.3f}", "ms": "{:.0f}"}.get(self.unit, "{:.2f}").format
        unit = "" if self.unit in ("", "%") else f" {self.unit}"
        return f"{form(self.value)}{unit}" + (
            "" if self.low is None else f" ({form(self.low)} to {form(self.high)})"
        )

    def without_interval(self) -> "Figure":
        return replace(self, low=None, high=None)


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
