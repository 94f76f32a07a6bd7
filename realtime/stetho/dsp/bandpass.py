"""The Butterworth bandpass, as four second-order sections in float64."""

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.dsp.design import butterworth_bandpass
from stetho.dsp.jit import cleaned, helper, kernel

# A tone this faint, at a quarter of the rate, keeps the recursion out of slow subnormal numbers
# during silence, and is zero as a float32.
_TRICKLE = 1e-100


def bandpass_state(band_hz: tuple[float, float] | None, rate_hz: int) -> Doubles:
    """The gain, eight feedback coefficients, ten delayed values and two of the trickle. Empty for no filter."""
    if band_hz is None:
        return np.zeros(0)
    gain, feedback = butterworth_bandpass(band_hz, rate_hz)
    return np.concatenate([[gain], -feedback.ravel(), np.zeros(10), [_TRICKLE, 0]])


@helper
def run_bandpass(samples: Floats, state: Doubles, out: Floats) -> None:
    if len(state) == 0:
        for n in range(len(samples)):
            out[n] = cleaned(samples[n])
        return
    # Unrolled by hand so that all four sections overlap in the pipeline. Each waits for the last by one addition only.
    gain, p1, p2, q1, q2, r1, r2, s1, s2, x1, x2, a1, a2, b1, b2, c1, c2, d1, d2, t1, t2 = state
    for n in range(len(samples)):
        x = np.float64(cleaned(samples[n])) + t1
        a = x + (p1 * a1 + (p2 * a2 - x2))
        b = a + (q1 * b1 + (q2 * b2 - a2))
        c = b + (r1 * c1 + (r2 * c2 - b2))
        d = c + (s1 * d1 + (s2 * d2 - c2))
        out[n] = gain * d
        x1, x2, a1, a2, b1, b2, c1, c2, d1, d2, t1, t2 = x, x1, a, a1, b, b1, c, c1, d, d1, t2, -t1
    for index, value in enumerate((x1, x2, a1, a2, b1, b2, c1, c2, d1, d2, t1, t2)):
        state[9 + index] = value


@kernel
def _filter(samples: Floats, state: Doubles, out: Floats) -> None:
    run_bandpass(samples, state, out)


class Bandpass:
    """The front end's filter as a stage of its own."""

    def __init__(self, band_hz: tuple[float, float] | None, rate_hz: int) -> None:
        self._state = bandpass_state(band_hz, rate_hz)

    def push(self, samples: Floats) -> Floats:
        out = np.empty(len(samples), np.float32)
        _filter(samples, self._state, out)
        return out
