"""Samples in, MFCC frames out."""

import numpy as np
from numpy.typing import ArrayLike

from stetho.arrays import Floats
from stetho.dsp.bandpass import bandpass_state
from stetho.dsp.jit import aligned_zeros, as_samples
from stetho.dsp.mfcc import lay_out, push_samples
from stetho.dsp.resample import Resampler
from stetho.dsp.spec import FeatureSpec, checked_rate


def resampler_for(spec: FeatureSpec, input_rate: int) -> Resampler:
    """A resampler that keeps the spec's band whole, with as little delay as that allows."""
    top_share = spec.mel_span_hz[1] / spec.sample_rate
    least_share = 0.3 if input_rate > spec.sample_rate else 0.4
    return Resampler(input_rate, spec.sample_rate, passband_share=min(max(least_share, top_share), 0.475))


class FrontEnd:
    """Resampling, bandpass, framing and MFCC. The output does not depend on how the input is cut.

    Frame i covers samples i * hop to i * hop + window at the spec's rate, with no padding.
    """

    def __init__(self, spec: FeatureSpec, input_rate: int | None = None) -> None:
        self.spec = spec
        self.input_rate = checked_rate("input_rate", spec.sample_rate if input_rate is None else input_rate)
        self.reset()

    def reset(self) -> None:
        """Forget all sound so far."""
        spec = self.spec
        plan, memory = lay_out(spec)
        self._plan, self._memory = plan.copy(), aligned_zeros(len(memory))
        self._memory[:] = memory
        self._bandpass = bandpass_state(spec.band_hz, spec.sample_rate)
        self._resampler = (
            None if self.input_rate == spec.sample_rate else resampler_for(spec, self.input_rate)
        )
        self._hop, self._width = spec.hop, spec.n_mfcc
        self._surplus = spec.hop - spec.window  # a frame is due each time this reaches `hop`

    @property
    def resampler_delay_s(self) -> float:
        return self._resampler.delay_s if self._resampler else 0.0

    @property
    def delay_s(self) -> float:
        """From the sound at a frame's centre to the frame."""
        return self.resampler_delay_s + self.spec.window_s / 2

    def push(self, samples: ArrayLike) -> Floats:
        """Take (n,) samples and return the frames that they complete, as a new (frames, n_mfcc) array."""
        sound = as_samples(samples)
        if self._resampler is not None:
            sound = self._resampler.push(sound)
        surplus = self._surplus + len(sound)
        count = surplus // self._hop if surplus > 0 else 0
        self._surplus = surplus - count * self._hop
        out = np.empty((count, self._width), np.float32)
        push_samples(sound, self._plan, self._memory, self._bandpass, out)
        return out
