"""Takes out mains hum and its harmonics. Sound without hum passes bit for bit.

A notch filter would ring after each heart sound, into the very gaps where murmurs are sought.
So each harmonic is followed as a steady tone, from the quietest moments, and is subtracted only
while it proves to be one.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from stetho.dsp.jit import Floats, Integers, aligned_zeros, cleaned, helper, kernel
from stetho.dsp.simd import LANES, load, multiply_add, spread, store, zeros

BLOCKS_PER_S = 10  # a block holds whole cycles of every harmonic of 50 and 60 Hz
TONES_HZ = np.union1d(50 * np.arange(1, 19), 60 * np.arange(1, 18))
_TONES = 2 * LANES
_STEADY_ABOVE, _UNSTEADY_BELOW = 12.0, 4.0  # a tone's power over that of its usual surprise
_WANDER = 0.004  # of a tone's size in a block, for each 50 Hz
_AMPLITUDE, _VARIANCE, _SURPRISE, _TURN, _STEADY = range(5)
Tones = NDArray[np.complex128]


@lru_cache(maxsize=4)
def _tables(rate: int) -> tuple[Floats, Floats]:
    """Waves to measure with, of shape (block, 2 * tones), and to subtract, of shape (2 * tones, block).

    The first are for a sound's differences, in which loud low sounds leak less into high tones.
    """
    block, steps = rate // BLOCKS_PER_S, 2 * np.pi * TONES_HZ / rate
    waves = np.exp(1j * np.outer(np.arange(block), steps)) * (2 * TONES_HZ < rate)
    probes = 2 / block * waves.conj() / (1 - np.exp(-1j * steps) + 1e-12)
    table = aligned_zeros(2 * waves.size)
    table[:] = np.hstack([probes.real, probes.imag]).ravel()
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
def _follow(tone: Tones, measured: complex, harmonic: float, blocks: int) -> None:
    """A Kalman step that trusts a block less the more it surprises, with a loop for the mains' drift."""
    amplitude, variance, usual, turn = (
        tone[_AMPLITUDE],
        tone[_VARIANCE].real,
        tone[_SURPRISE].real,
        tone[_TURN].real,
    )
    error = measured - amplitude
    surprise, power = error.real**2 + error.imag**2 + 1e-30, amplitude.real**2 + amplitude.imag**2 + 1e-30
    if blocks == 0:
        tone[_AMPLITUDE], tone[_VARIANCE], tone[_SURPRISE] = measured, surprise, surprise
        return
    # Settles near the lower third of the surprises, and quickly at the start.
    usual = usual * 1.2 if surprise > usual else max(surprise, usual * (0.1 if blocks < 8 else 0.7))
    variance += (_WANDER * harmonic) ** 2 * power + 0.01 * usual
    gain = variance / (variance + usual + 0.5 * min(surprise, 100 * (usual + variance)))
    steady = power > (_UNSTEADY_BELOW if tone[_STEADY].real else _STEADY_ABOVE) * usual and blocks >= 3
    if power > 2 * usual:
        turn += 0.5 * gain**2 * (error * amplitude.conjugate()).imag / (power + surprise)
        turn = min(max(turn, -0.2 * harmonic), 0.2 * harmonic)
    else:
        turn *= 0.9
    tone[_AMPLITUDE] = (amplitude + gain * error) * complex(1 - turn**2 / 4, turn) * (1 / (1 + turn**2 / 4))
    tone[_VARIANCE], tone[_SURPRISE], tone[_TURN], tone[_STEADY] = variance * (1 - gain), usual, turn, steady


@kernel
def _cancel(
    samples: Floats, probes: Floats, waves: Floats, tones: Tones, counts: Integers, work: Floats, out: Floats
) -> None:
    block, done = waves.shape[1], 0
    heard, hum, found = work[: block + 1], work[block + 1 : 2 * block + 1], work[2 * block + 1 :]
    while done < len(samples):
        filled = counts[0]
        count = min(block - filled, len(samples) - done)
        fresh, kept, expected, passed = samples[done:], heard[filled + 1 :], hum[filled:], out[done:]
        for n in range(count):
            kept[n] = cleaned(fresh[n])
            passed[n] = kept[n] - expected[n]
        done, counts[0] = done + count, (filled + count) % block
        if counts[0]:
            break
        _measure(heard, probes, found)
        heard[0] = heard[block]
        for n in range(block):
            hum[n] = 0
        for k in range(_TONES):
            _follow(tones[k], complex(found[k], found[_TONES + k]), TONES_HZ[k] / 50, counts[1])
            if tones[k, _STEADY].real:
                re, im = np.float32(tones[k, _AMPLITUDE].real), np.float32(tones[k, _AMPLITUDE].imag)
                slope, cos, sin = np.float32(tones[k, _TURN].real / block), waves[k], waves[_TONES + k]
                for n in range(block):
                    angle = slope * np.float32(n - block // 2)
                    hum[n] += (re - angle * im) * cos[n] - (im + angle * re) * sin[n]
        counts[1] += 1


class HumCanceller:
    """It adds no delay, and its output does not depend on how the input is cut."""

    def __init__(self, rate: int) -> None:
        self._probes, self._waves = _tables(rate)
        self._tones = np.zeros((_TONES, 5), np.complex128)
        self._counts = np.zeros(2, np.int64)  # samples in this block, and whole blocks
        self._work = np.zeros(2 * (rate // BLOCKS_PER_S + _TONES) + 1, np.float32)

    def push(self, samples: Floats) -> Floats:
        out = np.empty(len(samples), np.float32)
        _cancel(samples, self._probes, self._waves, self._tones, self._counts, self._work, out)
        return out

    def steady_tones(self) -> dict[int, float]:
        """The RMS level of each tone that is being taken out, by its frequency."""
        tones = zip(TONES_HZ.tolist(), self._tones, strict=True)
        return {hz: abs(tone[_AMPLITUDE]) / math.sqrt(2) for hz, tone in tones if tone[_STEADY]}
