"""What can be told about a set-up from a few seconds of its sound."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stetho.analysis.analyzers import Analyzers
from stetho.analysis.gate import CLIPPED_ABOVE, Gate
from stetho.arrays import Doubles, Floats
from stetho.dsp.hum import HumCanceller
from stetho.dsp.resample import Resampler
from stetho.findings import BOTH

_RATE = 4000
_LOW_END_MISSING_DB = -12.0  # a chest, and even a room, is louder at 30 to 80 Hz than at 250 to 600


class Check(NamedTuple):
    name: str
    passed: bool
    finding: str
    cure: str = ""


def stethoscope_channel(frames: Floats, rate: int) -> int:
    """Counted from 1."""
    analyzers = Analyzers(BOTH, rate)
    return analyzers.push_channels(frames).channel


def _alike(one: Floats, other: Floats) -> bool:
    return bool(min(np.std(one - other), np.std(one + other)) < 0.5 * other.std())


def _density(sound: Floats) -> Doubles:
    """Mean power in each hertz."""
    seconds = np.lib.stride_tricks.sliding_window_view(sound, _RATE)[:: _RATE // 4]
    return np.mean(np.abs(np.fft.rfft(seconds * np.hanning(_RATE))) ** 2, axis=0) + 1e-30


def _hum_check(sound: Floats) -> Check:
    canceller = HumCanceller(_RATE)
    rest, tones = canceller.push(sound)[-_RATE:], canceller.steady_tones()
    if np.linalg.norm(list(tones.values())) <= 0.3 * rest.std():
        return Check("hum", True, "no strong mains hum")
    mains_hz = max((50, 60), key=lambda base: sum(level for hz, level in tones.items() if hz % base == 0))
    cure = "Run the laptop on its battery, and move the cable away from power leads."
    return Check("hum", False, f"mains hum at {mains_hz} Hz", cure)


def sound_checks(frames: Floats, rate: int, channel: int | None) -> Iterator[Check]:
    """`frames` has shape (channels, n) and lasts 2 s or more. `channel` counts from 1, if one is set."""
    if not np.ptp(frames, axis=1).any():
        cure = "Give this terminal permission to use the microphone, unmute the input, and switch the stethoscope on."
        yield Check("signal", False, "the input is all zeros", cure)
        return
    best = stethoscope_channel(frames, rate)
    samples = np.ascontiguousarray(frames[best - 1])
    yield Check("signal", True, f"peak {20 * np.log10(np.abs(samples).max() + 1e-9):.0f} dBFS")
    if channel and channel != best and not _alike(frames[channel - 1], samples):
        finding = f"channel {channel} is chosen, but the sound is on channel {best}"
        yield Check("channel", False, finding, f"Give --channel {best}, or leave the choice to stetho.")
    else:
        yield Check("channel", True, f"the sound is on channel {best} of {len(frames)}")

    gate = Gate(rate, (len(samples) + 1) / rate)
    gate.pass_sound(samples[gate.find_sound(samples) :])
    if (clipped := gate.clipped_share(0)) >= CLIPPED_ABOVE / 4:
        yield Check(
            "clipping",
            False,
            f"{clipped:.0%} of samples are clipped",
            "Turn the input volume down, and switch off any boost.",
        )
    else:
        yield Check("clipping", True, "no clipping")

    sound = Resampler(rate, _RATE).push(np.subtract(samples, samples.mean(), dtype=np.float32))
    yield _hum_check(sound)
    density = _density(sound)
    # Medians, so that a line of hum counts for nothing.
    if 10 * np.log10(np.median(density[30:80]) / np.median(density[250:600])) < _LOW_END_MISSING_DB:
        cure = "Turn off noise suppression and audio enhancements for this input, and do not use Bluetooth."
        yield Check("low end", False, "sound below 100 Hz has been removed, as speech processing does", cure)
    else:
        yield Check("low end", True, "sound below 100 Hz gets through")
