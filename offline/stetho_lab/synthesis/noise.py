"""Synthetic sounds that are not a body: handling, hum, music, sirens, ticks and plain noise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve

from stetho.arrays import Doubles, Floats
from stetho_lab.synthesis.basics import (
    RATE,
    band_noise,
    coloured_noise,
    from_db,
    log_uniform,
    one_of,
    rms,
    wander,
)


def harmonics(rng: Generator, pitch_hz: Doubles, count: int) -> Doubles:
    phase, fall = 2 * np.pi * np.cumsum(pitch_hz) / RATE, rng.uniform(0.3, 2)
    tone = np.zeros(len(phase))
    for n in range(1, count + 1):
        tone += rng.uniform(0.2, 1) / n**fall * np.sin(n * phase + rng.uniform(0, 7)) * (n * pitch_hz < 1900)
    return tone


def _thump(rng: Generator, lowest_hz: float, highest_hz: float) -> Doubles:
    time_s = np.arange(RATE // 2) / RATE
    ring = np.sin(2 * np.pi * log_uniform(rng, lowest_hz, highest_hz) * time_s)
    ring += rng.random() ** 3 * rng.standard_normal(len(time_s))
    return ring * np.exp(-time_s / log_uniform(rng, 0.003, 0.09))


def handling(rng: Generator, length: int) -> Doubles:
    """Rubbing, scraping and knocks on the chestpiece."""
    low = log_uniform(rng, 10, 250)
    rubbing = band_noise(rng, length, (low, min(low * log_uniform(rng, 3, 60), 1900)))
    if rng.random() < 0.3:
        rubbing = rubbing * np.exp(wander(rng, length, 300))
    if rng.random() < 0.25:
        strokes = np.abs(np.sin(np.pi * rng.uniform(0.7, 5) * np.arange(length) / RATE))
        envelope = strokes ** rng.uniform(1, 4) + 0.03
    else:
        envelope = np.exp(rng.uniform(0.3, 1.5) * wander(rng, length, log_uniform(rng, 1.5, 25)))
    knocks = (rng.random(length) < rng.uniform(0, 5) / RATE) * rng.lognormal(1.5, 1, length)
    return rubbing * envelope + fftconvolve(knocks, _thump(rng, 25, 400))[:length]


def hum(rng: Generator, length: int) -> Doubles:
    mains_hz = one_of(rng, 50, 60) + 0.05 * wander(rng, length, 0.2)
    return harmonics(rng, mains_hz, int(rng.integers(1, 16)))


def music(rng: Generator, length: int) -> Doubles:
    beat, tune = int(RATE * 60 / rng.uniform(55, 180)), np.zeros(length)
    for _ in range(rng.integers(1, 4)):
        step, root_hz = int(beat * one_of(rng, 0.5, 1, 2)), log_uniform(rng, 55, 600)
        pitch_hz = np.repeat(root_hz * 2 ** (rng.integers(0, 13, length // step + 1) / 12), step)[:length]
        decay = np.exp(-(np.arange(length) % step) / step * rng.uniform(0, 6))
        tune += harmonics(rng, pitch_hz, int(rng.integers(1, 6))) * decay
    if rng.random() < 0.6:
        for step, offset, pitch in (
            (beat, 0, (45, 110)),
            (2 * beat, beat, (150, 900)),
            (beat, beat // 2, (300, 1800)),
        ):
            hits = (np.arange(length) % step == offset) * rng.uniform(0, 4)
            tune += fftconvolve(hits, _thump(rng, *pitch))[:length]
    return tune


def siren(rng: Generator, length: int) -> Doubles:
    sweep = np.sin(2 * np.pi * log_uniform(rng, 0.1, 4) * np.arange(length) / RATE)
    sweep = np.sign(sweep) if rng.random() < 0.3 else sweep
    tone = harmonics(rng, log_uniform(rng, 200, 1100) * (1 + rng.uniform(0, 0.4) * sweep), 3)
    return tone * (np.arange(length) % rng.integers(RATE // 3, 3 * RATE) < rng.uniform(0.1, 4) * RATE)


def engine(rng: Generator, length: int) -> Doubles:
    """A motor, a fan or a rotor: it chops or whines, and revs as slowly as a breath."""
    revs = np.exp(one_of(rng, 0.01, 0.1, 0.4) * wander(rng, length, log_uniform(rng, 0.2, 2)))
    turns = np.cumsum(log_uniform(rng, 6, 110) * revs) / RATE
    chopped = coloured_noise(rng, length) * (rng.uniform(0.05, 1) + np.exp(-(turns % 1) * rng.uniform(2, 12)))
    whine = harmonics(rng, log_uniform(rng, 25, 220) * revs, 14)
    return (chopped / rms(chopped) + whine / rms(whine) * from_db(rng.uniform(-25, 8))) * revs**2


def ticking(rng: Generator, length: int) -> Doubles:
    """A clock, footsteps or a tapping finger: as regular as a heart, but one sound to a beat."""
    times = np.cumsum(RATE * log_uniform(rng, 0.2, 1.5) * rng.normal(1, rng.uniform(0, 0.06), length // 500))
    hits = np.zeros(length)
    hits[times[times < length].astype(int)] = 1
    return fftconvolve(hits, _thump(rng, 40, 1500))[:length]


def ecg(rng: Generator, length: int) -> Doubles:
    """The other channel of many recorders: it keeps time with the heart, but is no sound."""
    beat_s, time_s = 60 / log_uniform(rng, 45, 170), np.arange(-RATE // 2, RATE // 2) / RATE
    narrow_s, beat = log_uniform(rng, 0.005, 0.022), np.zeros(RATE)
    for at_s, width_s, size in (
        (-0.16 * beat_s**0.3, 0.025, rng.uniform(0, 0.25)),
        (-2.5 * narrow_s, narrow_s, -rng.uniform(0, 0.25)),
        (0, narrow_s, 1),
        (2.5 * narrow_s, narrow_s, -rng.uniform(0, 0.7)),
        (rng.uniform(0.22, 0.32) * beat_s**0.5, rng.uniform(0.02, 0.07), rng.uniform(-0.2, 0.5)),
    ):
        beat += size * np.exp(-0.5 * ((time_s - at_s) / width_s) ** 2)
    times = np.cumsum(RATE * beat_s * rng.normal(1, rng.uniform(0, 0.05), length // 1000))
    return fftconvolve(np.bincount(times[times < length].astype(int), minlength=length), beat, "same")


KINDS: dict[str, Callable[[Generator, int], Doubles]] = {
    "handling": handling,
    "hum": hum,
    "music": music,
    "siren": siren,
    "engine": engine,
    "ticking": ticking,
    "air": coloured_noise,
    "ecg": ecg,
}


def synthesize(kind: str, rng: Generator, length: int) -> Floats:
    """One kind of sound over a little room noise, at a tenth of full scale."""
    sound = KINDS[kind](rng, length)
    sound = sound / rms(sound) + from_db(rng.uniform(-55, -12)) * coloured_noise(rng, length)
    return (0.1 * sound).astype(np.float32)
