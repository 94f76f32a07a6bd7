"""Simulated breaths, wheezes and crackles, and the rubbing and voices that pass for them."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve, find_peaks

from stetho.arrays import Doubles, Floats
from stetho.dsp.bandpass import Bandpass
from stetho_lab.synthesis.basics import (
    RATE,
    Spans,
    band_levels,
    band_noise,
    coloured_noise,
    from_db,
    lay,
    log_uniform,
    one_of,
    rms,
    wander,
)
from stetho_lab.synthesis.hearts import textbook_heart
from stetho_lab.synthesis.noise import harmonics

BREATH_BAND_HZ = (150, 1000)
_CLICK = 96  # samples


def textbook_breath(rng: Generator, length: int, with_heart: bool) -> tuple[Floats, Spans]:
    breath_s = 60 / (log_uniform(rng, 5.5, 85) if rng.random() < 0.55 else rng.uniform(5.5, 20))
    in_share = rng.uniform(0.22, 0.45)
    rest, out_share, out_size = (
        one_of(rng, 0, rng.uniform(0, 0.08)),
        rng.uniform(0.25, 0.47),
        log_uniform(rng, 0.08, 1.3),
    )
    starts_s = np.cumsum(breath_s * rng.lognormal(0, rng.uniform(0, 0.1), length // 2000 + 4))
    starts_s -= breath_s * rng.uniform(1.4, 2.4)
    along = np.interp(np.arange(length) / RATE, starts_s, np.arange(len(starts_s))) % 1
    floor = coloured_noise(rng, length) if rng.random() < 0.5 else rng.standard_normal(length)
    sound, sharpness = floor * from_db(rng.uniform(-60, -10)), rng.uniform(0.5, 2)
    low_hz, high_hz = log_uniform(rng, 50, 220), log_uniform(rng, 320, 1500)
    for part, size, duller in (
        (along / in_share, 1, 1),
        ((along - in_share - rest) / out_share, out_size, rng.uniform(0.72, 1.1)),
    ):
        rustle = band_noise(rng, length, (low_hz, high_hz * duller))
        rustle += band_noise(rng, length, (low_hz, 1900)) * from_db(rng.uniform(-45, -10))
        sound += size * np.sin(np.pi * part.clip(0, 1)).clip(0) ** sharpness * rustle
    if with_heart:
        sound += textbook_heart(rng, length)[0] * from_db(rng.uniform(-6, 22))
    return (0.05 * sound).astype(np.float32), [(a, b, "normal") for a, b in pairwise(starts_s)]


def wheeze(rng: Generator, length: int, pitch_hz: float) -> Floats:
    along = np.linspace(0, 1, length)
    glide = rng.uniform(-0.25, 0.2) * along + rng.uniform(-0.1, 0.15) * np.sin(np.pi * along)
    phase = (
        2 * np.pi * np.cumsum(pitch_hz * (1 + glide + rng.uniform(0, 0.015) * wander(rng, length, 40))) / RATE
    )
    tone = np.sin(phase)
    for ratio in rng.choice([2, rng.uniform(1.2, 1.8), rng.uniform(0.6, 2.8)], 2, replace=False):
        tone += rng.random() ** 2 * 0.6 * np.sin(phase * ratio) * (pitch_hz * ratio < 1600)
    swell = np.sin(np.pi * along).clip(0) ** 0.5 * np.exp(0.3 * wander(rng, length, 40))
    return (tone * swell).astype(np.float32)


def crackle_shapes(rng: Generator) -> Floats:
    """One chest's crackles, fine or coarse: about two cycles that widen as they fade."""
    pitch_hz, shapes = log_uniform(rng, 170, 900), np.zeros((8, _CLICK), np.float32)
    for shape in shapes:
        along = np.linspace(0, 1, int(np.clip(2.5 * RATE / pitch_hz * rng.uniform(0.7, 1.6), 12, _CLICK)))
        shape[: len(along)] = np.sin(5 * np.pi * along**0.7) * np.sin(np.pi * along**0.5) ** 2
    return shapes


def clicks_in(sound: Floats) -> Floats:
    """The pops that stand far above the breath around them, cut out and each scaled to a peak of 1."""
    sound = Bandpass((120, 1800), RATE).push(sound)
    level = np.sqrt(uniform_filter1d(np.square(sound), 12).clip(0))
    peaks = find_peaks(level, height=3 * np.median(level), distance=_CLICK // 2)[0] - _CLICK // 3
    window = np.sin(np.pi * np.linspace(0, 1, _CLICK) ** 0.63).clip(0) ** 2
    cuts = [sound[at : at + _CLICK] * window for at in peaks if 0 <= at < len(sound) - _CLICK]
    return np.array([cut / np.abs(cut).max() for cut in cuts], np.float32).reshape(-1, _CLICK)


def crackles(rng: Generator, length: int, shapes: Floats, per_s: float) -> Floats:
    sound = np.zeros(length, np.float32)
    for start in rng.integers(max(length - _CLICK, 1), size=max(3, int(length / RATE * per_s))):
        lay(sound, start, shapes[rng.integers(len(shapes))] * rng.lognormal(0, 0.45))
    return sound


def _skin_response(rng: Generator) -> Doubles:
    """What a chestpiece makes of one slip of the skin: a step, a ring of its own, and often a thump."""
    time_s = np.arange(RATE // 12) / RATE
    response = np.exp(-time_s / log_uniform(rng, 0.0002, 0.02)) * one_of(rng, 0.1, 1, 3)
    for pitch_hz, decay_s in (((90, 1200), (0.001, 0.012)), ((25, 120), (0.006, 0.03))):
        ring = np.sin(2 * np.pi * log_uniform(rng, *pitch_hz) * time_s) * np.exp(
            -time_s / log_uniform(rng, *decay_s)
        )
        response += ring * one_of(rng, 0, 1, 3)
    return response


def rubbing(rng: Generator, length: int) -> Floats:
    """Bursts of slips and scrapes that keep no time with the breath."""
    slips, scrape, mean_s = np.zeros(length), np.zeros(length), log_uniform(rng, 0.08, 1.5)
    per_s, unevenness = log_uniform(rng, 4, 90), one_of(rng, 0.12, 0.5, 1, 1)
    for start in rng.integers(
        -RATE // 2, length, max(1, round(length / RATE * rng.uniform(0.1, 0.9) / mean_s))
    ):
        span, size = int(RATE * mean_s * rng.lognormal(0, 0.7)) + 80, rng.lognormal(0, 0.7)
        steps = rng.lognormal(0, unevenness, span // 20) * RATE / (per_s * rng.lognormal(0, 0.5))
        at = start + np.append(0, np.cumsum(steps)).astype(int)
        at = at[(at >= 0) & (at < min(start + span, length))]
        slips[at] += size * rng.lognormal(0, rng.uniform(0.3, 1), len(at)) * one_of(rng, -1, 1)
        lay(scrape, start, size * np.hanning(span))
    sound = fftconvolve(slips, _skin_response(rng))[:length]
    scrape *= band_noise(rng, length, (30, log_uniform(rng, 150, 1900))) * np.exp(
        0.7 * wander(rng, length, 60)
    )
    sound = sound / rms(sound) + scrape / rms(scrape) * one_of(rng, 0, from_db(rng.uniform(-20, 3)))
    if rng.random() < 0.25:  # the low part of a knock overloads the input, which then clicks
        knocks = 8 * band_noise(rng, length, (5, 40)) * np.abs(scrape) / rms(scrape)
        sound = (sound + knocks).clip(-12, 12)
    return sound.astype(np.float32)


def creaking(rng: Generator, length: int) -> Floats:
    """A diaphragm that sticks and slips: trains of dull pulses, each like the last."""
    per_s = log_uniform(rng, 8, 55) * np.exp(0.45 * wander(rng, length, 3))
    slips = np.diff(np.floor(np.cumsum(per_s) / RATE), prepend=0) * rng.lognormal(
        0, rng.uniform(0.1, 0.6), length
    )
    slips *= (wander(rng, length, log_uniform(rng, 1, 6)) + rng.uniform(-0.6, 0.8)).clip(0, 1)
    time_s = np.arange(RATE // 16) / RATE
    pulse = time_s * np.exp(-time_s / log_uniform(rng, 0.0008, 0.004))
    ring = np.sin(2 * np.pi * rng.uniform(130, 300) * time_s) * time_s
    ring *= np.exp(-time_s / log_uniform(rng, 0.002, 0.007))
    response = pulse / rms(pulse) + ring / rms(ring) * from_db(rng.uniform(-20, 3))
    return fftconvolve(slips, response)[:length].astype(np.float32)


def cough(rng: Generator, pitch_hz: float) -> Floats:
    """A bang, a rush of air, and often a voiced end that falls in pitch."""
    length = int(RATE * rng.uniform(0.15, 0.45))
    along = np.linspace(0, 1, length)
    bang = np.exp(-along / rng.uniform(0.08, 0.4)) + rng.uniform(0, 0.35) * (1 - along)
    sound = band_noise(rng, length, (40, 1900)) * bang
    if rng.random() < 0.75:
        start = rng.uniform(0.15, 0.55)
        voiced = harmonics(rng, pitch_hz * (1.15 - rng.uniform(0, 0.6) * along**2), 9)
        swell = np.sin(np.pi * ((along - start) / (1 - start)).clip(0)).clip(0)
        sound += voiced / rms(voiced) * swell * from_db(rng.uniform(-16, 0))
    return sound.astype(np.float32)


def through_chest(rng: Generator, sound: Floats) -> Floats:
    dull = Bandpass((log_uniform(rng, 40, 150), log_uniform(rng, 250, 1300)), RATE).push(sound)
    return dull + sound * np.float32(from_db(rng.uniform(-50, -15)))


def opening_cough(sound: Floats) -> Floats:
    """What stands 20 dB above the breathing in the first 3 s. It is empty if nothing does."""
    hop = RATE // 50
    levels = band_levels(sound, BREATH_BAND_HZ, hop)
    loud = np.flatnonzero(levels[:150] > 10 * np.median(levels))
    if len(loud) < 4:
        return sound[:0]
    last = loud[np.argmax(np.diff(loud, append=10**6) > 15)]
    cough = sound[max(loud[0] - 2, 0) * hop : (last + 5) * hop]
    return cough * np.hanning(len(cough)).astype(np.float32) ** 0.25 if last - loud[0] >= 3 else sound[:0]
