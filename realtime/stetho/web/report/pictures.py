"""The sound and pictures of one recording, ready for a page."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from stetho.analysis.irregularity import LONGEST
from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.findings import MODES
from stetho.present.pictures import DISPLAY_RATE, Spectrogram, averaged_beat, brightness, heat_colour
from stetho.records.excerpt import excerpt, playable_wav
from stetho.records.visit import Visit
from stetho.results import Event, Summary

_WAVE_COLUMNS, _MOST_PICTURE_COLUMNS, _BANDS = 1200, 1600, 64


def _outline(lows: Floats, highs: Floats) -> str:
    """An SVG path, one unit to a column and from -100 to 100, along the highs and back along the lows."""
    heights = np.rint(-100 * np.concatenate([highs, lows[::-1]]).clip(-1, 1)).astype(int)
    columns = [*range(len(highs)), *reversed(range(len(lows)))]
    return f"M{' '.join(f'{x},{y}' for x, y in zip(columns, heights.tolist(), strict=True))}Z"


def _jpeg(shares: Floats) -> bytes:
    frame = av.VideoFrame.from_ndarray(heat_colour(shares).astype(np.uint8, order="C"), "rgb24").reformat(
        format="yuvj444p"
    )
    codec = av.CodecContext.create("mjpeg", "w")
    codec.width, codec.height, codec.pix_fmt, codec.options = (
        frame.width,
        frame.height,
        "yuvj444p",
        {"qmin": "3", "qmax": "3"},
    )
    return b"".join(bytes(packet) for packet in (*codec.encode(frame), *codec.encode(None)))


def _joined(events: Iterable[Event]) -> list[Event]:
    """A long sound is reported in touching parts, but should play as one."""
    joined: list[Event] = []
    ending: dict[tuple[str, float], int] = {}
    for event in events:
        if (place := ending.pop((event.type, event.start_s), None)) is None:
            place = len(joined)
            joined.append(event)
        joined[place], ending[event.type, event.end_s] = joined[place]._replace(end_s=event.end_s), place
    return joined


class Pictures:
    def __init__(self, summary: Summary) -> None:
        heard, self.start_s = excerpt(summary)
        self.file_name, self.wav = Path(summary.file or "").name, playable_wav(heard)
        self.length_s, self.band_hz = max(len(heard), 1) / DISPLAY_RATE, MODES[summary.mode].shown_hz
        self.events = [
            event._replace(start_s=event.start_s - self.start_s, end_s=event.end_s - self.start_s)
            for event in _joined(summary.events)
            if 0 <= event.start_s - self.start_s < self.length_s or event.start_s < 0 == self.start_s
        ]
        self.ticks_s = range(
            0, int(0.97 * self.length_s) + 1, next(s for s in (1, 2, 5, 10, 30, 60) if self.length_s / s < 11)
        )

        heard = np.pad(heard, (0, max(0, _WAVE_COLUMNS - len(heard))))
        sound = Bandpass(self.band_hz, DISPLAY_RATE).push(heard)
        edges = np.arange(_WAVE_COLUMNS) * len(sound) // _WAVE_COLUMNS
        lows, highs = np.minimum.reduceat(sound, edges), np.maximum.reduceat(sound, edges)
        scale = 1.6 / (np.percentile(highs - lows, 98) + 1e-9)
        self.wave, self.wave_columns = _outline(lows * scale, highs * scale), _WAVE_COLUMNS

        hop = max(40, -(-len(heard) // _MOST_PICTURE_COLUMNS))
        levels_db = Spectrogram(summary.mode, hop, _BANDS).push(np.pad(heard, (0, 160)))[: len(heard) // hop]
        self.spectrogram = _jpeg(brightness(levels_db).T[::-1].repeat(2, axis=0))

        self.beat = averaged_beat(sound, 0, self.events)
        self.beat_outline = self.beat and _outline(-self.beat.envelope, self.beat.envelope)

    def percent(self, time_s: float) -> str:
        return f"{100 * time_s / self.length_s:.2f}%"


def interval_dots(visit: Visit) -> list[list[float]]:
    """The runs of beat lengths that the rhythm was judged from."""
    summaries = (
        take.summary
        for result in visit.results
        for take in result.takes
        if take.summary and not take.set_aside
    )
    runs, room = [], LONGEST
    for run in reversed([run for summary in summaries for run in summary.beat_intervals_s]):
        if room > 0:
            runs.append(run[-room:])
        room -= len(run) + 1
    return runs[::-1]
