"""Samples in, MFCC frames out."""

import numpy as np
from numpy.typing import ArrayLike

from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp.bandpass import bandpass_state
from stetho.dsp.jit import FLOAT32, aligned_copy, as_samples, kernel, unchecked
from stetho.dsp.mfcc import lay_out, push_samples
from stetho.dsp.resample import CHUNK, SCRATCH, Resampler, resample_chunk
from stetho.dsp.spec import FeatureSpec, checked_rate
from stetho.errors import InvalidValueError


def resampler_for(spec: FeatureSpec, input_rate: int) -> Resampler:
    """A resampler that keeps the spec's band whole, with as little delay as that allows."""
    top_share = spec.mel_span_hz[1] / spec.sample_rate
    least_share = 0.26 if input_rate > spec.sample_rate else 0.4
    return Resampler(input_rate, spec.sample_rate, passband_share=min(max(least_share, top_share), 0.475))


@kernel
def _push_resampled(
    samples: Floats,
    rows: Integers,
    taps: Floats,
    plan: Integers,
    memory: Floats,
    bandpass: Doubles,
    out: Floats,
) -> None:
    """Both stages in one call, which costs a live block a third less than two."""
    sound, written = taps[rows[SCRATCH] :], 0
    for start in range(0, len(samples), rows[CHUNK]):
        count = resample_chunk(samples[start : start + rows[CHUNK]], rows, taps, sound)
        written += push_samples(sound[:count], plan, memory, bandpass, out[written:])


_STATE_AND_OUT = ("i8[::1]", "f4[::1]", "f8[::1]", "f4[:, ::1]")
_plain = unchecked(push_samples, "f4[::1]", *_STATE_AND_OUT)
_resampling = unchecked(_push_resampled, "f4[::1]", "i8[::1]", "f4[::1]", *_STATE_AND_OUT)


class FrontEnd:
    """Resampling, bandpass, framing and MFCC. The output does not depend on how the input is cut.

    Frame i covers samples i * hop to i * hop + window at the spec's rate, with no padding.
    """

    def __init__(self, spec: FeatureSpec, input_rate: int | None = None) -> None:
        if not isinstance(spec, FeatureSpec):
            raise InvalidValueError(f"spec must be a FeatureSpec, such as FeatureSpec(), not {spec!r}")
        self.spec = spec
        self.input_rate = checked_rate("input_rate", spec.sample_rate if input_rate is None else input_rate)
        self.reset()

    def reset(self) -> None:
        """Forget all sound so far."""
        spec = self.spec
        plan, memory = lay_out(spec)
        self._plan, self._memory = plan.copy(), aligned_copy(memory)
        self._bandpass = bandpass_state(spec.band_hz, spec.sample_rate)
        resampler = resampler_for(spec, self.input_rate)
        self._resampler = None if self.input_rate == spec.sample_rate else resampler
        self.resampler_delay_s, self._width = resampler.delay_s, spec.n_mfcc
        # On the clock of the rate that both share, a frame is due each time the surplus reaches a hop.
        self._up, self._hop = resampler.up, spec.hop * resampler.down
        self._surplus = (spec.hop - spec.window + 1) * resampler.down - resampler.next_output - 1

    @property
    def delay_s(self) -> float:
        """From the sound at a frame's centre to the frame."""
        return self.resampler_delay_s + self.spec.window_s / 2

    def push(self, samples: ArrayLike) -> Floats:
        """Take (n,) samples and return the frames that they complete, as a new (frames, n_mfcc) array."""
        sound, resampler = as_samples(samples), self._resampler
        surplus = self._surplus + len(sound) * self._up
        count = surplus // self._hop if surplus > 0 else 0
        self._surplus = surplus - count * self._hop
        out = np.empty((count, self._width), FLOAT32)
        if resampler is None:
            _plain()(sound, self._plan, self._memory, self._bandpass, out)
        else:
            _resampling()(
                sound, resampler.plan, resampler.memory, self._plan, self._memory, self._bandpass, out
            )
        return out
