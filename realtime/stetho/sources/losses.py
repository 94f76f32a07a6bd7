"""Finds sound that a driver lost. Some drivers never say, so frames are also set against the clock."""

from collections import deque

_TOLERANCE_S = 0.1
_CATCH_UP_S = 0.5
_DRIFT = 1e-3  # how much slower than the computer's clock a device's may run
_LEAST_LOSS_S = 0.01


class LossDetector:
    """A late callback is suspect, and its sound is held back until it is clear whether a burst makes it up."""

    def __init__(self, rate: int, drift: float = _DRIFT) -> None:
        self._rate, self._drift = rate, drift
        self.cleared = 0
        """Frames before this one can be read."""
        self.losses: deque[tuple[int, int]] = deque()
        """(the frame before which sound is missing, how many frames are missing)"""
        self._usual_s, self._last_time_s = float("inf"), 0.0
        self._suspect_since_s: float | None = None
        self._least_excess_s, self._flagged = 0.0, False

    def note(self, frames_so_far: int, time_s: float, overflowed: bool) -> None:
        """Take one callback's count, time and overflow flag."""
        lateness_s = time_s - frames_so_far / self._rate
        self._usual_s = min(lateness_s, self._usual_s + self._drift * min(time_s - self._last_time_s, 1))
        excess_s, self._last_time_s = lateness_s - self._usual_s, time_s
        self._flagged |= overflowed
        if self._suspect_since_s is None:
            if excess_s > _TOLERANCE_S or overflowed:
                self._suspect_since_s, self._least_excess_s = time_s, excess_s
                return
        elif self._flagged or excess_s > _TOLERANCE_S / 2:
            if excess_s < self._least_excess_s - _TOLERANCE_S / 2:
                self._suspect_since_s = time_s  # still catching up
            self._least_excess_s = min(self._least_excess_s, excess_s)
            if time_s - self._suspect_since_s < _CATCH_UP_S:
                return
            self.losses.append((self.cleared, round(max(self._least_excess_s, _LEAST_LOSS_S) * self._rate)))
            self._usual_s += self._least_excess_s
        self.cleared, self._suspect_since_s, self._flagged = frames_so_far, None, False
