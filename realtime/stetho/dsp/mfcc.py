"""The kernel from samples to MFCC frames, and the tables that it reads.

Vectors run across the bins of one frame, so a lone frame costs no more than one of thousands and
takes the same instructions. With n_fft = 16 M, the transform is M Hartley transforms of 16 points,
each held in one vector, then one complex FFT of M points across those vectors.

Each array argument costs 40 ns a call, so all tables and scratch space share one array, `memory`,
and `plan` holds the sizes and where each part starts.
"""

from functools import lru_cache

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp import design
from stetho.dsp.bandpass import run_bandpass
from stetho.dsp.jit import helper, kernel
from stetho.dsp.simd import LANES, decibels, load, mirror, multiply_add, spread, store, zeros
from stetho.dsp.spec import FeatureSpec

# Places in `plan`. First sizes and counters, then offsets into `memory`, then two lists.
WINDOW, HOP, COLUMNS, BIN_COUNT, MEL_COUNT, FRAME_START, FILLED = range(7)
HANN, BASIS, TWIDDLES, ROOTS, MEL, DCT, FLOOR, FRAME, SPECTRUM, POWER, BANDS, RESULT, SOUND = range(7, 20)
MEL_RANGES, COLUMN_ORDER, LISTS = range(20, 23)

_CHUNK = 1024
_PAIR = 2 * LANES  # a complex vector: real parts, then imaginary parts


@helper
def _weigh(memory: Floats, values: int, count: int, rows: int):  # type: ignore[no-untyped-def]
    """The sum of `count` vectors at `rows`, each times its number at `values`. 4 divides `count`."""
    a = b = c = d = zeros()
    for n in range(values, values + count, 4):
        a = multiply_add(spread(memory, n), load(memory, rows), a)
        b = multiply_add(spread(memory, n + 1), load(memory, rows + LANES), b)
        c = multiply_add(spread(memory, n + 2), load(memory, rows + 2 * LANES), c)
        d = multiply_add(spread(memory, n + 3), load(memory, rows + 3 * LANES), d)
        rows += 4 * LANES
    return (a + b) + (c + d)


@helper
def _twiddled(memory: Floats, at: int, hartley):  # type: ignore[no-untyped-def]
    """A column's Hartley transform as the real and imaginary parts of its shifted Fourier transform."""
    p, q, mirrored = load(memory, at), load(memory, at + LANES), mirror(hartley)
    return multiply_add(hartley, p, mirrored * q), mirrored * p - hartley * q


@helper
def _store_butterfly(memory: Floats, to: int, even, odd) -> None:  # type: ignore[no-untyped-def]
    store(memory, to, even + odd)
    store(memory, to + 2 * _PAIR, even - odd)


@helper
def _transform_columns(plan: Integers, memory: Floats) -> None:
    """Four columns at a time, which also go through the FFT's first two passes while they are in registers."""
    columns, frame, basis, quarter = plan[COLUMNS], plan[FRAME], plan[BASIS], plan[COLUMNS] // 4
    twiddles, spectrum, order = plan[TWIDDLES], plan[SPECTRUM], plan[plan[COLUMN_ORDER] :]
    for first in range(quarter):
        a = b = c = d = zeros()
        for row in range(LANES):
            wave, at = load(memory, basis + row * LANES), frame + row * columns + first
            a = multiply_add(spread(memory, at), wave, a)
            b = multiply_add(spread(memory, at + quarter), wave, b)
            c = multiply_add(spread(memory, at + 2 * quarter), wave, c)
            d = multiply_add(spread(memory, at + 3 * quarter), wave, d)
        at, step, to = twiddles + first * _PAIR, quarter * _PAIR, spectrum + order[first] * _PAIR
        (a_re, a_im), (b_re, b_im) = _twiddled(memory, at, a), _twiddled(memory, at + step, b)
        (c_re, c_im), (d_re, d_im) = _twiddled(memory, at + 2 * step, c), _twiddled(memory, at + 3 * step, d)
        _store_butterfly(memory, to, a_re + c_re, b_re + d_re)
        _store_butterfly(memory, to + LANES, a_im + c_im, b_im + d_im)
        _store_butterfly(memory, to + _PAIR, a_re - c_re, b_im - d_im)
        _store_butterfly(memory, to + _PAIR + LANES, a_im - c_im, d_re - b_re)


@helper
def _fft_across_columns(plan: Integers, memory: Floats) -> None:
    spectrum, end, root = plan[SPECTRUM], plan[SPECTRUM] + plan[COLUMNS] * _PAIR, plan[ROOTS]
    half = 4 * _PAIR
    while spectrum + half < end:
        for first in range(spectrum, spectrum + half, _PAIR):
            cos, sin = spread(memory, root), spread(memory, root + 1)
            root += 2
            top = first
            while top < end:
                re, im = load(memory, top + half), load(memory, top + half + LANES)
                re, im = multiply_add(re, cos, im * sin), im * cos - re * sin
                top_re, top_im = load(memory, top), load(memory, top + LANES)
                store(memory, top, top_re + re)
                store(memory, top + LANES, top_im + im)
                store(memory, top + half, top_re - re)
                store(memory, top + half + LANES, top_im - im)
                top += 2 * half
        half *= 2


@helper
def _power_spectrum(plan: Integers, memory: Floats, start: int) -> None:
    window, frame, hann = plan[WINDOW], plan[FRAME], plan[HANN]
    for n in range(0, window, LANES):
        store(memory, frame + n, load(memory, start + n) * load(memory, hann + n))
    spectrum, power = plan[SPECTRUM], plan[POWER]
    if plan[COLUMNS]:
        _transform_columns(plan, memory)
        _fft_across_columns(plan, memory)
    else:
        rows = (window + 3) // 4 * 4
        for n in range(0, 2 * plan[BIN_COUNT], LANES):
            store(memory, spectrum + n, _weigh(memory, frame, rows, plan[BASIS] + n * rows))
    for n in range(0, plan[BIN_COUNT], LANES):
        re, im = load(memory, spectrum + 2 * n), load(memory, spectrum + 2 * n + LANES)
        store(memory, power + n, multiply_add(re, re, im * im))


@helper
def _cepstrum(plan: Integers, memory: Floats, out: Floats) -> None:
    weights, ranges, mel_count = plan[MEL], plan[MEL_RANGES], plan[MEL_COUNT]
    for n in range(0, mel_count, LANES):
        first_bin, bin_count = plan[ranges], plan[ranges + 1]
        power = _weigh(memory, plan[POWER] + first_bin, bin_count, weights)
        store(memory, plan[BANDS] + n, decibels(power, spread(memory, plan[FLOOR])))
        weights, ranges = weights + bin_count * LANES, ranges + 2
    for n in range(0, len(out), LANES):
        store(memory, plan[RESULT] + n, _weigh(memory, plan[BANDS], mel_count, plan[DCT] + n * mel_count))
    result = memory[plan[RESULT] :]
    for n in range(len(out)):
        out[n] = result[n]


@kernel
def push_samples(samples: Floats, plan: Integers, memory: Floats, bandpass: Doubles, out: Floats) -> int:
    """Filter `samples` onto the end of the stored sound, write each frame that they complete, and count those."""
    sound, start, filled, written = memory[plan[SOUND] :], plan[FRAME_START], plan[FILLED], 0
    for first in range(0, len(samples), _CHUNK):
        chunk = samples[first : first + _CHUNK]
        if filled + len(chunk) + LANES > len(sound):
            spent = min(start, filled)
            kept = sound[spent:filled]
            for n in range(len(kept)):
                sound[n] = kept[n]
            start, filled = start - spent, filled - spent
        run_bandpass(chunk, bandpass, sound[filled:])
        filled += len(chunk)
        while start + plan[WINDOW] <= filled:
            _power_spectrum(plan, memory, plan[SOUND] + start)
            _cepstrum(plan, memory, out[written])
            start, written = start + plan[HOP], written + 1
    plan[FRAME_START], plan[FILLED] = start, filled
    return written


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _in_vectors(matrix: Doubles) -> Doubles:
    """A matrix as `_weigh` reads it: shape (groups of 16 columns, rows, 16), padded with zeros."""
    padded = np.pad(matrix, ((0, -len(matrix) % 4), (0, -matrix.shape[1] % LANES)))
    return padded.reshape(len(padded), -1, LANES).swapaxes(0, 1)


def _fft_tables(columns: int) -> dict[int, Doubles]:
    lanes = np.arange(LANES)
    angles = 2 * np.pi * np.outer(lanes, lanes) / LANES
    turns = 2 * np.pi * np.outer(np.arange(columns), lanes) / (columns * LANES)
    roots = np.concatenate([np.pi * np.arange(2**n) / 2**n for n in range(2, columns.bit_length())])
    return {
        BASIS: np.cos(angles) + np.sin(angles),
        TWIDDLES: np.hstack([np.cos(turns) - np.sin(turns), np.cos(turns) + np.sin(turns)]) / 2,
        ROOTS: np.column_stack([np.cos(roots), np.sin(roots)]),
    }


def _direct_dft_tables(spec: FeatureSpec, bin_count: int) -> dict[int, Doubles]:
    angles = 2 * np.pi * np.outer(np.arange(spec.window), np.arange(bin_count)) / spec.n_fft
    return {BASIS: np.stack([_in_vectors(np.cos(angles)), _in_vectors(np.sin(angles))], axis=1)}


def _sparse_mel(spec: FeatureSpec) -> tuple[Doubles, list[tuple[int, int]]]:
    """For each 16 bands, the weights of just the bins that they touch, and (first bin, bin count)."""
    weights, ranges = [], []
    for group in _in_vectors(design.mel_bank(spec)):
        used = np.flatnonzero(group.any(axis=1))
        first, last = (used[0] // 4 * 4, _round_up(used[-1] + 1, 4)) if len(used) else (0, 4)
        weights.append(group[first:last])
        ranges.append((first, last - first))
    return np.concatenate(weights), ranges


@lru_cache(maxsize=16)
def lay_out(spec: FeatureSpec) -> tuple[Integers, Floats]:
    """The starting `plan` and `memory` of a spec. Callers copy them."""
    columns = spec.n_fft // LANES if spec.n_fft >= 4 * LANES and spec.n_fft.bit_count() == 1 else 0
    mel_weights, mel_ranges = _sparse_mel(spec)
    bin_count = _round_up(max(first + count for first, count in mel_ranges), LANES)
    parts = {
        HANN: design.hann(spec.window),
        **(_fft_tables(columns) if columns else _direct_dft_tables(spec, bin_count)),
        MEL: mel_weights,
        DCT: _in_vectors(design.dct_matrix(spec)),
        FLOOR: np.array([spec.log_floor]),
        FRAME: np.zeros(spec.n_fft),
        SPECTRUM: np.zeros(2 * max(spec.n_fft, bin_count)),
        POWER: np.zeros(bin_count),
        BANDS: np.zeros(spec.n_mels),
        RESULT: np.zeros(spec.n_mfcc),
        SOUND: np.zeros(spec.window + 2 * _CHUNK),
    }
    bits = columns.bit_length() - 1
    bit_reversed = [int(f"{column:0{bits}b}"[::-1], 2) for column in range(columns)]
    plan = np.array([0] * LISTS + [*np.ravel(mel_ranges), *bit_reversed], np.int64)
    plan[:FRAME_START] = spec.window, spec.hop, columns, bin_count, _round_up(spec.n_mels, 4)
    plan[MEL_RANGES], plan[COLUMN_ORDER] = LISTS, LISTS + 2 * len(mel_ranges)
    padded = [np.pad(part.ravel(), (0, -part.size % LANES)) for part in parts.values()]
    plan[list(parts)] = np.cumsum([0, *map(len, padded[:-1])])
    return plan, np.concatenate(padded).astype(np.float32)
