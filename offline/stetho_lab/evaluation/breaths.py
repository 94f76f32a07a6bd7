"""The data sets' own tasks: each annotated breath is classed from the frames inside it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import expit

from stetho.arrays import Doubles
from stetho.models.model import ModelStream
from stetho.recordings import load
from stetho_lab.datasets.audio import resampled
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, Statistic, figure
from stetho_lab.scoring.runs import Run, cached_model
from stetho_lab.workers import in_parallel

Breath = tuple[str, bool, bool, float, float]
"""The patient; whether it has a wheeze, and crackles; and the evidence for each."""
_FINDINGS = ("wheeze", "crackles")
_THRESHOLDS = np.arange(-3, 3.1, 0.2)


def _breaths(recording: Recording, model_path: Path) -> list[Breath]:
    model = cached_model(model_path)
    card, stream = model.card, ModelStream(model)
    spec = card.specs[0]
    sound = resampled(*load(recording.path), spec.sample_rate)
    # The model answers a little late, so the end is mirrored to get the last frames out.
    logits = stream.logits(
        card.feature_chain(spec.sample_rate).push(
            np.pad(sound, (0, round(2 * card.delay_s * spec.sample_rate)), "reflect")
        )
    )
    now = logits[:, [card.labels.index(f"{name}_now") for name in _FINDINGS]].astype(float)
    breaths = []
    for start_s, end_s, label in recording.spans:
        frames = now[min(int(start_s / spec.hop_s), len(now) - 1) :][
            : max(1, round((end_s - start_s) / spec.hop_s))
        ]
        wheeze, crackles = (expit(frames) * frames).sum(axis=0) / expit(frames).sum(axis=0)
        breaths.append(
            (recording.patient, label in ("wheeze", "both"), label in ("crackles", "both"), wheeze, crackles)
        )
    return breaths


def hear_breaths(recordings: Iterable[Recording], run: Run) -> dict[Recording, list[Breath]]:
    tasks = [(r, path) for r in recordings if r.spans and (path := run.stranger_to_patient(r))]
    return dict(zip((r for r, _ in tasks), in_parallel("Classing breaths", _breaths, tasks), strict=True))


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


def task_figure(
    name: str, score: Statistic, heard: dict[Recording, list[Breath]], tested: Callable[[Recording], bool]
) -> list[Figure]:
    """The two thresholds are chosen on the held-out training patients in `heard`."""
    tuning = np.array([breath[1:] for r, some in heard.items() if not r.test_only for breath in some], float)
    if not len(tuning):
        return []
    best: Sequence[float] = max(
        product(_THRESHOLDS, repeat=2), key=lambda pair: score(tuning - (0, 0, *pair))
    )
    breaths = (breath for recording, some in heard.items() if tested(recording) for breath in some)
    return figure(
        name, [(*breath[:3], breath[3] - best[0], breath[4] - best[1]) for breath in breaths], score
    )
