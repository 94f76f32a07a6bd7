"""Streaming polyphase resampling between any two whole rates."""

import math
from functools import lru_cache

import numpy as np

from stetho.arrays import Floats, Integers
from stetho.dsp.design import kaiser_lowpass
from stetho.dsp.jit import aligned_zeros, cleaned, kernel
from stetho.dsp.simd import LANES, load, multiply_add, total, zeros

_CHUNK = 4096
_TAP_MULTIPLE = 2 * LANES


@lru_cache(maxsize=32)
def _phases(up: int, down: int, passband_share: float) -> tuple[Floats, int]:
    """Each phase's taps, oldest sample first, and the filter's half length at the common rate."""
    lower_rate = 1 / max(up, down)
    taps = up * kaiser_lowpass(lower_rate / 2, (1 - 2 * passband_share) * lower_rate)
    width = -(-len(taps) // (up * _TAP_MULTIPLE)) * _TAP_MULTIPLE
    table = aligned_zeros(up * width)
    table[:] = np.pad(taps, (0, up * width - len(taps))).reshape(width, up).T[:, ::-1].ravel()
    return table, len(taps) // 2


@kernel
def _resample(samples: Floats, phases: Floats, history: Floats, state: Integers, out: Floats) -> None:
    up, down, newest, phase = state  # `newest`: the last input that the next output needs
    width, whole_step, phase_step = len(phases) // up, down // up, down % up
    written = 0
    for start in range(0, len(samples), _CHUNK):
        chunk, fresh = samples[start : start + _CHUNK], history[width:]
        for n in range(len(chunk)):
            fresh[n] = cleaned(chunk[n])
        while newest < len(chunk):
            even = odd = zeros()
            for tap in range(0, width, _TAP_MULTIPLE):
                row, oldest = phase * width + tap, newest + 1 + tap
                even = multiply_add(load(phases, row), load(history, oldest), even)
                odd = multiply_add(load(phases, row + LANES), load(history, oldest + LANES), odd)
            out[written] = total(even + odd)
            written += 1
            newest, phase = newest + whole_step, phase + phase_step
            if phase >= up:
                newest, phase = newest + 1, phase - up
        newest -= len(chunk)
        kept = history[len(chunk) :]
        for n in range(width):
            history[n] = kept[n]
    state[2], state[3] = newest, phase


class Resampler:
    """Output sample m stands at time m / output_rate exactly, and comes out `delay_s` later.

    The response is flat up to `passband_share` of the lower rate, and nothing aliases into that band.
    """

    def __init__(self, input_rate: int, output_rate: int, passband_share: float = 0.4) -> None:
        common = math.gcd(input_rate, output_rate)
        self._up, self._down = output_rate // common, input_rate // common
        self._phases, half = _phases(self._up, self._down, passband_share)
        self._history = np.zeros(len(self._phases) // self._up + _CHUNK, np.float32)
        self._state = np.array([self._up, self._down, *divmod(half, self._up)], np.int64)
        self._next_output = half  # on the common rate's clock, counted from the next input
        self.delay_s = 0.0 if input_rate == output_rate else half / (self._up * input_rate)

    def push(self, samples: Floats) -> Floats:
        if self._up == self._down:
            return samples
        span = len(samples) * self._up - self._next_output
        count = max(0, -(-span // self._down))
        self._next_output = count * self._down - span
        out = np.empty(count, np.float32)
        _resample(samples, self._phases, self._history, self._state, out)
        return out
