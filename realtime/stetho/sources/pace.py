"""Sets the count of samples against the clock. At a wrong rate a heart sounds well, and beats at a wrong speed."""

from itertools import pairwise

from stetho.advice import Advice
from stetho.sources.base import Fault

TOLERANCE = 0.05
_WINDOW_S, _WINDOWS = 0.5, 4
_FASTEST = 6.5  # times the stated rate; sound that comes faster is a file, and not paced at all
_USUAL_RATES = (1000, 2000, 4000, 8000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000)


def _named(rate: float) -> int:
    return next((usual for usual in _USUAL_RATES if abs(rate / usual - 1) < 0.02), int(float(f"{rate:.3g}")))


class Pace:
    """A stall or a burst spoils one or two windows. A wrong rate shows in every one."""

    def __init__(self, rate: int) -> None:
        self._rate, self._real_rate, self._was_right = rate, 0, False
        self.fault: Fault | None = None
        self.restart()

    def restart(self) -> None:
        """After a time in which the sender was not what set the pace."""
        self._marks: list[tuple[float, int]] = []
        self._window_ends_s = 0.0

    def note(self, frames_so_far: int, time_s: float) -> None:
        marks = self._marks
        if time_s >= self._window_ends_s:
            if len(marks) > _WINDOWS:
                self._judge()
            marks[:] = [*marks[-_WINDOWS:], (time_s, frames_so_far)]
            self._window_ends_s = time_s + _WINDOW_S
        elif time_s - marks[-1][0] < (frames_so_far - marks[-1][1]) / self._rate:
            marks[-1] = (time_s, frames_so_far)  # a busy computer only ever makes sound late

    def _judge(self) -> None:
        speeds = sorted((m - n) / (u - t) / self._rate for (t, n), (u, m) in pairwise(self._marks))
        speed = (speeds[1] + speeds[-2]) / 2
        is_steady = speeds[-1] < 1.5 * speeds[0] and (speeds[0] > 1 + TOLERANCE or speeds[-1] < 1 - TOLERANCE)
        if abs(speed - 1) < TOLERANCE / 2:
            self.fault, self._real_rate, self._was_right = None, 0, True
        elif is_steady and speed < _FASTEST and abs(self._real_rate / (speed * self._rate) - 1) > TOLERANCE:
            self._real_rate = _named(speed * self._rate)
            remark = (
                f"About {self._real_rate} samples a second arrive, not the stated {self._rate}, so rates and "
                "verdicts are withheld. Set the rate (--rate) and the sample format to the device's own."
            )
            self.fault = Fault(Advice.WRONG_RATE, remark, from_the_start=not self._was_right)
