"""What the viewer is given: a recording's sound as a WAV, and its marks and averaged beats as plain data."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.errors import printable
from stetho.findings import MODES, kind_of
from stetho.present.pictures import BEAT_LEAD_S, BEAT_STEP_S, DISPLAY_RATE, averaged_beat
from stetho.records.excerpt import Excerpt, chosen_spans, read_spans, unmarked_findings, wav_bytes
from stetho.records.opinions import Opinion
from stetho.results import Event, Summary

Plain = dict[str, Any]
_HIGHEST_HZ = 1800
_LOUD_LEVEL, _LEVEL_BLOCK = 0.4, DISPLAY_RATE // 10
_AVERAGED_OVER_S = 30  # no longer, or a murmur that comes and goes would be averaged away
_DOUBT = "(too little for a finding)"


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


def _rows(events: Iterable[Event]) -> list[list[str | float]]:
    return [[event.type, round(event.start_s, 3), round(event.end_s, 3)] for event in events]


def labelled_marks(spans: Sequence[tuple[float, float, str]]) -> list[Plain]:
    marks = _rows(Event(printable(label), start_s, end_s) for start_s, end_s, label in spans)
    return [{"by": "Labelled", "marks": marks}] if marks else []


def listeners_marks(opinion: Opinion) -> Plain:
    by = f"Marked by {printable(opinion.listener)}"
    return {"by": by, "marks": _rows(opinion.marks), "rejected": _rows(opinion.rejected)}


def _kinds(summary: Summary) -> dict[str, Plain]:
    mode = MODES[summary.mode]
    others = {name: {"lane": "beats" if mode.has_beats else name, "finding": False} for name in mode.marks}
    return others | {
        name: {"words": printable(kind_of(name).words), "doubt": _DOUBT * (found.verdict != "present")}
        for name, found in summary.findings.items()
    }


def _beats(summary: Summary, part: Excerpt) -> Iterator[Plain]:
    """Beats are averaged within a placement, never across two."""
    events = sorted(summary.events, key=lambda event: event.start_s)
    starts_s = [event.start_s for event in events]
    for placement in summary.placements:
        first_s, last_s = max(placement.start_s, part.start_s), min(placement.end_s, part.end_s)
        pieces = -int((first_s - last_s) // _AVERAGED_OVER_S)
        for start_s, end_s in pairwise(np.linspace(first_s, last_s, max(pieces + 1, 0)).tolist()):
            held = events[bisect(starts_s, start_s) : bisect(starts_s, end_s)]
            if beat := averaged_beat(part.sound, part.start_s, held):
                yield {
                    "start_s": round(start_s, 2),
                    "end_s": round(end_s, 2),
                    "count": beat.beats,
                    "lead_s": BEAT_LEAD_S,
                    "length_s": round(len(beat.envelope) * BEAT_STEP_S, 3),
                    "s1_share": round(float(beat.s1_share), 4),
                    "s2_share": round(float(beat.s2_share), 4),
                    "envelope": np.rint(100 * beat.envelope).astype(int).tolist(),
                }


def _levelled(sound: Floats) -> Floats:
    """At one level whatever the gain was. A rare knock is cut off, or it would make the rest faint."""
    peaks = np.maximum.reduceat(np.abs(sound), np.arange(0, len(sound), _LEVEL_BLOCK))
    return sound * np.float32(_LOUD_LEVEL / max(np.percentile(peaks, 99), 1e-4))


def carried(
    summary: Summary,
    sound: tuple[Floats, int] | None = None,
    *,
    label: str = "",
    longest_s: int,
    given: Sequence[Plain] = (),
) -> tuple[Plain, bytes]:
    """The WAV holds the parts one after another."""
    mode = MODES[summary.mode]
    parts = [
        part._replace(sound=Bandpass((mode.shown_hz[0], _HIGHEST_HZ), DISPLAY_RATE).push(part.sound))
        for part in read_spans(summary, chosen_spans(summary, longest_s), sound)
    ]
    marks = [
        event
        for event in (*_joined(summary.events), *unmarked_findings(summary))
        if any(part.start_s < event.end_s and event.start_s < part.end_s for part in parts)
    ]
    recording = {
        "label": printable(label or Path(summary.file or "the recording").name),
        "duration_s": summary.duration_s,
        "rate": DISPLAY_RATE,
        "band_hz": mode.shown_hz,
        "has_beats": mode.has_beats,
        "parts": [{"start_s": part.start_s, "samples": len(part.sound)} for part in parts],
        "kinds": _kinds(summary),
        "marks": _rows(marks),
        "given": given,
        "beats": [beat for part in parts for beat in _beats(summary, part)],
    }
    return recording, wav_bytes(_levelled(np.concatenate([part.sound for part in parts])), DISPLAY_RATE)
