"""A simulated patient. Nothing here is a recording, and no model was trained on it."""

from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np
from numpy.random import Generator

from stetho.arrays import Doubles, Floats
from stetho.dsp.bandpass import Bandpass
from stetho.errors import ChoiceError
from stetho.findings import DEFAULT_MODE, modes_in
from stetho.sources.base import Block, Source

RATE = 4000
PLACEMENT_S, MOVE_S = 18, 2
# What is heard at each placement in turn.
PATIENTS = {
    "heart": {
        "changing": ("normal", "murmur"),
        "normal": ("normal",),
        "murmur": ("murmur",),
        "diastolic": ("diastolic",),
        "irregular": ("irregular",),
    },
    "lung": {
        "changing": ("normal", "wheeze", "crackles"),
        "normal": ("normal",),
        "wheeze": ("wheeze",),
        "crackles": ("crackles",),
    },
}
Stretches = list[tuple[str, float, float]]


def _noise(rng: Generator, length: int, low_hz: float, high_hz: float, steepness: float = 1.0) -> Doubles:
    """Noise of unit level. As through a chest wall, it falls off smoothly above its band."""
    hz = np.fft.rfftfreq(length, 1 / RATE)
    shape = (hz / low_hz) ** 2 / (1 + (hz / low_hz) ** 2) / (1 + (hz / high_hz) ** 2) ** steepness
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * shape, length)
    return noise / noise.std()


def _swell(length: int, power: float = 1.0) -> Doubles:
    return np.sin(np.linspace(0, np.pi, length)).clip(0) ** power


def _valve_sound(rng: Generator, pitch_hz: float, length_s: float) -> Doubles:
    """Two valves closing a moment apart, each a few modes that ring and die away."""
    time_s = np.arange(round(0.2 * RATE)) / RATE
    sound = np.zeros(len(time_s))
    for delay_s, size in ((0, 1), (rng.uniform(0.018, 0.026), 0.6)):
        age = (time_s - delay_s).clip(0) / length_s
        for overtone, share in ((0.6, 0.7), (1, 1), (1.7, 0.45), (2.8, 0.12)):
            ring = np.sin(2 * np.pi * pitch_hz * overtone * rng.uniform(0.95, 1.05) * age * length_s)
            sound += size * share * ring * age**2 * np.exp(-(7 + 1.5 * overtone) * age)
    return sound / np.abs(sound).max()


def _mix(sound: Doubles, start_s: float, part: Doubles) -> None:
    room = sound[round(start_s * RATE) :][: len(part)]
    room += part[: len(room)]


def heart_sound(
    rng: Generator, kind: str, length_s: float, bpm: float = 78, unevenness: float = 0.015
) -> tuple[Doubles, Stretches]:
    """The sound, and the true times of its S1 and S2."""
    length = round(length_s * RATE)
    sound = 0.012 * _noise(rng, length, 15, 45) + 0.0004 * rng.standard_normal(length)
    systole_s = float(np.interp(bpm, [40, 60, 100, 150, 200], [0.37, 0.33, 0.265, 0.195, 0.15]))
    unevenness = 0.24 if kind == "irregular" else unevenness
    brevity, truth, beat_s = min(1, systole_s / 0.27), [], 0.25
    while beat_s < length_s:
        breathing = np.sin(2 * np.pi * beat_s / 4.2)
        period_s = max(
            60 / bpm * (1 + 0.02 * breathing + unevenness * rng.standard_normal()), systole_s + 0.13
        )
        _mix(sound, beat_s, 0.34 * (1 + 0.12 * breathing) * _valve_sound(rng, 52, 0.11 * brevity))
        _mix(sound, beat_s + systole_s, 0.27 * (1 - 0.1 * breathing) * _valve_sound(rng, 72, 0.075 * brevity))
        truth += [
            ("S1", beat_s, beat_s + 0.1 * brevity),
            ("S2", beat_s + systole_s, beat_s + systole_s + 0.08 * brevity),
        ]
        if kind == "murmur":
            count = round((systole_s - 0.04) * RATE)
            _mix(sound, beat_s + 0.05, 0.04 * _swell(count, 0.6) * _noise(rng, count, 110, 230, 2))
        elif kind == "diastolic":
            count = round(min(period_s - systole_s - 0.06, 0.42) * RATE)
            fading = _swell(count, 0.3) * np.linspace(1, 0.3, count)
            _mix(sound, beat_s + systole_s + 0.05, 0.03 * fading * _noise(rng, count, 130, 280, 2))
        beat_s += period_s
    return sound, truth


def _wheeze(rng: Generator, count: int) -> Doubles:
    pitch_hz = rng.uniform(370, 410) * (1 + 0.06 * _swell(count) - np.linspace(0, 0.1, count))
    phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + 0.008 * _noise(rng, count, 1, 12))) / RATE
    return (
        (np.sin(phase) + 0.2 * np.sin(2 * phase)) * _swell(count, 0.5) * (1 + 0.2 * _noise(rng, count, 1, 10))
    )


def _crackles(rng: Generator, count: int) -> Doubles:
    sound, time_s = np.zeros(count), np.arange(80) / RATE
    for start_s in np.append(0, rng.uniform(0, count / RATE - 0.02, round(22 * count / RATE))):
        pop = np.sin(2 * np.pi * rng.uniform(220, 480) * time_s) * np.exp(-time_s / 0.0035)
        _mix(sound, start_s, pop * rng.lognormal(0, 0.45) * rng.choice([-1, 1]))
    return sound


def lung_sound(rng: Generator, kind: str, length_s: float, per_min: float = 18) -> tuple[Doubles, Stretches]:
    """The sound, and the true times of its wheezes or crackles."""
    length = round(length_s * RATE)
    sound = 0.25 * heart_sound(rng, "normal", length_s)[0] + 0.002 * _noise(rng, length, 60, 200)
    truth, breath_s = [], 0.3
    while breath_s < length_s:
        period_s = 60 / per_min * rng.uniform(0.95, 1.05)
        in_s, out_s = 0.38 * period_s, 0.45 * period_s
        for start_s, span_s, level, top_hz in (
            (breath_s, in_s, 0.03, 260),
            (breath_s + in_s, out_s, 0.011, 200),
        ):
            count = round(span_s * RATE)
            _mix(
                sound,
                start_s,
                level * rng.uniform(0.85, 1.15) * _swell(count) * _noise(rng, count, 90, top_hz, 1.2),
            )
        if kind == "wheeze":
            truth.append((kind, breath_s + in_s + 0.1 * out_s, breath_s + in_s + 0.8 * out_s))
            _mix(sound, truth[-1][1], 0.025 * _wheeze(rng, round(0.7 * out_s * RATE)))
        elif kind == "crackles":
            truth.append((kind, breath_s + 0.35 * in_s, breath_s + 0.95 * in_s))
            _mix(sound, truth[-1][1], 0.17 * _crackles(rng, round(0.6 * in_s * RATE)))
        breath_s += period_s
    return sound, truth


def moving_sound(rng: Generator, length_s: float = MOVE_S) -> Doubles:
    """The chestpiece scrapes off the skin, crosses the air and lands."""
    length = round(length_s * RATE)
    sound = 0.002 * _noise(rng, length, 30, 500)
    for start_s in (0, length_s - 0.4):
        _mix(
            sound,
            start_s,
            0.12 * _swell(1600) * _noise(rng, 1600, 25, 250) * np.abs(_noise(rng, 1600, 1, 15)),
        )
    return sound


SOUNDS: dict[str, Callable[..., tuple[Doubles, Stretches]]] = {"heart": heart_sound, "lung": lung_sound}


class SimulatedPatient(Source):
    """Goes on for as long as it is read, and is the same each time."""

    rate = RATE

    def __init__(self, mode: str = DEFAULT_MODE, patient: str = "changing", seed: int = 0) -> None:
        known = dict.fromkeys(name for one in modes_in(mode) for name in PATIENTS[one])
        if patient not in known:
            raise ChoiceError(f"there is no {mode} patient {patient!r}; choose from {', '.join(known)}")
        self.name = f"simulated patient ({patient})"
        self.kinds = [(one, kind) for one in modes_in(mode) for kind in PATIENTS[one].get(patient, ())]
        self._seed = seed
        self.round_s = len(self.kinds) * (PLACEMENT_S + MOVE_S) - MOVE_S

    def sounds(self) -> Iterator[Doubles]:
        rng = np.random.default_rng(self._seed)
        for mode, kind in cycle(self.kinds):
            yield SOUNDS[mode](rng, kind, PLACEMENT_S)[0]
            if len(self.kinds) > 1:
                yield moving_sound(rng)

    def blocks(self) -> Iterator[Block]:
        chestpiece, position = Bandpass((12, 1800), RATE), 0
        for sound in self.sounds():
            samples: Floats = chestpiece.push(sound.astype(np.float32))
            yield Block(samples, position)
            position += len(samples)

    def close(self) -> None:
        """It holds nothing open."""
