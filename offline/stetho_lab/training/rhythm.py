"""Learns an irregular rhythm from ECG beat times, made as imperfect as those that a stethoscope finds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from stetho.analysis.irregularity import joined, statistics
from stetho.arrays import Doubles
from stetho_lab.datasets.record import Recording
from stetho_lab.datasets.vitaldb import FIBRILLATION, NEARLY_PATTERNLESS, SINUS, rhythms

_EXAMPLES = 8000  # of fibrillation; the rest are as many again
_SHARES = {"sinus": 0.3, "breathing": 0.3, "patterned": 0.15, "heard": 0.25}
_HIDDEN = 16


def _as_heard(rng: Generator, lengths_s: Doubles, quickest: float = 0.3) -> Doubles:
    """A part of them, mistimed, with breaks, and now and then a beat missed or invented."""
    count = int(12 * 6 ** rng.random())
    start = rng.integers(max(len(lengths_s) - count, 0) + 1)
    pace = rng.choice(
        [1, rng.uniform(quickest, 1)], p=[0.7, 0.3]
    )  # at an infant's rate, mistiming weighs more
    times_s = np.cumsum(lengths_s[start : start + count + 1]) * pace
    times_s += rng.standard_t(5, len(times_s)) * rng.uniform(0.002, 0.012)
    if rng.random() < 0.3:
        times_s = np.sort(
            [*times_s[rng.random(len(times_s)) > 0.04], *rng.uniform(times_s[0], times_s[-1], count // 40)]
        )
    return np.where(
        rng.random(max(len(times_s) - 1, 0)) < rng.choice([0, 0.05, 0.2]), np.nan, np.diff(times_s)
    )


def _breathing(rng: Generator, lengths_s: Doubles) -> Doubles:
    """An awake child's rhythm swings with each breath, as that of a patient in surgery does not."""
    turns = np.cumsum(rng.lognormal(0, 0.15, len(lengths_s)) / rng.uniform(3.2, 9))
    swing = np.sin(2 * np.pi * turns) + rng.uniform(0, 0.4) * np.sin(4 * np.pi * turns + rng.uniform(0, 7))
    return lengths_s * rng.uniform(0.65, 1.1) * np.exp(rng.uniform(0.02, 0.2) * swing)


def _drawn(rng: Generator, patients: Sequence[Sequence[Doubles]], count: int) -> Iterator[Doubles]:
    for _ in range(count if patients else 0):
        runs = patients[int(rng.integers(len(patients)))]
        odds = np.array([len(run) for run in runs], float)
        yield runs[rng.choice(len(runs), p=odds / odds.sum())]


def fit_rhythm(
    ecgs: Iterable[Recording], heard: Iterable[list[list[float]]], seed: int
) -> dict[str, Any] | None:
    """`heard` holds the beats found in recordings of ordinary hearts. None if the ECGs lack either rhythm."""
    rng, by_rhythm = np.random.default_rng(seed), defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
    for ecg in ecgs:
        for rhythm, run in rhythms(ecg):
            if len(run) > 12 and rhythm not in NEARLY_PATTERNLESS:
                by_rhythm[rhythm if rhythm in (SINUS, FIBRILLATION) else ""][ecg].append(run)
    sinus, fibrillation, patterned = (
        list(by_rhythm[rhythm].values()) for rhythm in (SINUS, FIBRILLATION, "")
    )
    if not (sinus and fibrillation):
        return None
    counts = {kind: round(share * _EXAMPLES) for kind, share in _SHARES.items()}
    ordinary = [
        *(_as_heard(rng, run) for run in _drawn(rng, sinus, counts["sinus"])),
        *(_as_heard(rng, _breathing(rng, run)) for run in _drawn(rng, sinus, counts["breathing"])),
        *(_as_heard(rng, run) for run in _drawn(rng, patterned, counts["patterned"])),
        *(
            run[: rng.integers(14, 60)]
            for run in _drawn(rng, [[joined(runs)] for runs in heard if runs], counts["heard"])
        ),
    ]
    irregular = [_as_heard(rng, run, quickest=0.7) for run in _drawn(rng, fibrillation, _EXAMPLES)]
    rows = [
        (row, label)
        for label, runs in enumerate((ordinary, irregular))
        for run in runs
        if (row := statistics(run)) is not None
    ]
    values = np.array([row for row, _ in rows])
    centre, spread = values.mean(axis=0), values.std(axis=0)
    network = MLPClassifier(
        [_HIDDEN], "tanh", alpha=0.03, learning_rate_init=0.01, early_stopping=True, random_state=seed
    )
    network.fit((values - centre) / spread, [label for _, label in rows])
    inner = network.coefs_[0] / spread[:, None]
    weights = {
        "inner": inner,
        "inner_bias": network.intercepts_[0] - centre @ inner,
        "outer": network.coefs_[1][:, 0],
        "bias": network.intercepts_[1][0],
    }
    return {name: np.round(part, 5).tolist() for name, part in weights.items()}
