"""Takes out mains hum and its harmonics. Sound without hum is left as it is.

A notch filter would ring after each heart sound, into the very gaps where murmurs are sought.
So each harmonic is followed as a steady tone, from the quietest moments, and is subtracted only
while it proves to be one.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stetho.arrays import Doubles, Floats
from stetho.dsp.jit import aligned_copy, cleaned, helper, kernel
from stetho.dsp.simd import LANES, load, multiply_add, spread, store, zeros

BLOCKS_PER_S = 10  # a block holds whole cycles of every harmonic of 50 and 60 Hz
TONES_HZ = np.union1d(50 * np.arange(1, 19), 60 * np.arange(1, 18))
_TONES = 2 * LANES
_STEADY_ABOVE, _UNSTEADY_BELOW = 12.0, 4.0  # a tone's power over that of its usual surprise
# The mains' drift, in radians a block for each 50 Hz: how large it may be, and how fast it changes.
_LIKELY_TURN, _LARGEST_TURN, _WANDER = 0.06, 0.25, 0.0007
_FIRST_LOOK_BLOCKS = 8
_TURN, _VARIANCE, _COVARIANCE, _TURN_VARIANCE, _SURPRISE, _STEADY = range(6)
Amplitudes = NDArray[np.complex128]


@lru_cache(maxsize=4)
def _tables(rate: int) -> tuple[Floats, Floats]:
    """Waves to measure with, of shape (block, 2 * tones), and to subtract, of shape (2 * tones, block).

    The first are for a sound's differences, in which loud low sounds leak less into high tones.
    """
    block, steps = rate // BLOCKS_PER_S, 2 * np.pi * TONES_HZ / rate
    waves = np.exp(1j * np.outer(np.arange(block), steps)) * (rate > 2 * TONES_HZ)
    probes = 2 / block * waves.conj() / (1 - np.exp(-1j * steps) + 1e-12)
    table = aligned_copy(np.hstack([probes.real, probes.imag]))
    return table, np.ascontiguousarray(np.hstack([waves.real, waves.imag]).T, np.float32)


@helper
def _measure(heard: Floats, probes: Floats, found: Floats) -> None:
    a = b = c = d = zeros()
    for n in range(len(heard) - 1):
        change, row = spread(heard, n + 1) - spread(heard, n), 2 * _TONES * n
        a = multiply_add(change, load(probes, row), a)
        b = multiply_add(change, load(probes, row + LANES), b)
        c = multiply_add(change, load(probes, row + 2 * LANES), c)
        d = multiply_add(change, load(probes, row + 3 * LANES), d)
    for part, vector in enumerate((a, b, c, d)):
        store(found, part * LANES, vector)


@helper
def _follow(amplitude: complex, tone: Doubles, measured: complex, harmonic: float, blocks: int) -> complex:
    """A Kalman step for a tone and its drift, which trusts a block less the more it surprises."""
    turn, variance, covariance, turn_variance, usual, steady = tone
    error = measured - amplitude
    surprise, power = error.real**2 + error.imag**2 + 1e-30, amplitude.real**2 + amplitude.imag**2 + 1e-30
    if blocks == 0:
        tone[_VARIANCE] = tone[_SURPRISE] = surprise
        return measured
    # Settles near the lower third of the surprises, and quickly at the start.
    usual = (
        usual * 1.25
        if surprise > usual
        else max(surprise, usual * (0.1 if blocks < 2 * _FIRST_LOOK_BLOCKS else 0.6))
    )
    steady = power > (_UNSTEADY_BELOW if steady else _STEADY_ABOVE) * usual and blocks >= 3
    turn_variance += (_WANDER * harmonic) ** 2 * power
    if not steady:
        turn_variance = min((_LIKELY_TURN * harmonic) ** 2, 0.1) * power
    variance, covariance = (
        variance + 2 * covariance + turn_variance + 0.004 * usual,
        covariance + turn_variance,
    )
    total = variance + usual + 0.5 * min(surprise, 300 * (usual + variance))
    gain, turn_gain = variance / total, covariance / total
    turn += turn_gain * (error * amplitude.conjugate()).imag / (power + surprise)
    turn = min(max(turn, -_LARGEST_TURN * harmonic), _LARGEST_TURN * harmonic) * (
        1 if power > 2 * usual else 0.8
    )
    kept = (
        turn,
        variance * (1 - gain),
        covariance * (1 - gain),
        turn_variance - turn_gain * covariance,
        usual,
        1.0 * steady,
    )
    for n, value in enumerate(kept):
        tone[n] = value
    return (amplitude + gain * error) * complex(1 - turn**2 / 4, turn) * (1 / (1 + turn**2 / 4))


@helper
def _foresee(amplitudes: Amplitudes, tones: Doubles, waves: Floats, hum: Floats) -> None:
    for n in range(len(hum)):
        hum[n] = 0
    for k in range(_TONES):
        if tones[k, _STEADY]:
            re, im = np.float32(amplitudes[k].real), np.float32(amplitudes[k].imag)
            slope, cos, sin = np.float32(tones[k, _TURN] / len(hum)), waves[k], waves[_TONES + k]
            for n in range(len(hum)):
                angle = slope * np.float32(n - len(hum) // 2)
                hum[n] += (re - angle * im) * cos[n] - (im + angle * re) * sin[n]


@kernel
def _cancel(
    samples: Floats,
    probes: Floats,
    waves: Floats,
    amplitudes: Amplitudes,
    tones: Doubles,
    seen: int,
    work: Floats,
    out: Floats,
) -> None:
    block, done = waves.shape[1], 0
    heard, hum, found = work[: block + 1], work[block + 1 : 2 * block + 1], work[2 * block + 1 :]
    while done < len(samples):
        blocks, filled = divmod(seen + done, block)
        if filled == 0:
            _foresee(amplitudes, tones, waves, hum)
        count = min(block - filled, len(samples) - done)
        fresh, kept, expected, passed = samples[done:], heard[filled + 1 :], hum[filled:], out[done:]
        for n in range(count):
            kept[n] = cleaned(fresh[n])
            passed[n] = kept[n] - expected[n]
        done += count
        if filled + count == block:
            _measure(heard, probes, found)
            heard[0] = heard[block]
            for k in range(_TONES):
                measured = complex(found[k], found[_TONES + k])
                amplitudes[k] = _follow(amplitudes[k], tones[k], measured, TONES_HZ[k] / 50, blocks)


class HumCanceller:
    """Its output does not depend on how the input is cut.

    The first 0.8 s is held back and heard twice, so that hum is gone from the first sample.
    After that it adds no delay.
    """

    def __init__(self, rate: int) -> None:
        self._probes, self._waves = _tables(rate)
        self._amplitudes, self._tones = np.zeros(_TONES, np.complex128), np.zeros((_TONES, 6))
        self._work = np.zeros(2 * (rate // BLOCKS_PER_S + _TONES) + 1, np.float32)
        self._held, self._seen = np.zeros(0, np.float32), 0

    def _run(self, samples: Floats) -> Floats:
        out = np.empty(len(samples), np.float32)
        _cancel(
            samples, self._probes, self._waves, self._amplitudes, self._tones, self._seen, self._work, out
        )
        self._seen += len(samples)
        return out

    def push(self, samples: Floats) -> Floats:
        if not self._seen:
            samples, look = np.concatenate([self._held, samples]), _FIRST_LOOK_BLOCKS * self._waves.shape[1]
            if len(samples) < look:
                self._held = samples
                return samples[:0]
            self._run(samples[:look])
            self._amplitudes *= np.exp(-1j * _FIRST_LOOK_BLOCKS * self._tones[:, _TURN])
            self._work[0] = samples[0]
        return self._run(samples)

    def steady_tones(self) -> dict[int, float]:
        """The RMS level of each tone that is being taken out, by its frequency."""
        steady = self._tones[:, _STEADY] > 0
        return dict(
            zip(TONES_HZ[steady].tolist(), np.abs(self._amplitudes[steady]) / math.sqrt(2), strict=True)
        )
