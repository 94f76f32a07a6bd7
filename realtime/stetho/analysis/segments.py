"""From frame-by-frame outputs to stretches of time: the phases of a cycle, and runs of one sound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stetho.analysis.pools import INTRUDERS, clear_of, intruder_columns, probability
from stetho.arrays import Doubles, Floats, Integers
from stetho.dsp.jit import helper, kernel

PHASES = 4
_ADVANCE_COST, _JUMP_COST = (
    0.5,
    9.0,
)  # the log-odds that it costs to go on to the next phase, and to any other
_RUN_ENDS_BELOW = 0.6  # of the probability at which it starts, so that a wobble does not cut it in two
_COLUMNS = 5  # the fields of a Segment that kernels write


@dataclass(slots=True)
class Segment:
    """Times are in frames; frame i spans i to i + 1."""

    known_at: float
    kind: str
    start: float
    end: float
    middle: float
    strength: float
    """The mean probability over the segment."""


@helper
def _write(out: Doubles, row: int, known_at: int, kind: int, end: float, run: Doubles) -> None:
    """`run` holds the start, the frame count, and the sum of the probability."""
    for n, value in enumerate((float(known_at), float(kind), run[0], end, run[2] / run[1])):
        out[row, n] = value


@helper
def _advance(logits: Floats, scores: Doubles, odds: Doubles) -> int:
    """One Viterbi step around the cycle. Returns the best phase now."""
    before = (scores[0], scores[1], scores[2], scores[3])
    top, best_before, leader, total = max(logits[0], logits[1], logits[2], logits[3]), max(before), 0, 0.0
    for phase in range(PHASES):
        best = max(before[phase], before[phase - 1] - _ADVANCE_COST, best_before - _JUMP_COST)
        scores[phase], odds[phase] = best + logits[phase] - top - best_before, math.exp(logits[phase] - top)
        total += odds[phase]
        leader = phase if scores[phase] > scores[leader] else leader
    for phase in range(PHASES):
        odds[phase] /= total
    return leader


@kernel
def _decode(logits: Floats, first: int, state: Doubles, out: Doubles) -> int:
    scores, run, standing, written = state[2], state[3], int(state[3, 3]), 0
    for frame in range(first, first + len(logits)):
        here, earlier = state[frame % 2], state[1 - frame % 2]
        phase = _advance(logits[frame - first], scores, here)
        if frame > 0 and phase != standing:
            # The odds on both sides of a change place it more finely than a frame.
            boundary = frame + here[standing] / (here[standing] + here[phase] + 1e-9)
            boundary -= earlier[phase] / (earlier[standing] + earlier[phase] + 1e-9)
            _write(out, written, frame, standing, boundary, run)
            run[0], run[1], run[2], written = boundary, 0, 0, written + 1
        standing, run[1], run[2] = phase, run[1] + 1, run[2] + here[phase]
    state[3, 3] = standing
    return written


@kernel
def _find_runs(
    logits: Floats, columns: Integers, first: int, limits: Doubles, run: Doubles, out: Doubles
) -> int:
    column, (start_above, end_below, first_part, later_parts), written = columns[0], limits, 0
    for now in range(first, first + len(logits)):
        strength = probability(logits[now - first, column]) * clear_of(logits[now - first], columns[1:])
        if strength >= (end_below if run[3] else start_above):
            run[1], run[2], run[3] = run[1] + 1, run[2] + strength, run[3] + 1
            if run[3] != first_part and run[1] < later_parts:
                continue
        else:
            run[3] = 0
        if run[1]:
            _write(out, written, now, 0, run[0] + run[1], run)
            written += 1
        run[0], run[1], run[2] = now + 1, 0, 0
    return written


def _segments(rows: Doubles, kinds: Sequence[str]) -> list[Segment]:
    return [
        Segment(at, kinds[int(kind)], start, end, (start + end) / 2, strength)
        for at, kind, start, end, strength in rows.tolist()
    ]


class CycleDecoder:
    """The likeliest path through the first four outputs, which follow each other in a cycle.

    It never looks back: the network has already heard what follows each frame.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._phases = labels[:PHASES]
        self._state = np.zeros((4, PHASES))  # two frames' odds, the paths' scores, and the run with its phase

    def push(self, logits: Floats, first_frame: int) -> list[Segment]:
        out = np.empty((len(logits), _COLUMNS))
        count = _decode(logits, first_frame, self._state, out)
        return _segments(out[:count], self._phases) if count else []


class RunFinder:
    """Runs of one output above a threshold. A long run comes in parts, so that it shows before it ends."""

    def __init__(self, labels: Sequence[str], kind: str, start_above: float, parts: tuple[int, int]) -> None:
        """It reads the output KIND_now. `parts` holds the frames in the first part, and in each later one."""
        hiding = [] if kind in INTRUDERS else intruder_columns(labels)
        self._kind, self._columns = (
            kind,
            np.array([labels.index(f"{kind}_now"), *hiding], np.int64),
        )
        self._limits = np.array([start_above, _RUN_ENDS_BELOW * start_above, *parts])
        self._run = np.zeros(4)  # as `_write` reads it, then the frames in all parts so far

    def push(self, logits: Floats, first_frame: int) -> list[Segment]:
        out = np.empty((len(logits), _COLUMNS))
        count = _find_runs(logits, self._columns, first_frame, self._limits, self._run, out)
        return self._shown(_segments(out[:count], [self._kind])) if count else []

    def _shown(self, parts: list[Segment]) -> list[Segment]:
        return parts


class PromptRunFinder(RunFinder):
    """Shows a sound as soon as it is long enough to be one, then in parts as it goes on."""

    SHORTEST_FRAMES, PART_FRAMES = 3, 15

    def __init__(self, labels: Sequence[str], kind: str, start_above: float) -> None:
        super().__init__(labels, kind, start_above, (self.SHORTEST_FRAMES, self.PART_FRAMES))
        self._last_end = -1.0

    def _shown(self, parts: list[Segment]) -> list[Segment]:
        shown = []
        for part in parts:
            if part.end - part.start >= self.SHORTEST_FRAMES or part.start == self._last_end:
                self._last_end = part.end
                shown.append(part)
        return shown
