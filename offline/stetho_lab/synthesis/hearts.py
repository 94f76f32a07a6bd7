"""Simulated hearts, bare as a teaching manikin's, and the murmurs and extra sounds that go into any heart.

They reach rates, rhythms and diastolic sounds that the corpus lacks.
"""

import numpy as np
from numpy.random import Generator

from stetho.arrays import Doubles, Floats
from stetho_lab.datasets.record import HEART_STATES
from stetho_lab.synthesis.basics import (
    RATE,
    Spans,
    band_noise,
    coloured_noise,
    from_db,
    lay,
    log_uniform,
    one_of,
    wander,
)


def valve_sound(rng: Generator, length_s: float, pitch_hz: float) -> Doubles:
    """A swell of twice `length_s`, whose loud part is its middle half."""
    peak, overtone = one_of(rng, 0.5, rng.uniform(0.05, 0.5)), rng.random() ** 2 * 0.6
    age_s = np.arange(round(2 * length_s * RATE)) / RATE - (0.5 + peak) * length_s
    envelope = np.exp(-2.5 * (age_s / (length_s * np.where(age_s < 0, peak, 1 - peak))) ** 2)
    turn = 2 * np.pi * pitch_hz * age_s * (1 - rng.uniform(0, 0.2) * age_s / length_s)
    return envelope * (np.sin(turn) + overtone * np.sin(2.1 * turn))


def uneven_intervals(rng: Generator, beat_s: float, count: int) -> Doubles:
    """Steady, with no pattern, in pairs, or with a few early beats."""
    pattern = rng.choice(4, p=[0.55, 0.27, 0.1, 0.08])
    spread = rng.uniform(0.1, 0.3) if pattern == 1 else one_of(rng, 0, 0.02, 0.05)
    early = np.arange(count) % 2 * (pattern == 2) + (rng.random(count) < 0.12) * (pattern == 3)
    return (
        beat_s * rng.lognormal(0, spread, count) * (1 + rng.uniform(0.15, 0.35) * (np.roll(early, 1) - early))
    )


def textbook_heart(rng: Generator, length: int) -> tuple[Floats, Spans]:
    beat_s = 60 / (log_uniform(rng, 28, 270) if rng.random() < 0.5 else rng.uniform(55, 100))
    systole_s = min(0.34 * beat_s**0.5 * rng.uniform(0.88, 1.12), beat_s * rng.uniform(0.4, 0.48), 0.44)
    first_s, first_hz = min(rng.uniform(0.05, 0.14), 0.55 * systole_s), log_uniform(rng, 30, 140)
    second_s = first_s * rng.uniform(0.6, 0.95)
    first = valve_sound(rng, first_s, first_hz)
    second = valve_sound(rng, second_s, first_hz * rng.uniform(0.95, 1.7)) * log_uniform(rng, 0.2, 1.5)
    floor = coloured_noise(rng, length) if rng.random() < 0.5 else rng.standard_normal(length)
    sound, start_s = floor * from_db(rng.uniform(-80, -22)), -rng.uniform(0, beat_s)
    states: Spans = []
    for next_s in uneven_intervals(rng, beat_s, int(1.5 * length / RATE / beat_s) + 3).clip(1.7 * systole_s):
        lay(sound, round((start_s - first_s / 2) * RATE), first)
        lay(sound, round((start_s + systole_s - second_s / 2) * RATE), second)
        edges_s = start_s + np.array([0, first_s, systole_s, systole_s + second_s, next_s])
        states += zip(edges_s[:-1], edges_s[1:], HEART_STATES, strict=True)
        start_s += next_s
    return (0.3 * sound).astype(np.float32), states


def _loudness(sound: Floats, spans: Spans) -> float:
    """The usual peak of the louder heart sound."""
    peaks = [
        np.abs(sound[max(round(a * RATE), 0) : max(round(b * RATE), 0)]).max(initial=0)
        for a, b, state in spans
        if state in ("S1", "S2") and a * RATE < len(sound)
    ]
    return float(np.percentile(peaks or [0], 70))


def add_extra_sound(rng: Generator, sound: Floats, spans: Spans, kind: str) -> None:
    """A `split` second sound, an opening `snap`, or the gallop of a `third` or `fourth` sound. None is a murmur."""
    after_s, pitch_hz, length_s, size = {
        "split": ((0.025, 0.055), (60, 170), (0.03, 0.06), (0.3, 1)),
        "snap": ((0.065, 0.12), (80, 220), (0.02, 0.05), (0.3, 1)),
        "third": ((0.11, 0.2), (28, 80), (0.04, 0.09), (0.15, 0.9)),
        "fourth": ((-0.15, -0.08), (25, 70), (0.04, 0.08), (0.15, 0.7)),
    }[kind]
    extra = valve_sound(rng, rng.uniform(*length_s), log_uniform(rng, *pitch_hz))
    extra *= _loudness(sound, spans) * log_uniform(rng, *size)
    delay_s = rng.uniform(*after_s)
    for start_s, _, state in spans:
        if state == ("S1" if kind == "fourth" else "S2"):
            lay(sound, round((start_s + delay_s) * RATE) - len(extra) // 4, extra * rng.uniform(0.85, 1.15))


def _diastolic_shape(rng: Generator, kind: str) -> tuple[list[float], list[float], float]:
    """Seconds after S2 and the level at each, then the level of a rise before S1."""
    if kind == "blowing":
        return [-0.02, rng.uniform(0, 0.05), rng.uniform(0.22, 0.7)], [0, 1, 0], 0
    start_s, length_s = rng.uniform(-0.02, 0.11), log_uniform(rng, 0.13, 0.5)
    levels = np.array([0, 1, rng.uniform(0.5, 1), one_of(rng, 0, rng.uniform(0.2, 1))])
    rise = log_uniform(rng, 0.7, 3) * (rng.random() < 0.65)
    if rng.random() < 0.25:  # nothing but the rise
        levels, rise = 0 * levels, log_uniform(rng, 1, 3)
    return list(start_s + length_s * np.array([0, 0.15, 0.6, 1])), list(levels), rise


def murmur_envelope(rng: Generator, length: int, spans: Spans, kind: str) -> Doubles:
    """A `systolic` murmur, a diastolic `rumble` with a rise before S1, or a long `blowing` fall after S2."""
    envelope = np.zeros(length)
    begin, edge = one_of(rng, -0.1, rng.uniform(0, 0.55)), rng.uniform(0.1, 1)
    end = one_of(rng, 1.05, rng.uniform(begin + 0.45, 1))
    along = [begin, begin + rng.uniform(0.05, 0.95) * (end - begin), end]
    (after_s, levels, rise), rise_s = _diastolic_shape(rng, kind), rng.uniform(0.11, 0.24)
    for start_s, end_s, state in spans:
        if state == ("systole" if kind == "systolic" else "diastole") and end_s > start_s:
            at = np.arange(max(round((start_s - 0.02) * RATE), 0), min(round((end_s + 0.01) * RATE), length))
            age_s = at / RATE - start_s
            if kind == "systolic":
                shape = np.interp(age_s / (end_s - start_s), along, [edge, 1, edge], left=0, right=0)
            else:
                shape = np.interp(age_s, after_s, levels, left=0)
                shape = np.maximum(
                    shape, np.interp(at / RATE - end_s, [-rise_s, -0.75 * rise_s, 0], [0, 0.4 * rise, rise])
                )
            envelope[at] = shape * rng.uniform(0.8, 1.2)
    return np.convolve(envelope, np.hanning(41) / 20, "same")


def murmur_noise(rng: Generator, length: int, kind: str) -> Floats:
    """Of unit level. A few are musical, as a wheeze is."""
    low_hz = log_uniform(rng, *{"rumble": (30, 115), "blowing": (80, 280), "systolic": (45, 260)}[kind])
    noise = band_noise(rng, length, (low_hz, min(low_hz * rng.uniform(1.8, 4.5), 900)))
    noise += band_noise(rng, length, (low_hz, 1000)) * np.float32(from_db(rng.uniform(-45, -15)))
    if kind != "rumble" and rng.random() < 0.15:
        phase = 2 * np.pi * np.cumsum(1.5 * low_hz * (1 + 0.04 * wander(rng, length, 12))) / RATE
        noise = (0.4 * noise + 1.2 * np.sin(phase) + rng.random() * np.sin(2 * phase)).astype(np.float32)
    return noise
