"""The listening filters and the volume, and the guard against howling."""

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.dsp.resample import Resampler
from stetho.sinks.playback.drift import CEILING

FILTERS_HZ = {"bell": (20, 200), "diaphragm": (100, 1000), "wide": (20, 1800)}
_BLEND_S = 0.03
_HOWL_RATE, _HOWL_BLOCK, _HOWL_BLOCKS = 4000, 400, 7


class Tone:
    """All filters run all the time, and any change is a blend between them, so nothing clicks."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._filters = [Bandpass((low, min(high, 0.45 * rate)), rate) for low, high in FILTERS_HZ.values()]
        self._gains = np.zeros(len(FILTERS_HZ))

    def push(self, samples: Floats, name: str, gain: float) -> Floats:
        wanted = gain * np.array([name == other for other in FILTERS_HZ])
        left = np.exp(-np.arange(1, len(samples) + 1) / (_BLEND_S * self._rate))
        gains = wanted[:, None] + (self._gains - wanted)[:, None] * left
        self._gains = gains[:, -1]
        return (gains * [one.push(samples) for one in self._filters]).sum(axis=0).astype(np.float32)


class HowlDetector:
    """Feedback is one loud tone that keeps its pitch. A wheeze glides, and hum is lower."""

    def __init__(self, rate: int) -> None:
        self._resampler, self._waiting = Resampler(rate, _HOWL_RATE), np.zeros(0, np.float32)
        self._pitch, self._blocks = 0, 0

    def push(self, samples: Floats) -> bool:
        """Whether a howl has just been recognised."""
        self._waiting, howling = np.concatenate([self._waiting, self._resampler.push(samples)]), False
        while len(self._waiting) >= _HOWL_BLOCK:
            block, self._waiting = np.split(self._waiting, [_HOWL_BLOCK])
            power = np.abs(np.fft.rfft(block * np.hanning(_HOWL_BLOCK))) ** 2
            pitch = int(power.argmax())
            tonal = (
                pitch > 6
                and power[pitch - 2 : pitch + 3].sum() > 0.7 * power.sum()
                and block.std() > CEILING / 3
            )
            if not tonal or abs(pitch - self._pitch) > 1:
                self._pitch, self._blocks = pitch, 0
            elif self._blocks + 1 == _HOWL_BLOCKS:
                self._blocks, howling = 0, True
            else:
                self._blocks += 1
        return howling
