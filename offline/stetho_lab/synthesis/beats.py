"""Real beats, spaced and weighted anew."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np

from stetho.arrays import Floats
from stetho_lab.datasets.record import HEART_STATES
from stetho_lab.synthesis.basics import RATE, Spans, lay

_FADE = 40  # samples over which two cuts overlap
_SHORTEST_DIASTOLE = 200


def whole_beats(spans: Spans, length: int) -> list[list[int]]:
    """For each beat that is annotated whole: the samples at which its four states start, and its end."""
    beats = []
    for n in range(len(spans) - 3):
        four = spans[n : n + 4]
        if tuple(state for *_, state in four) == HEART_STATES:
            edges = [round(time_s * RATE) for time_s in (*(start_s for start_s, *_ in four), four[3][1])]
            unbroken = all(abs(four[k][1] - four[k + 1][0]) < 0.01 for k in range(3))
            if (
                unbroken
                and edges[0] >= 0
                and edges[4] <= length
                and edges[4] - edges[3] >= _SHORTEST_DIASTOLE
            ):
                beats.append(edges)
    return beats


def _resized(diastole: Floats, length: int) -> Floats:
    """Its ends stay, since the heart sounds spill into them. Its middle is cut, or run to and fro."""
    keep = min(len(diastole), length) // 4
    middle, wanted = diastole[keep : len(diastole) - keep], length - 2 * keep
    first = np.pad(middle, (0, max(wanted - len(middle), 0)), "reflect")[:wanted]
    fade = np.linspace(0, 1, min(_FADE, wanted, len(middle)), dtype=np.float32)
    joined = np.concatenate([diastole[:keep], first, diastole[len(diastole) - keep :]])
    seam = slice(keep + wanted - len(fade), keep + wanted)
    joined[seam] += fade * (middle[-len(fade) :] - joined[seam])
    return joined


def respaced(sound: Floats, beats: list[list[int]], intervals_s: Iterable[float]) -> tuple[Floats, Spans]:
    """The beats in turn, over and over, each with its diastole cut or lengthened to fill an interval."""
    parts: list[Floats] = []
    spans: Spans = []
    done = 0
    for edges, interval_s in zip(cycle(beats), intervals_s):
        diastole = max(round(interval_s * RATE) - (edges[3] - edges[0]), _SHORTEST_DIASTOLE)
        beat = np.concatenate([sound[edges[0] : edges[3]], _resized(sound[edges[3] : edges[4]], diastole)])
        if parts:  # a step between two beats would click
            lay(beat, 0, (parts[-1][-1] - beat[0]) * np.linspace(1, 0, _FADE))
        times_s = [(done + edge - edges[0]) / RATE for edge in (*edges[:4], edges[0] + len(beat))]
        spans += zip(times_s[:-1], times_s[1:], HEART_STATES, strict=True)
        parts.append(beat)
        done += len(beat)
    return np.concatenate(parts), spans


def soften(sound: Floats, sounds: Spans, gain: float) -> None:
    """Turn some heart sounds down, as with alternating loudness or a second sound too faint to hear."""
    dips = np.zeros(len(sound))
    for start_s, end_s, _ in sounds:
        lay(
            dips,
            round(start_s * RATE) - 2 * _FADE,
            np.ones(max(round((end_s - start_s) * RATE), 0) + 4 * _FADE),
        )
    sound *= 1 - (1 - gain) * np.convolve(dips.clip(0, 1), np.hanning(2 * _FADE + 1) / _FADE, "same")
