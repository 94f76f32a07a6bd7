"""Whether beat lengths have no pattern: a few robust statistics, and a small network over them.

A breathing rhythm changes smoothly, paired beats repeat after two, and a lone extra beat moves no quartile.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from stetho.analysis.pools import probability
from stetho.arrays import Doubles
from stetho.dsp.jit import helper, kernel

LONGEST = 160  # beats, and breaks between them, that one judgement rests on
FEWEST_CHANGES = 10
_LAGS, _QUANTILES = 4, (0.15, 0.35, 0.5, 0.75)
STATISTICS = (_LAGS + 1) * len(_QUANTILES) + 2
_FLOOR = 0.01  # about the error of timing, as a share of a beat


@helper
def _insert(ranked: Doubles, count: int, value: float) -> None:
    while count and ranked[count - 1] > value:
        ranked[count], count = ranked[count - 1], count - 1
    ranked[count] = value


@kernel
def _describe(lengths: Doubles, ranked: Doubles, out: Doubles) -> int:
    changes = 0
    for kind in range(_LAGS + 1):  # the change over each lag, then the change of the change
        lag, count = kind + 1 if kind < _LAGS else 2, 0
        for n in range(len(lengths) - lag):
            total = 0.0
            for length in lengths[n : n + lag + 1]:
                total += length
            change = (
                lengths[n + lag] - lengths[n]
                if kind < _LAGS
                else lengths[n] - 2 * lengths[n + 1] + lengths[n + 2]
            )
            if not math.isnan(total):
                _insert(ranked, count, abs(change) * (lag + 1) / total)
                count += 1
        changes = changes or count
        for n, share in enumerate(_QUANTILES):
            out[kind * len(_QUANTILES) + n] = (
                math.log(ranked[int(share * count)] + _FLOOR) if count else out[n]
            )
    out[-2], out[-1] = math.log(np.nanmean(lengths)), 1 / math.sqrt(max(changes, 1))
    return changes


@kernel
def _log_odds(lengths: Doubles, inner: Doubles, outer: Doubles, work: Doubles) -> float:
    """The last row of `inner` holds its biases."""
    if _describe(lengths, work[STATISTICS:], work[:STATISTICS]) < FEWEST_CHANGES:
        return math.nan
    total = 0.0
    for unit in range(len(outer)):
        inward = inner[STATISTICS, unit]
        for n in range(STATISTICS):
            inward += work[n] * inner[n, unit]
        total += (2 * probability(2 * inward) - 1) * outer[unit]
    return total


def joined(runs: Iterable[Sequence[float]]) -> Doubles:
    """With a NaN at each break."""
    return np.array([length for run in runs for length in (*run, math.nan)], float)


def statistics(lengths_s: Doubles) -> Doubles | None:
    """None for too few beats."""
    lengths_s, out = lengths_s[-LONGEST:], np.zeros(STATISTICS)
    return (
        out
        if len(lengths_s) > FEWEST_CHANGES and _describe(lengths_s, np.empty(LONGEST), out) >= FEWEST_CHANGES
        else None
    )


class Irregularity:
    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._inner = np.array([*weights["inner"], weights["inner_bias"]], float)
        self._outer, self._bias = np.array(weights["outer"], float), float(weights["bias"])
        if self._inner.shape != (STATISTICS + 1, *self._outer.shape):
            raise ValueError("the rhythm's weights do not fit together")
        self._work = np.empty(STATISTICS + LONGEST)

    def log_odds(self, lengths_s: Doubles) -> float | None:
        """None for too few beats."""
        found = _log_odds(lengths_s[-LONGEST:], self._inner, self._outer, self._work)
        return None if math.isnan(found) else found + self._bias
