"""The last few seconds of sound as pictures: waveform or breathing trace, event marks, spectrogram, averaged beat."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.dsp.resample import Resampler
from stetho.findings import MODES, marks_of
from stetho.present.pictures import DISPLAY_RATE, AveragedBeat, Spectrogram, averaged_beat, brightness
from stetho.results import Event, Update
from stetho.terminal.paint import Painter, marks, trace

_BEAT_COLUMN, _BREATH_COLUMN = 200, 480  # samples
_KEPT_COLUMNS = 500
_BANDS = 48
_INTERVAL_REACH = 0.5  # of the median, above and below it


def _shifted_in(kept: Floats, fresh: Floats) -> None:
    if count := min(len(fresh), len(kept)):
        kept[:-count], kept[-count:] = kept[count:], fresh[-count:]


class Scope:
    """Columns are fixed in audio time, so that the picture scrolls without shimmering."""

    def __init__(self, mode: str, rate: int, start_s: float) -> None:
        self.mode, self._start_s, self._signs, self._has_beats = (
            mode,
            start_s,
            marks_of(mode),
            MODES[mode].has_beats,
        )
        self._column = _BEAT_COLUMN if self._has_beats else _BREATH_COLUMN
        self._resampler, self._bandpass = (
            Resampler(rate, DISPLAY_RATE),
            Bandpass(MODES[mode].shown_hz, DISPLAY_RATE),
        )
        self._spectrogram = Spectrogram(mode, self._column, _BANDS)
        self._sound = np.zeros(_KEPT_COLUMNS * self._column, np.float32)
        self._levels_db = np.full((_KEPT_COLUMNS, _BANDS), -140, np.float32)
        self._extremes = np.zeros(
            (2 * _KEPT_COLUMNS, 3), np.float32
        )  # lowest, highest and RMS of each half column
        self._waiting, self._columns = np.zeros(0, np.float32), 0
        self._events: deque[Event] = deque(maxlen=300)
        self._beat: AveragedBeat | None = None
        self._placement: int | None = None
        self._beat_events: deque[Event] = deque(maxlen=30)

    def _column_at(self, time_s: float) -> float:
        """Counted back from the right edge, so negative."""
        return (time_s - self._start_s) * DISPLAY_RATE / self._column - self._columns

    def add(self, updates: Sequence[Update]) -> None:
        fresh = self._resampler.push(np.concatenate([update.samples for update in updates]))
        self._waiting = np.concatenate([self._waiting, fresh])
        whole, self._waiting = np.split(self._waiting, [len(self._waiting) // self._column * self._column])
        _shifted_in(self._levels_db, self._spectrogram.push(whole))
        halves = self._bandpass.push(whole).reshape(-1, self._column // 2)
        _shifted_in(self._sound, halves.ravel())
        _shifted_in(
            self._extremes, np.column_stack([halves.min(axis=1), halves.max(axis=1), halves.std(axis=1)])
        )
        self._columns += len(halves) // 2

        if self._placement != updates[-1].status.placement:
            self._placement, self._beat = updates[-1].status.placement, None
            self._beat_events.clear()
        events = [event for update in updates for event in update.events]
        self._events += events
        self._beat_events += events
        if any(event.type == "S1" for event in events):
            start_s = self._start_s + (self._columns - _KEPT_COLUMNS) * self._column / DISPLAY_RATE
            self._beat = averaged_beat(self._sound, start_s, self._beat_events)

    def rows(self, painter: Painter, width: int, height: int, intervals_s: Sequence[float]) -> list[str]:
        side = width // 4 if self._has_beats else 0
        main = min(width - side, _KEPT_COLUMNS)
        trace_rows = (height - 3) // 2
        picture_rows = height - 3 - trace_rows
        low_hz, high_hz = MODES[self.mode].shown_hz
        span = f"last {main * self._column / DISPLAY_RATE:.0f} s"
        legend = ", ".join(f"{sign} {name}" for name, sign in self._signs.items() if sign != name)
        rows = [
            _rule(painter, f"{'Sound' if self._has_beats else 'Breathing'}, {span}  ({legend})", main),
            *(painter.styled(row, "cyan") for row in self._trace(main, trace_rows)),
            painter.styled(self._marks(main), "bold"),
            _rule(painter, f"Spectrogram, {low_hz:.0f} to {high_hz:.0f} Hz", main),
            *painter.heat(self._picture(main, picture_rows)),
        ]
        lower = picture_rows + 1
        beside = self._beat_rows(painter, width - main - 1, height - lower) if side else None
        if beside:
            beside += _interval_rows(painter, intervals_s, width - main - 1, lower)
        return (
            [f"{row} {other}" for row, other in zip(rows, beside, strict=True)]
            if beside
            else [row + " " * (width - main) for row in rows]
        )

    def _trace(self, width: int, height: int) -> list[str]:
        lows, highs, levels = self._extremes[-2 * width :].T
        if not self._has_beats:
            levels = np.convolve(levels, np.ones(5, np.float32) / 5, "same")
            return trace(
                np.full_like(levels, -1), 1.9 * levels / (np.percentile(levels, 97) + 1e-7) - 1, height
            )
        scale = 1 / (np.sort(highs - lows)[-max(2, width // 30)] / 2 + 1e-6)
        return trace(lows * scale, highs * scale, height)

    def _marks(self, width: int) -> str:
        spans = []
        for event in self._events:
            if (end := self._column_at(event.end_s) + width) > 0:
                first, text = self._column_at(event.start_s) + width, self._signs.get(event.type, "*")
                if len(text) > 1:
                    first = (first + end) / 2 - 1
                spans.append(
                    (
                        round(first),
                        round(first) + 2 if len(text) > 1 else max(round(end), round(first) + 1),
                        text,
                    )
                )
        return marks(width, sorted(spans, key=lambda span: len(span[2])))

    def _picture(self, width: int, height: int) -> Floats:
        edges = np.arange(2 * height) * _BANDS // (2 * height)
        return brightness(np.maximum.reduceat(self._levels_db[-width:], edges, axis=1)).T[::-1]

    def _beat_rows(self, painter: Painter, width: int, height: int) -> list[str]:
        beat, blank = self._beat, " " * width
        if beat is None:
            return [_rule(painter, "Averaged beat", width), *[blank] * (height - 1)]
        along = np.linspace(0, len(beat.envelope) - 1, 2 * width)
        size = np.interp(along, np.arange(len(beat.envelope)), beat.envelope).astype(np.float32)
        places = (
            (round(share * width) - 1, name) for share, name in ((beat.s1_share, "S1"), (beat.s2_share, "S2"))
        )
        return [
            _rule(painter, "Averaged beat", width),
            *(painter.styled(row, "cyan") for row in trace(-size, size, height - 2)),
            painter.styled(marks(width, [(place, place + 2, name) for place, name in places]), "bold"),
        ]


def _interval_rows(painter: Painter, intervals_s: Sequence[float], width: int, height: int) -> list[str]:
    """A dot for each beat, as high as it is long: a steady rhythm is a level line."""
    shown = np.array(intervals_s[-width:], np.float32)
    heights = np.full(2 * width, np.nan, np.float32)
    if len(shown):
        heights[: 2 * len(shown)] = ((shown / np.median(shown) - 1) / _INTERVAL_REACH).repeat(2)
    rows = trace(heights, heights, height - 1)
    return [_rule(painter, "Beat to beat", width), *(painter.styled(row, "cyan") for row in rows)]


def _rule(painter: Painter, title: str, width: int) -> str:
    return painter.line(f"─ {title} " + "─" * width, width, "dim")
