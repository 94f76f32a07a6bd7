"""Picks the channel that holds the stethoscope. Averaging would cancel a pair in opposite phase."""

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.sources.base import NO_SOUND

_WINDOW_S = 0.1  # whole cycles of both 50 and 60 Hz, so that hum has a steady level
_FIRST_LOOK_WINDOWS = 6
_MEMORY = 0.97
_SWITCH_RATIO = 3.0


class ChannelPicker:
    """Follows the channel whose level varies most: hiss and hum are steady, and a body is not.

    The first 0.6 s of sound is held back until the choice is made. The output does not depend on
    how the input is cut.
    """

    def __init__(self, rate: int, channels: int, fixed: int | None = None) -> None:
        self.channel = fixed or 0
        self._is_fixed = fixed is not None or channels == 1
        self._window = round(rate * _WINDOW_S)
        self._filters = [Bandpass((25, min(800, 0.45 * rate)), rate) for _ in range(channels)]
        self._partial: list[Floats] = []
        self._partial_frames = 0
        self._held: list[Floats] = []
        self._windows = 0
        self._levels, self.activity = np.zeros(channels), np.zeros(channels)

    def push(self, frames: Floats) -> Floats:
        """(channels, n) in, one channel out."""
        if self._is_fixed:
            return np.ascontiguousarray(frames[self.channel])
        out, done = [NO_SOUND], 0
        while done < frames.shape[1]:
            part = frames[:, done : done + self._window - self._partial_frames]
            done, self._partial_frames = done + part.shape[1], self._partial_frames + part.shape[1]
            self._partial.append(part)
            self._held.append(part)
            if self._windows >= _FIRST_LOOK_WINDOWS:
                out.append(self.flush())
            if self._partial_frames == self._window:
                self._weigh(np.hstack(self._partial))
                self._partial, self._partial_frames = [], 0
                if self._windows in (0, _FIRST_LOOK_WINDOWS):
                    out.append(self.flush())
        return np.concatenate(out)

    def flush(self) -> Floats:
        """Release what is held back."""
        held, self._held = self._held, []
        return np.concatenate([NO_SOUND, *(part[self.channel] for part in held)])

    def _weigh(self, window: Floats) -> None:
        if not self._windows and not window.any():
            return
        filtered = (f.push(np.ascontiguousarray(row)) for f, row in zip(self._filters, window, strict=True))
        levels = np.sqrt([np.square(sound, dtype=np.float64).mean() for sound in filtered])
        self._windows += 1
        if self._windows > 3:  # before that, an offset or hum is still settling through the filter
            self.activity = _MEMORY * self.activity + np.abs(levels - self._levels)
        self._levels = levels
        scores = self.activity if self._windows > 3 else levels
        ratio = _SWITCH_RATIO if self._windows > _FIRST_LOOK_WINDOWS else 1.01
        if scores.max() > ratio * scores[self.channel]:
            self.channel = int(scores.argmax())
