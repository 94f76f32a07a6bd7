"""What other stethoscopes do to a sound. Real codecs are left out, so that evaluation can use them."""

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, sosfilt

from stetho.arrays import Doubles, Floats
from stetho_lab.synthesis.basics import RATE, from_db, log_uniform, rms


class Sensors:
    """A bank of random band limits, and the noise, compression and clipping that come with cheap hardware."""

    def __init__(self, rng: Generator, band_hz: tuple[float, float]) -> None:
        self._rng = rng
        self._filters = [self._design(band_hz) for _ in range(300)]
        self._hiss = rng.standard_normal(1 << 20, np.float32)

    def _design(self, band_hz: tuple[float, float]) -> Doubles:
        rng, (low, high) = self._rng, band_hz
        edges = {"highpass": log_uniform(rng, 20, 200 + low), "lowpass": log_uniform(rng, 0.3 * high, 1900)}
        return np.vstack(
            [butter(rng.integers(1, 5), hz, kind, fs=RATE, output="sos") for kind, hz in edges.items()]
        )

    def hiss(self, length: int) -> Floats:
        start = self._rng.integers(len(self._hiss) - length)
        return self._hiss[start : start + length]

    def record(self, sound: Floats) -> Floats:
        rng = self._rng
        if rng.random() < 0.2:
            delay = rng.integers(2, 60)
            sound = sound + np.float32(rng.uniform(-0.6, 0.6)) * np.roll(sound, delay)
        sound = sosfilt(self._filters[rng.integers(len(self._filters))], sound).astype(np.float32)
        sound /= rms(sound)
        sound += from_db(rng.uniform(-70, -22)) * self.hiss(len(sound))
        fault = rng.random()
        if fault < 0.08:
            sound = np.clip(sound, -(limit := rng.uniform(3, 8)), limit)
        elif fault < 0.16:
            steps = log_uniform(rng, 4, 60)
            sound = (np.round(sound * steps) / steps).astype(np.float32)
        elif fault < 0.26:
            sound = _with_automatic_gain(sound, rng)
        return sound * 0.05


def _with_automatic_gain(sound: Floats, rng: Generator) -> Floats:
    block = int(rng.integers(200, 2000))
    starts = np.arange(0, len(sound), block)
    power = np.add.reduceat(sound**2, starts) / block + 0.05
    return sound * np.interp(np.arange(len(sound)), starts + block, power ** -rng.uniform(0.1, 0.35)).astype(
        "f4"
    )
