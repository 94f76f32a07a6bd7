"""What all simulated sound is made from."""

from typing import TypeVar

import numpy as np
from numpy.random import Generator

from stetho.arrays import Doubles, Floats
from stetho.dsp.bandpass import Bandpass
from stetho_lab.datasets.audio import LAB_RATE

Spans = list[tuple[float, float, str]]
"""The start and end of each stretch in seconds, with its label."""

RATE = LAB_RATE
T = TypeVar("T")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def from_db(level_db: float) -> float:
    return 10 ** (level_db / 20)


def rms(sound: Floats | Doubles) -> float:
    return float(np.sqrt(np.dot(sound, sound) / max(len(sound), 1))) + 1e-12


def band_noise(rng: Generator, length: int, band_hz: tuple[float, float]) -> Floats:
    noise = Bandpass(band_hz, RATE).push(rng.random(length, np.float32) - 0.5)
    return noise / rms(noise)


def coloured_noise(rng: Generator, length: int) -> Doubles:
    spectrum = np.fft.rfft(rng.standard_normal(length))
    noise = np.fft.irfft(spectrum / (np.fft.rfftfreq(length, 1 / RATE) + 10) ** rng.uniform(0, 2), length)
    return noise / rms(noise)


def wander(rng: Generator, length: int, per_s: float) -> Doubles:
    """A slow random curve of about unit size."""
    knots = rng.standard_normal(int(length / RATE * per_s) + 2)
    return np.interp(np.arange(length) * per_s / RATE, np.arange(len(knots)), knots)


def lay(sound: Floats | Doubles, start: int, part: Floats | Doubles) -> None:
    """Add what fits of `part`, from sample `start`."""
    first, last = max(start, 0), min(start + len(part), len(sound))
    if first < last:
        sound[first:last] += part[first - start : last - start]


def band_levels(sound: Floats, band_hz: tuple[float, float], hop: int) -> Floats:
    return Bandpass(band_hz, RATE).push(sound[: len(sound) // hop * hop]).reshape(-1, hop).std(axis=1)


def one_of(rng: Generator, *options: T) -> T:
    return options[rng.integers(len(options))]
