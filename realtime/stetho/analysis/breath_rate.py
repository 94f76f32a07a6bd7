"""The breath rate, from how the sound repeats. Breathing in and out can be equally loud, but seldom sound alike."""

import numpy as np

from stetho.arrays import Doubles

STEP_S = 0.1
_SHORTEST, _LONGEST = 7, 112  # steps in a breath, for a little over 6 to 80 a minute
_FEWEST_BREATHS = 1.9
_LEAST_LIKENESS, _LEAST_RISE = 0.2, 0.15  # of one breath to the next, and over the dip between them
# A shorter period is the breath if it repeats nearly as well as the best, and casts doubt if fairly well.
_NEARLY, _FAIRLY = 0.9, 0.7
_ALTERNATING = 0.08
_COLOUR_WEIGHT = 2.0  # it is the colour that tells in from out


def autocorrelation(series: Doubles) -> Doubles:
    """Of (steps, columns), at each lag, from -1 to 1."""
    steps = len(series)
    spectra = np.fft.rfft(series - series.mean(axis=0), 2 * steps, axis=0)
    products = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=1))[:steps]
    return products / (products[0] + 1e-30) * steps / (steps - np.arange(steps))


def _likeness(levels_db: Doubles, phases: Doubles) -> Doubles:
    """Of the loudness, of what is left of the bands without it, and of the network's idea of the phase."""
    padded, ranked = np.vstack([levels_db[:1], levels_db, levels_db[-1:]]), np.sort(levels_db, axis=0)
    levels = np.sort([padded[:-2], levels_db, padded[2:]], axis=0)[1]  # the median of three takes clicks out
    levels = levels.clip(ranked[len(ranked) // 20], ranked[len(ranked) * 9 // 10])
    levels -= levels.mean(axis=0)
    loudness = np.linalg.eigh(levels.T @ levels)[1][:, -1]
    colour = levels - np.outer(levels @ loudness, loudness)
    return (autocorrelation(levels) + _COLOUR_WEIGHT * autocorrelation(colour) + autocorrelation(phases)) / (
        2 + _COLOUR_WEIGHT
    )


def _alternates(levels_db: Doubles, steps: int) -> bool:
    """Whether every other swell is louder, as when breathing in and out are taken for two breaths."""
    if 2 * steps > len(levels_db) / _FEWEST_BREATHS:
        return False
    loudness = 10 ** (np.convolve(levels_db.mean(axis=1), np.full(5, 1 / 5), "valid") / 20)
    curve = autocorrelation(loudness[:, None])
    once, twice = (curve[n * steps - n : n * steps + n + 1].max() for n in (1, 2))
    return bool(twice > once + _ALTERNATING)


def breath_steps(levels_db: Doubles, phases: Doubles) -> float | None:
    """The length of a breath. None if there is no plain one, or if half of it could be the breath too."""
    lags = np.arange(_SHORTEST, min(_LONGEST, int(len(levels_db) / _FEWEST_BREATHS)))
    if not len(lags):
        return None
    curve = _likeness(levels_db, phases)
    rises = curve[lags] - np.minimum.accumulate(curve)[lags]
    peaks = lags[(curve[lags] > curve[lags - 1]) & (curve[lags] >= curve[lags + 1]) & (rises > _LEAST_RISE)]
    if not len(peaks) or curve[best := peaks[curve[peaks].argmax()]] < _LEAST_LIKENESS:
        return None
    first = peaks[curve[peaks] >= _FAIRLY * curve[best]][0]
    if curve[first] < _NEARLY * curve[best]:
        if first < _FAIRLY * best:
            return None
        first = best
    if _alternates(levels_db, first):
        return None
    before, top, after = curve[first - 1 : first + 2]
    return float(first + (before - after) / (2 * (before - 2 * top + after)))
