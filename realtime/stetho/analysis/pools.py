"""Pooling of frame-by-frame model outputs into evidence."""

import math
from collections.abc import Sequence

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp.jit import helper, kernel

TICK_FRAMES = 10
PRIOR_FRAMES = 5.0  # frames of no opinion that each pool starts with, so that a moment of sound says little
_SCENE_FRAMES = 450  # past a training scene's length they grow too, or length alone would sway a verdict
UNJUDGEABLE = "unjudgeable"
SCENE_LABELS = ("contact", "audible", "other_organ")
CONTACT, AUDIBLE, OTHER_ORGAN, CLEAR, _FIRST_PAIR = range(5)
INTRUDERS = ("voice", "cough")  # their frames are kept out of the evidence and the marks


def weight_label(label: str, labels: Sequence[str]) -> str | None:
    """The output that says how much each frame counts towards `label`; None if all count alike."""
    if label.endswith("_now"):
        return label
    if label == UNJUDGEABLE:
        return None
    # An output that only describes the model's first finding is weighted as that is.
    return next(name for name in (f"{label}_weight", *labels) if name.endswith("_weight") and name in labels)


def intruder_columns(labels: Sequence[str]) -> list[int]:
    return [labels.index(f"{name}_now") for name in INTRUDERS if f"{name}_now" in labels]


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


@helper
def probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


@helper
def clear_of(logits: Floats, intruders: Integers) -> float:
    """The probability that a frame holds none of them."""
    clear = 1.0
    for column in intruders:
        clear *= 1 - probability(logits[column])
    return clear


@kernel
def _sum_ticks(
    logits: Floats, scene: Integers, pairs: Integers, filled: int, sums: Doubles, out: Doubles
) -> None:
    written = 0
    for row in range(len(logits)):
        for n in range(CLEAR):
            sums[n] += probability(logits[row, scene[n]])
        clear = probability(logits[row, scene[AUDIBLE]]) * clear_of(logits[row], scene[CLEAR:])
        sums[CLEAR] += clear
        for n in range(len(pairs)):
            weight = clear * (probability(logits[row, pairs[n, 1]]) if pairs[n, 1] >= 0 else 1.0)
            sums[_FIRST_PAIR + 2 * n] += weight * logits[row, pairs[n, 0]]
            sums[_FIRST_PAIR + 2 * n + 1] += weight
        if (filled + row + 1) % TICK_FRAMES == 0:
            for n in range(len(sums)):
                out[written, n], sums[n] = sums[n], 0
            written += 1


class Pools:
    """Sums the outputs over each tick. Sums of ticks add up to the evidence of a longer time."""

    def __init__(self, labels: Sequence[str], pooled: Sequence[str]) -> None:
        weights = [weight_label(label, labels) for label in pooled]
        self._scene = np.array(
            [labels.index(label) for label in SCENE_LABELS] + intruder_columns(labels), np.int64
        )
        pairs = [
            (labels.index(a), labels.index(b) if b else -1) for a, b in zip(pooled, weights, strict=True)
        ]
        self._pairs = np.array(pairs, np.int64)
        self._places = {label: _FIRST_PAIR + 2 * n for n, label in enumerate(pooled)}
        self.restart()

    def empty(self) -> Doubles:
        return np.zeros(_FIRST_PAIR + 2 * len(self._places))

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
        prior = PRIOR_FRAMES * max(1, sums.item(CLEAR) / _SCENE_FRAMES)
        return sums.item(place) / (sums.item(place + 1) + prior)

    def share(self, sums: Doubles, label: str) -> float:
        """The part of the audible time that a `_now` output fills."""
        return max(sums.item(self._places[label] + 1), 0) / max(sums.item(CLEAR), 1)
