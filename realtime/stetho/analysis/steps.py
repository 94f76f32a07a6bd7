"""Holds sound back until it completes the frames of a step of the network."""

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.spec import FeatureSpec
from stetho.models.model import STEP_FRAMES


class Steps:
    """They are counted from the first sample, so what has been let through does not depend on the blocks."""

    def __init__(self, spec: FeatureSpec, input_rate: int, resampler_delay_s: float) -> None:
        # Time is counted in whole numbers, on a clock of both rates multiplied.
        self._sample, self._step = spec.sample_rate, STEP_FRAMES * spec.hop * input_rate
        first_frames = spec.window + (STEP_FRAMES - 1) * spec.hop - 1 + resampler_delay_s * spec.sample_rate
        self._overdue = -round(first_frames * input_rate) - self._sample
        self._held: list[Floats] = []

    def push(self, sound: Floats, ended: bool) -> Floats | None:
        """All sound up to the last whole step, or to its end. It keeps `sound`, which must not change."""
        self._held.append(sound)
        self._overdue += len(sound) * self._sample
        if self._overdue < 0 and not ended:
            return None
        held, beyond = np.concatenate(self._held), self._overdue % self._step
        cut = len(held) if ended else len(held) - beyond // self._sample
        self._held, self._overdue = [held[cut:]], beyond - self._step
        return held[:cut]

    @property
    def samples_short(self) -> int:
        """Of the next step."""
        return -(self._overdue // self._sample)
