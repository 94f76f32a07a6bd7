"""What a model reads: one or more MFCC views, each frame set against the recent average."""

from collections.abc import Callable, Sequence

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.dsp.frontend import FrontEnd, resampler_for
from stetho.dsp.hum import HumCanceller
from stetho.dsp.jit import kernel
from stetho.dsp.spec import FeatureSpec


def stacked_width(specs: Sequence[FeatureSpec]) -> int:
    return sum(spec.n_mfcc * specs[0].hop // spec.hop for spec in specs)


class Views:
    """Front ends side by side. The first sets the frame rate; a finer one gives several frames to each row."""

    def __init__(self, specs: Sequence[FeatureSpec]) -> None:
        main = specs[0]
        self._main = FrontEnd(main)
        self._fine = [FrontEnd(spec) for spec in specs[1:]]
        self._waiting = [np.zeros((0, spec.n_mfcc), np.float32) for spec in specs[1:]]
        # Fine frames to drop at the start, so that each row's frames share a centre.
        self._skip = [(main.window - main.hop - s.window + s.hop) // (2 * s.hop) for s in specs[1:]]

    def push(self, samples: Floats) -> Floats:
        columns = [self._main.push(samples)]
        if not self._fine:
            return columns[0]
        rows = len(columns[0])
        for n, front_end in enumerate(self._fine):
            per_row = self._main.spec.hop // front_end.spec.hop
            frames = np.concatenate([self._waiting[n], front_end.push(samples)])
            skipped = min(self._skip[n], len(frames))
            used = skipped + rows * per_row
            columns.append(frames[skipped:used].reshape(rows, per_row * front_end.spec.n_mfcc))
            self._waiting[n], self._skip[n] = frames[used:], self._skip[n] - skipped
        return np.concatenate(columns, axis=1)


@kernel
def _set_against_mean(frames: Floats, seen: int, recent: Floats, sums: Doubles, out: Floats) -> None:
    width = len(sums)
    for row in range(len(frames)):
        slot, share = (seen + row) % len(recent), 1 / min(seen + row + 1, len(recent))
        for n in range(width):
            sums[n] += np.float64(frames[row, n]) - recent[slot, n]
            recent[slot, n] = frames[row, n]
            out[row, n] = frames[row, n] - sums[n] * share
            out[row, width + n] = sums[n] * share


class RunningMean:
    """Splits each frame into its departure from the mean of the last `length` frames, and that mean.

    Gain and a sensor's colouring add a constant to log spectra, so the departure is free of both.
    """

    def __init__(self, width: int, length: int) -> None:
        self._recent = np.zeros((length, width), np.float32)
        self._sums = np.zeros(width)
        self._seen = 0

    def push(self, frames: Floats) -> Floats:
        """(frames, width) in, (frames, 2 * width) out."""
        out = np.empty((len(frames), 2 * len(self._sums)), np.float32)
        _set_against_mean(frames, self._seen, self._recent, self._sums, out)
        self._seen += len(frames)
        return out


class FeatureChain:
    """Samples in, a model's features out: for the Analyzer, training, evaluation, parity and benchmarks."""

    def __init__(self, specs: Sequence[FeatureSpec], mean_frames: int, input_rate: int) -> None:
        resampler = resampler_for(specs[0], input_rate)
        self.resampler_delay_s = resampler.delay_s
        self.stages: dict[str, Callable[[Floats], Floats]] = {
            "resampling": resampler.push,
            "hum removal": HumCanceller(specs[0].sample_rate).push,
            "bandpass and MFCC": Views(specs).push,
            "running mean": RunningMean(stacked_width(specs), mean_frames).push,
        }

    def push(self, values: Floats) -> Floats:
        for stage in self.stages.values():
            values = stage(values)
        return values
