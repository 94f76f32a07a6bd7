"""The last stage before the ears: it absorbs the drift between two clocks, fades and limits."""

import math

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.dsp.jit import cleaned, kernel

CEILING = 0.35  # of full scale; no sample is ever louder
FADE_IN_S = 0.5
_SPARE_S = 0.011  # left after any read: as the clocks slip, a whole block can suddenly come late
_WIDEST_MARGIN_S = 0.06
_LONGEST_BACKLOG_S = 0.25  # some drivers deliver in bursts of 0.1 s; more than this is skipped
_LOOK_S = 0.5
_MOST_STRETCH = 0.02
_RESUME_S, _RELEASE_S, _TAIL_S = 0.01, 0.2, 0.003
_POSITION, _FADE, _FADE_STEP, _PEAK, _LAST, _TAIL = range(6)


@kernel
def _read(ring: Floats, written: int, step: float, rate: int, state: Doubles, out: Floats) -> None:
    position, fade, fade_step, peak, last, tail = state
    release, dying = math.exp(-1 / (_RELEASE_S * rate)), math.exp(-1 / (_TAIL_S * rate))
    for n in range(len(out)):
        whole, sample = int(position), 0.0
        if whole + 1 < written:
            before, after = cleaned(ring[whole % len(ring)]), cleaned(ring[(whole + 1) % len(ring)])
            sample = before + (after - before) * (position - whole)
            position, fade = position + step, min(fade + fade_step, 1.0)
        elif fade:  # it has run dry: the last value dies away in place of a click
            fade, tail = 0.0, last
        # The gain falls within the very sample that would pass the ceiling, and recovers slowly.
        peak, tail = max(abs(sample), peak * release, CEILING), tail * dying
        last = min(max(sample * fade * fade * CEILING / peak + tail, -CEILING), CEILING)
        out[n] = last
    state[_POSITION], state[_FADE], state[_PEAK], state[_LAST], state[_TAIL] = (
        position,
        fade,
        peak,
        last,
        tail,
    )


class DriftBuffer:
    """One thread writes and the audio callback reads, a little faster or slower so that little waits."""

    def __init__(self, rate: int) -> None:
        self._rate, self._ring = rate, np.zeros(2 * rate, np.float32)
        self._written = self._looked = 0
        self._state, self._least_spare, self._stretch = np.zeros(6), math.inf, 0.0
        self._margin, self._dry, self._fade_in_due = _SPARE_S * rate, True, True
        self.speed = 1.0
        self.read(np.zeros(1, np.float32))

    @property
    def waiting_s(self) -> float:
        return (self._written - self._state.item(_POSITION)) / self._rate

    def fade_in(self) -> None:
        self._fade_in_due = True

    def write(self, samples: Floats) -> None:
        samples = samples[-self._rate :]
        self._ring.put(np.arange(self._written, self._written + len(samples)), samples, "wrap")
        self._written += len(samples)

    def read(self, out: Floats) -> None:
        state, written, rate, speed = self._state, self._written, self._rate, self.speed
        spare = (written - state.item(_POSITION)) / speed - len(out)
        if spare > self._margin + _LONGEST_BACKLOG_S * rate or (self._fade_in_due and not self._dry):
            state[_POSITION] = max(state[_POSITION], written - (2 * len(out) + self._margin) * speed)
            self._dry = True
        elif self._dry and spare > self._margin:
            state[_FADE_STEP] = 1 / ((FADE_IN_S if self._fade_in_due else _RESUME_S) * rate)
            self._dry = self._fade_in_due = False
            self._least_spare, self._looked = math.inf, 0
        elif spare < 2 and not self._dry:  # keep more in hand for a while
            self._dry, self._margin = True, min(self._margin + _SPARE_S / 2 * rate, _WIDEST_MARGIN_S * rate)
        self._steer(spare, len(out))
        _read(self._ring, 0 if self._dry else written, speed * (1 + self._stretch), rate, state, out)

    def _steer(self, spare: float, count: int) -> None:
        self._least_spare, self._looked = min(self._least_spare, spare), self._looked + count
        if self._looked >= _LOOK_S * self._rate:
            excess_s = (self._least_spare - self._margin) / self._rate
            self._stretch = min(max(excess_s / (2 * _LOOK_S), -_MOST_STRETCH), _MOST_STRETCH)
            self._least_spare, self._looked = math.inf, 0
            self._margin = max(_SPARE_S * self._rate, 0.99 * self._margin)
