"""The data sets' own tasks: each annotated breath is classed from the frames inside it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from stetho.analysis.analyzer import Analyzer
from stetho.analysis.pools import intruder_columns
from stetho.arrays import Floats
from stetho.recordings import load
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
    (samples, rate), card, parts = load(recording.path), model.card, []
    starts_s: list[float] = []
    analyzer, frame_s = Analyzer(card.mode, rate, model), card.specs[0].hop_s

    def keep(start_s: float, logits: Floats) -> None:
        starts_s.extend(start_s + frame_s * np.arange(len(logits)))
        parts.append(logits.astype(float))

    analyzer.on_frames = keep
    # The model answers a little late, so the end is mirrored to get the last frames out.
    analyzer.push(np.pad(samples, (0, round(2 * card.delay_s * rate)), "reflect"))
    logits = np.vstack(parts or [np.full(len(card.labels), -9.0)])
    clear = expit(-logits[:, intruder_columns(card.labels)]).prod(axis=1, keepdims=True)
    now = logit(
        (clear * expit(logits[:, [card.labels.index(f"{name}_now") for name in _FINDINGS]])).clip(
            1e-6, 1 - 1e-6
        )
    )
    breaths = []
    for start_s, end_s, label in recording.spans:
        first, last = np.searchsorted(starts_s, [start_s, end_s])
        frames = now[min(first, len(now) - 1) : max(last, first + 1)]
        wheeze, crackles = (expit(frames) * frames).sum(axis=0) / expit(frames).sum(axis=0)
        breaths.append(
            (recording.patient, label in ("wheeze", "both"), label in ("crackles", "both"), wheeze, crackles)
        )
    return breaths


def hear_breaths(recordings: Iterable[Recording], run: Run) -> dict[Recording, list[Breath]]:
    tasks = [(r, path) for r in recordings if r.spans and (path := run.stranger_to_patient(r))]
    return dict(zip((r for r, _ in tasks), in_parallel("Classing breaths", _breaths, tasks), strict=True))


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
