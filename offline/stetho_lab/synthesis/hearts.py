"""Synthetic hearts and breaths, bare as a teaching manikin's, with their timed spans.

They reach rates and a clarity that the corpus lacks, and keep a model from taking either for a finding.
"""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from stetho.arrays import Floats
from stetho_lab.datasets.record import HEART_STATES
from stetho_lab.synthesis.noise import RATE, band_noise, coloured_noise, from_db, log_uniform

Spans = list[tuple[float, float, str]]


def textbook_heart(rng: Generator, length: int) -> tuple[Floats, Spans]:
    beat_s, time_s = 60 / log_uniform(rng, 35, 215), np.arange(length) / RATE
    systole_s = min(0.34 * beat_s**0.5 * rng.uniform(0.88, 1.1), beat_s * rng.uniform(0.4, 0.48), 0.44)
    first_s, first_hz = min(rng.uniform(0.07, 0.14), 0.55 * systole_s), log_uniform(rng, 30, 100)
    sounds = (
        (0, first_s, first_hz, 1.0),
        (
            systole_s,
            first_s * rng.uniform(0.65, 0.95),
            first_hz * rng.uniform(1.05, 1.9),
            log_uniform(rng, 0.35, 1.3),
        ),
    )
    peak, overtone, unevenness = (
        rng.choice([0.5, rng.uniform(0.05, 0.5)]),
        rng.random() ** 2 * 0.6,
        rng.choice([0, 0.02, 0.12]),
    )
    floor = coloured_noise(rng, length) if rng.random() < 0.5 else rng.standard_normal(length)
    sound, start_s = floor * from_db(rng.uniform(-70, -22)), -rng.uniform(0, beat_s)
    states: Spans = []
    while start_s < time_s[-1]:
        for offset_s, length_s, pitch_hz, size in sounds:
            at = slice(*np.searchsorted(time_s, start_s + offset_s + np.array([-0.5, 1.5]) * length_s))
            age_s = time_s[at] - start_s - offset_s - peak * length_s
            envelope = np.exp(-2.5 * (age_s / (length_s * np.where(age_s < 0, peak, 1 - peak))) ** 2)
            turn = 2 * np.pi * pitch_hz * age_s
            sound[at] += size * envelope * (np.sin(turn) + overtone * np.sin(2.1 * turn))
        next_s = max(beat_s * rng.lognormal(0, unevenness), 2.05 * systole_s)
        edges_s = start_s + np.array([0, first_s, systole_s, systole_s + sounds[1][1], next_s])
        states += zip(edges_s[:-1], edges_s[1:], HEART_STATES, strict=True)
        start_s += next_s
    return (0.3 * sound).astype(np.float32), states


def textbook_breath(rng: Generator, length: int) -> tuple[Floats, Spans]:
    breath_s, low_hz = 60 / log_uniform(rng, 8, 65), log_uniform(rng, 50, 200)
    in_share, out_share, out_size = (
        rng.uniform(0.3, 0.45),
        rng.uniform(0.3, 0.55),
        log_uniform(rng, 0.15, 1.1),
    )
    starts_s = np.cumsum(
        breath_s * rng.lognormal(0, rng.uniform(0, 0.1), length // 2000 + 4)
    ) - breath_s * rng.uniform(1.4, 2.4)
    along = np.interp(np.arange(length) / RATE, starts_s, np.arange(len(starts_s))) % 1
    flows = (
        np.sin(np.pi * part.clip(0, 1)).clip(0) for part in (along / in_share, (along - in_share) / out_share)
    )
    envelope = (next(flows) + out_size * next(flows)) ** rng.uniform(0.7, 2)
    rustle = band_noise(rng, length, (low_hz, log_uniform(rng, 300, 1500)))
    rustle += band_noise(rng, length, (low_hz, 1900)) * from_db(rng.uniform(-45, -10))
    floor = coloured_noise(rng, length) if rng.random() < 0.5 else rng.standard_normal(length)
    sound = envelope * rustle + floor * from_db(rng.uniform(-50, -12))
    if rng.random() < 0.5:
        sound += textbook_heart(rng, length)[0] * from_db(rng.uniform(0, 28))
    return (0.05 * sound).astype(np.float32), [(a, b, "normal") for a, b in pairwise(starts_s)]
