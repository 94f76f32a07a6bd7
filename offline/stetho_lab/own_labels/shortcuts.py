"""Faults in a user's data that would make a model look better than it is."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from stetho.arrays import Floats
from stetho_lab.datasets.audio import resampled
from stetho_lab.datasets.record import Recording

_TELLING_SCORE = 0.75
_PRINT_RATE_HZ, _PRINT_FRAMES, _FRAME_SAMPLES = 2000, 250, 40
_SAME_ABOVE = 0.75
_BLOCK = 1000


def fingerprint(samples: Floats, rate: int) -> Floats:
    """How the level moves over the first 5 s. Another format, rate or gain leaves it nearly the same."""
    length = _PRINT_FRAMES * _FRAME_SAMPLES
    sound = resampled(samples[: length * rate // _PRINT_RATE_HZ], rate, _PRINT_RATE_HZ)
    levels = np.pad(sound[:length], (0, max(length - len(sound), 0))).reshape(_PRINT_FRAMES, -1).std(axis=1)
    # Only the direction counts, so that one loud click at the start cannot make two files alike.
    moves = np.sign(np.diff(levels))
    moves /= max(float(np.linalg.norm(moves)), 1.0)
    return moves


def same_audio(
    recordings: Sequence[Recording], fingerprints: Floats
) -> Iterator[tuple[Recording, Recording]]:
    """Each recording that repeats an earlier one of another patient, with that one."""
    patients = np.unique([one.patient for one in recordings], return_inverse=True)[1]
    for start in range(0, len(recordings), _BLOCK):
        for n, likeness in enumerate(fingerprints[start : start + _BLOCK] @ fingerprints.T, start):
            if len(twins := np.flatnonzero((likeness[:n] > _SAME_ABOVE) & (patients[:n] != patients[n]))):
                yield recordings[twins[0]], recordings[n]


def told_by_device(recordings: Sequence[Recording]) -> Iterator[tuple[str, float]]:
    """Each label that the device gives away, with the balanced accuracy of guessing it from that alone."""
    for label in sorted({name for one in recordings for name in one.findings}):
        having, lacking = (
            Counter(r.source for r in recordings if r.findings.get(label) == side) for side in (True, False)
        )
        if having and lacking:
            score = (
                sum(max(having[d] / having.total(), lacking[d] / lacking.total()) for d in having | lacking)
                / 2
            )
            if score >= _TELLING_SCORE:
                yield label, score
