"""Pooling of frame-by-frame model outputs into evidence, and of evidence into a verdict that holds."""

import math
from collections.abc import Sequence

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp.jit import helper, kernel
from stetho.results import Verdict

TICK_FRAMES = 10
PRIOR_FRAMES = 5.0  # frames of no opinion that each pool starts with, so that a moment of sound says little
_SCENE_FRAMES = 450  # past a training scene's length they grow too, or length alone would sway a verdict
SCENE_LABELS = ("contact", "audible", "other_organ")
CONTACT, AUDIBLE, OTHER_ORGAN = range(3)


def weight_label(label: str, labels: Sequence[str]) -> str | None:
    """The output that says how much each frame counts towards `label`; None if all count alike."""
    if label.endswith("_now"):
        return label
    if label == "unjudgeable":
        return None
    return f"{label}_weight" if f"{label}_weight" in labels else "murmur_weight"


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


@helper
def probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


@kernel
def _sum_ticks(
    logits: Floats, scene: Integers, pairs: Integers, filled: int, sums: Doubles, out: Doubles
) -> None:
    written = 0
    for row in range(len(logits)):
        for n in range(len(scene)):
            sums[n] += probability(logits[row, scene[n]])
        audible = probability(logits[row, scene[AUDIBLE]])
        for n in range(len(pairs)):
            weight = audible * (probability(logits[row, pairs[n, 1]]) if pairs[n, 1] >= 0 else 1.0)
            sums[len(scene) + 2 * n] += weight * logits[row, pairs[n, 0]]
            sums[len(scene) + 2 * n + 1] += weight
        if (filled + row + 1) % TICK_FRAMES == 0:
            for n in range(len(sums)):
                out[written, n], sums[n] = sums[n], 0
            written += 1


class Pools:
    """Sums the outputs over each tick. Sums of ticks add up to the evidence of a longer time."""

    def __init__(self, labels: Sequence[str], pooled: Sequence[str]) -> None:
        weights = [weight_label(label, labels) for label in pooled]
        self._scene = np.array([labels.index(label) for label in SCENE_LABELS], np.int64)
        pairs = [
            (labels.index(a), labels.index(b) if b else -1) for a, b in zip(pooled, weights, strict=True)
        ]
        self._pairs = np.array(pairs, np.int64)
        self._places = {label: len(SCENE_LABELS) + 2 * n for n, label in enumerate(pooled)}
        self.restart()

    def empty(self) -> Doubles:
        return np.zeros(len(SCENE_LABELS) + 2 * len(self._places))

    def restart(self) -> None:
        self._sums, self._filled = self.empty(), 0

    def push(self, logits: Floats) -> Doubles:
        """A row of sums for each tick that these frames complete."""
        ticks, filled = divmod(self._filled + len(logits), TICK_FRAMES)
        out = np.empty((ticks, len(self._sums)))
        _sum_ticks(logits, self._scene, self._pairs, self._filled, self._sums, out)
        self._filled = filled
        return out

    def mean(self, sums: Doubles, label: str) -> float:
        place = self._places[label]
        prior = PRIOR_FRAMES * max(1, sums.item(AUDIBLE) / _SCENE_FRAMES)
        return sums.item(place) / (sums.item(place + 1) + prior)

    def share(self, sums: Doubles, label: str) -> float:
        """The part of the audible time that a `_now` output fills."""
        return max(sums.item(self._places[label] + 1), 0) / max(sums.item(AUDIBLE), 1)


class Judge:
    """One finding's calibration and thresholds, all as log-odds."""

    def __init__(self, name: str, thresholds: dict[str, float]) -> None:
        self._scale, self._bias = thresholds[f"{name}_scale"], thresholds[f"{name}_bias"]
        self.present, self.absent = thresholds[f"{name}_present"], thresholds[f"{name}_absent"]
        self._hold, self._caution = thresholds["hold"], thresholds["early_caution"]
        self._shortest_s = thresholds["shortest_s"]

    def log_odds(self, evidence: float) -> float:
        return self._scale * evidence + self._bias

    def verdict(
        self, log_odds: float, heard_s: float, noisy: bool, standing: Verdict, doubt: float = 0
    ) -> Verdict:
        """A verdict needs a wider margin early on, and once given it survives a small retreat.

        `doubt` is the extra log-odds that `present` needs.
        """
        if heard_s < self._shortest_s:
            return "unsure"
        margin = self._caution * (self._shortest_s / heard_s) ** 1.5
        if log_odds >= self.present + (-self._hold if standing == "present" else margin) + noisy + doubt:
            return "present"
        if not noisy and log_odds <= self.absent + (self._hold if standing == "absent" else -margin / 2):
            return "absent"
        return "unsure"

    def progress(self, log_odds: float, heard_s: float) -> float:
        """How near an unsure finding is to a verdict, below 1."""
        middle, reach = (self.present + self.absent) / 2, (self.present - self.absent) / 2 + self._hold
        return (
            0.95 * min(heard_s / self._shortest_s, 1) * (0.6 + 0.4 * min(abs(log_odds - middle) / reach, 1))
        )
