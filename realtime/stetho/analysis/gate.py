"""Cuts the input into stretches of sound, apart from silence and dropouts, and counts clipping.

A recording holds a gap as zeros, so finding gaps from the samples alone makes a later analysis
agree with the live one.
"""

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp.jit import cleaned, kernel

LONGEST_STILL_S = 1.5  # a coarse 8-bit file can lie flat for a whole slow diastole
SHORTEST_DROPOUT_S = 0.004
CLIPPED_ABOVE = 0.04  # of samples; most clean recordings touch full scale now and then
_RING_TICKS = 256
_FULL_SCALE = 0.985
_PREVIOUS, _OFFSET, _STEP, _HIGHEST, _LOWEST = range(5)
_POSITION, _STILL, _SINCE_LOUD = range(3)


@kernel
def _first_change(samples: Floats, levels: Doubles) -> int:
    for n in range(len(samples)):
        sample = cleaned(samples[n])
        if sample != 0 and sample != levels[_PREVIOUS]:
            levels[_OFFSET] = levels[_HIGHEST] = levels[_LOWEST] = sample
            return n
        levels[_PREVIOUS] = sample
    return len(samples)


@kernel
def _pass_sound(
    samples: Floats, sizes: Integers, levels: Doubles, counts: Integers, clips: Integers, out: Floats
) -> int:
    tick, longest_still, shortest_dropout = sizes
    previous, offset, step, highest, lowest = levels  # `step`: the smallest change seen, so one bit of PCM
    position, still, since_loud = counts
    slot, left_in_tick, passed = position // tick % len(clips), tick - position % tick, -1
    for n in range(len(samples)):
        sample = np.float64(cleaned(samples[n]))
        change, size = abs(sample - previous), abs(sample)
        since_loud = 0 if size > 8 * step else since_loud + 1
        if change > 0:
            still, step = 0, min(step, change)
        else:
            still += 1
            # Sound fades into the zeros of a coarse file, but is cut off by those of a dropout.
            cut_off = sample == 0 and still == shortest_dropout and since_loud <= 1.5 * shortest_dropout
            if cut_off or still >= longest_still:
                passed = n
                break
        # Sound that was clipped and then turned down keeps returning to one extreme value.
        at_extreme = (sample == highest) | (sample == lowest)
        if (_FULL_SCALE <= size <= 1) or (at_extreme and highest - lowest > 64 * step):
            clips[slot] += 1
        highest, lowest, previous = max(highest, sample), min(lowest, sample), sample
        out[n] = sample - offset
        left_in_tick -= 1
        if left_in_tick == 0:
            slot, left_in_tick = (slot + 1) % len(clips), tick
            clips[slot] = 0
    levels[_PREVIOUS], levels[_STEP], levels[_HIGHEST], levels[_LOWEST] = previous, step, highest, lowest
    counts[_POSITION], counts[_STILL], counts[_SINCE_LOUD] = position + len(samples), still, since_loud
    return passed


class Gate:
    def __init__(self, rate: int, tick_s: float) -> None:
        sizes = (tick_s, LONGEST_STILL_S, SHORTEST_DROPOUT_S)
        self._sizes = np.array([round(rate * size_s) for size_s in sizes], np.int64)
        self._levels = np.array([0, 0, np.inf, 0, 0])
        self._counts = np.zeros(3, np.int64)
        self._clips = np.zeros(_RING_TICKS, np.int64)

    def find_sound(self, samples: Floats) -> int:
        """Where a new stretch begins, or len(samples) if the silence goes on."""
        self._counts[:] = self._clips[0] = 0
        return int(_first_change(samples, self._levels))

    def pass_sound(self, samples: Floats) -> tuple[Floats, bool]:
        """The samples that belong to the stretch, less its starting offset, and whether it has ended."""
        out = np.empty(len(samples), np.float32)
        passed = _pass_sound(samples, self._sizes, self._levels, self._counts, self._clips, out)
        return (out, False) if passed < 0 else (out[:passed], True)

    def clipped_share(self, tick: int) -> float:
        """The share of samples at the rail in a recent tick, counted from the stretch's start."""
        return self._clips.item(tick % _RING_TICKS) / self._sizes.item(0)
