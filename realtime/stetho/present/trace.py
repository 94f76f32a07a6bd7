"""Live sound as the pieces of a scrolling picture: its waveform, its spectrogram and its marks."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.dsp.resample import Resampler
from stetho.findings import MODES, marks_of
from stetho.present.pictures import DISPLAY_RATE, Spectrogram, brightness
from stetho.results import Event, Update

BANDS = 64
_BEATS_SPAN_S, _BREATHS_SPAN_S = 5, 12
_COLUMNS = 500  # of the spectrogram, across a span
_KEPT = _BREATHS_SPAN_S * DISPLAY_RATE


class Piece(NamedTuple):
    """Times count from the trace's start, and never go back."""

    is_whole: bool
    """If so it replaces the picture, and otherwise it follows on from the last piece."""
    start_s: float
    samples: Floats
    heat: NDArray[np.uint8]
    """Of shape (columns, bands)."""
    marks: list[Event]


def _holds_a_finding(update: Update) -> bool:
    return any(found.verdict == "present" for found in update.findings.values())


class Trace:
    """With both modes it shows the organ that holds a finding, or else the one that is heard."""

    RATE = DISPLAY_RATE

    def __init__(self, rate: int) -> None:
        self._rate, self._resampler = rate, Resampler(rate, DISPLAY_RATE)
        self._sound, self._samples, self._heard_s = np.zeros(0, np.float32), 0, 0.0
        self._events: deque[Event] = deque(maxlen=300)
        self.whole(next(iter(MODES)))

    def whole(self, mode: str) -> Piece:
        """The last seconds, as that mode shows them."""
        self.mode, self.span_s = mode, _BEATS_SPAN_S if MODES[mode].has_beats else _BREATHS_SPAN_S
        self.column_s = self.span_s / _COLUMNS
        self._bandpass = Bandpass(MODES[mode].shown_hz, DISPLAY_RATE)
        self._spectrogram = Spectrogram(mode, round(self.column_s * DISPLAY_RATE), BANDS)
        self._levels_db = np.zeros((0, BANDS), np.float32)
        return self._piece(self._sound[-self.span_s * DISPLAY_RATE :], self._events, is_whole=True)

    def add(self, updates: Sequence[Update]) -> Piece:
        parts, events = [], []
        for update in updates:
            parts += [np.zeros(min(update.gap_samples, self._rate), np.float32), update.samples]
            self._heard_s += (len(parts[-2]) + len(parts[-1])) / self._rate
            shift_s = self._heard_s - update.time_s
            events += [
                event._replace(start_s=event.start_s + shift_s, end_s=event.end_s + shift_s)
                for one in (update, *update.beside)
                for event in one.events
            ]
        fresh = self._resampler.push(np.nan_to_num(np.concatenate(parts)))
        self._sound, self._samples = np.concatenate([self._sound, fresh])[-_KEPT:], self._samples + len(fresh)
        self._events += events
        mode = max((updates[-1], *updates[-1].beside), key=_holds_a_finding).mode
        if mode != self.mode or len(fresh) > self.span_s * DISPLAY_RATE:
            return self.whole(mode)
        return self._piece(fresh, events, is_whole=False)

    def _piece(self, sound: Floats, events: Iterable[Event], is_whole: bool) -> Piece:
        fresh_db = self._spectrogram.push(sound)
        self._levels_db = np.concatenate([self._levels_db[-_COLUMNS:], fresh_db])
        # A sample of the past is enough to set the brightness of what is new.
        shares = (
            brightness(np.concatenate([self._levels_db[::10], fresh_db]))[-len(fresh_db) :]
            if len(fresh_db)
            else fresh_db
        )
        return Piece(
            is_whole,
            (self._samples - len(sound)) / DISPLAY_RATE,
            self._bandpass.push(sound),
            (255 * shares).astype(np.uint8),
            [event for event in events if event.type in marks_of(self.mode)],
        )
