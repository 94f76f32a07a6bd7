"""Streaming polyphase resampling between any two whole rates."""

import math
from functools import lru_cache

import numpy as np

from stetho.arrays import Floats, Integers
from stetho.dsp.design import kaiser_lowpass
from stetho.dsp.jit import aligned_copy, cleaned, helper, kernel
from stetho.dsp.simd import LANES, load, multiply_add, total, zeros

# Places in `plan`: sizes, offsets into `memory`, counters, then how far each row of taps reaches and moves on.
CHUNK, WIDTH, TURN, HISTORY, SCRATCH, ROW, OLDEST, FILLED, ROWS = range(9)
_LONGEST_CHUNK, _MOST_OUTPUTS = 2048, 1024
_CACHED_TAPS = 8192  # what the fastest cache holds


@lru_cache(maxsize=32)
def _lay_out(up: int, down: int, passband_share: float) -> tuple[Integers, Floats, int]:
    """The starting `plan` and `memory`, and the filter's half length at the common rate.

    Outputs take the rows of taps in turn. Where that makes few rows, each is shifted so that the sound under
    it starts on a cache line, which halves the time.
    """
    lower_rate = 1 / max(up, down)
    taps = up * kaiser_lowpass(lower_rate / 2, (1 - 2 * passband_share) * lower_rate)
    half, length = len(taps) // 2, -(-len(taps) // up)
    phases = np.pad(taps, (0, up * length - len(taps))).reshape(length, up).T[:, ::-1]
    line = LANES if up * LANES // math.gcd(down, LANES) * (length + LANES) <= _CACHED_TAPS else 1
    rows, width = up * line // math.gcd(down, line), -(-(length + line - 1) // LANES) * LANES
    # Counted in sound that follows `length` - 1 zeros.
    oldest, phase = np.divmod(half + down * np.arange(rows + 1), up)
    shifts, table = oldest % line, np.zeros((rows, width))
    np.put_along_axis(table, shifts[:-1, None] + np.arange(length), phases[phase[:-1]], 1)
    chunk = max(min(_LONGEST_CHUNK, _MOST_OUTPUTS * down // up), 1)
    scratch = table.size + 3 * width + _LONGEST_CHUNK
    header = [chunk, width, rows * down // up, table.size, scratch, 0, oldest[0] - shifts[0], length - 1]
    moves = np.column_stack([shifts[:-1] + length, np.diff(oldest - shifts)])
    memory = np.pad(table.ravel(), (0, scratch - table.size + chunk * up // down + 2))
    return np.append(header, moves).astype(np.int64), memory.astype(np.float32), half


@helper
def resample_chunk(chunk: Floats, plan: Integers, memory: Floats, out: Floats) -> int:
    """Takes up to plan[CHUNK] samples, and returns how many it wrote."""
    width, row, oldest, filled, written = plan[WIDTH], plan[ROW], plan[OLDEST], plan[FILLED], 0
    history, moves = memory[plan[HISTORY] : plan[SCRATCH]], plan[ROWS:]
    if filled + len(chunk) + width > len(history):
        spent = oldest // LANES * LANES
        kept = history[spent:filled]
        for n in range(len(kept)):
            history[n] = kept[n]
        oldest, filled = oldest - spent, filled - spent
    fresh, filled = history[filled:], filled + len(chunk)
    for n in range(len(chunk)):
        fresh[n] = cleaned(chunk[n])
    # Outputs that are a whole turn of the rows apart share their taps, so a long chunk takes four turns at once.
    rows, turn = len(moves) // 2, plan[TURN]
    while oldest + 4 * turn + width <= filled:
        for _ in range(rows):
            a = b = c = d = zeros()
            for tap in range(0, width, LANES):
                taps, at = load(memory, row * width + tap), oldest + tap
                a, b = (
                    multiply_add(taps, load(history, at), a),
                    multiply_add(taps, load(history, at + turn), b),
                )
                c = multiply_add(taps, load(history, at + 2 * turn), c)
                d = multiply_add(taps, load(history, at + 3 * turn), d)
            for n, sums in enumerate((a, b, c, d)):
                out[np.uint64(written + n * rows)] = total(sums)
            oldest, written = oldest + moves[np.uint64(2 * row + 1)], written + 1
            row = row + 1 if row + 1 < rows else 0
        oldest, written = oldest + 3 * turn, written + 3 * rows
    while oldest + moves[np.uint64(2 * row)] <= filled:
        a = zeros()
        for tap in range(0, width, LANES):
            a = multiply_add(load(memory, row * width + tap), load(history, oldest + tap), a)
        out[np.uint64(written)] = total(a)
        oldest, written = oldest + moves[np.uint64(2 * row + 1)], written + 1
        row = row + 1 if row + 1 < rows else 0
    plan[ROW], plan[OLDEST], plan[FILLED] = row, oldest, filled
    return written


@kernel
def _resample(samples: Floats, plan: Integers, memory: Floats, out: Floats) -> None:
    written = 0
    for start in range(0, len(samples), plan[CHUNK]):
        written += resample_chunk(samples[start : start + plan[CHUNK]], plan, memory, out[written:])


class Resampler:
    """Output sample m stands at time m / output_rate exactly, and comes out `delay_s` later.

    The response is flat up to `passband_share` of the lower rate, and nothing aliases into that band.
    """

    def __init__(self, input_rate: int, output_rate: int, passband_share: float = 0.4) -> None:
        common = math.gcd(input_rate, output_rate)
        self.up, self.down, self.next_output = output_rate // common, input_rate // common, 0
        """The last is on the common rate's clock, counted from the next input."""
        if input_rate != output_rate:
            plan, memory, self.next_output = _lay_out(self.up, self.down, passband_share)
            self.plan, self.memory = plan.copy(), aligned_copy(memory)
        self.delay_s = self.next_output / (self.up * input_rate)

    def push(self, samples: Floats) -> Floats:
        if self.up == self.down:
            return samples
        span = len(samples) * self.up - self.next_output
        count = -(-span // self.down) if span > 0 else 0
        self.next_output = count * self.down - span
        out = np.empty(count, np.float32)
        _resample(samples, self.plan, self.memory, out)
        return out
