"""The parts of a recording that a page or an export carries."""

import io
import math
import wave
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.dsp.resample import Resampler
from stetho.files.storage import pcm_bytes
from stetho.findings import kind_of
from stetho.present.pictures import DISPLAY_RATE
from stetho.results import Event, Summary
from stetho.sources.stored import open_sound

LONGEST_EXCERPT_S = 120
_PLAYABLE_RATE = 8000
_SLOT_S = 10
_BEFORE_VERDICT_S = 20
_FEWEST_SAMPLES = DISPLAY_RATE // 10

Span = tuple[int, int]
"""From and to, in seconds."""


class Excerpt(NamedTuple):
    sound: Floats
    """At the display rate, less its offset."""
    start_s: int

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.sound) / DISPLAY_RATE


def _verdict_spans(summary: Summary, name: str) -> Iterator[Event]:
    """In each placement where it was heard, from the sound that decided it."""
    for placement in summary.placements:
        if (found := placement.findings.get(name)) and found.verdict == "present":
            start_s = max(placement.start_s, (found.decided_at_s or 0) - _BEFORE_VERDICT_S)
            yield Event(name, start_s, placement.end_s)


def unmarked_findings(summary: Summary) -> list[Event]:
    """Where the findings lie that have no events of their own, such as a rhythm."""
    unmarked = (name for name in summary.findings if not kind_of(name, summary.mode).mark)
    return [span for name in unmarked for span in _verdict_spans(summary, name)]


def _filled_s(summary: Summary, name: str) -> Doubles:
    """For each slot of the recording, how much of it holds the finding."""
    filled_s = np.zeros(int(summary.duration_s // _SLOT_S) + 1)
    events = [event for event in summary.events if event.type == name]
    starts_s = np.array([event.start_s for event in events])
    for span in _verdict_spans(summary, name):
        inside = np.flatnonzero((span.start_s <= starts_s) & (starts_s < span.end_s))
        for _, start_s, end_s, _ in [events[index] for index in inside] or [span]:
            for slot in range(
                max(int(start_s // _SLOT_S), 0), min(math.ceil(end_s / _SLOT_S), len(filled_s))
            ):
                filled_s[slot] += min(end_s, (slot + 1) * _SLOT_S) - max(start_s, slot * _SLOT_S)
    return filled_s


def _runs(slots: Sequence[int]) -> list[list[int]]:
    """Sorted slots, parted wherever they do not touch."""
    return [
        run.tolist() for run in np.split(np.array(slots), np.flatnonzero(np.diff(slots) > 1) + 1) if len(run)
    ]


def _fullest_slots(filled_s: Doubles) -> list[int]:
    """One for each unbroken spell of a finding, the plainest first."""
    fullest = (run[int(filled_s[run].argmax())] for run in _runs(np.flatnonzero(filled_s).tolist()))
    return sorted(fullest, key=lambda slot: -filled_s[slot])


def chosen_spans(summary: Summary, longest_s: int) -> list[Span]:
    """Each spell of each finding gets a part before any gets more. With no finding, it is the start."""
    if summary.duration_s <= longest_s:
        return [(0, longest_s)]
    room = max(longest_s // _SLOT_S, 1)
    heard = [
        _filled_s(summary, name) for name, found in summary.findings.items() if found.verdict == "present"
    ]
    in_turn = (slot for rank in zip_longest(*map(_fullest_slots, heard)) for slot in rank if slot is not None)
    seeds = list(dict.fromkeys(in_turn))[:room] or [0]
    slots = np.arange(math.ceil(summary.duration_s / _SLOT_S))
    distances = np.min([np.abs(slots - seed) for seed in seeds], axis=0)
    is_empty = ~np.any([np.zeros(len(slots)), *(filled_s[: len(slots)] for filled_s in heard)], axis=0)
    chosen = np.sort(np.lexsort((distances, is_empty))[:room]).tolist()
    return [(run[0] * _SLOT_S, (run[-1] + 1) * _SLOT_S) for run in _runs(chosen)]


def read_spans(
    summary: Summary, spans: Sequence[Span], sound: tuple[Floats, int] | None = None
) -> list[Excerpt]:
    """From the summary's own sound or file, or from `sound` and its rate."""
    parts: list[list[Floats]] = [[] for _ in spans]
    stored, rate, form = (
        (*held, None) if (held := sound or summary.sound) else (summary.file or "", *summary.opened_with)
    )
    with open_sound(stored, rate=rate, form=form) as source:
        source.channel = min(summary.channel, source.channels)  # a take is stored as one channel
        resampler, done = Resampler(source.rate, DISPLAY_RATE), 0
        for block in source.blocks():
            samples = resampler.push(block.samples)
            for pieces, span in zip(parts, spans, strict=True):
                first, end = (max(time_s * DISPLAY_RATE - done, 0) for time_s in span)
                if len(piece := samples[first:end]):
                    pieces.append(np.nan_to_num(piece, posinf=0, neginf=0))
            if (done := done + len(samples)) > spans[-1][1] * DISPLAY_RATE:
                break
    return [Excerpt(_centred(pieces), start_s) for pieces, (start_s, _) in zip(parts, spans, strict=True)]


def _centred(pieces: list[Floats]) -> Floats:
    """Even a file of a few samples gives something to draw."""
    sound = np.concatenate(pieces or [np.zeros(1, np.float32)])
    sound -= sound.mean()
    return np.pad(sound, (0, max(_FEWEST_SAMPLES - len(sound), 0)))


def excerpt(summary: Summary) -> Excerpt:
    """One unbroken part: from the start, unless the plainest finding would then be left out."""
    [(_, end_s)] = chosen_spans(summary, _SLOT_S)
    start_s = max(end_s - LONGEST_EXCERPT_S, 0)
    return read_spans(summary, [(start_s, start_s + LONGEST_EXCERPT_S)])[0]


def wav_bytes(sound: Floats, rate: int) -> bytes:
    with io.BytesIO() as file:
        with wave.open(file, "wb") as wav:
            wav.setparams((1, 2, rate, 0, "NONE", ""))
            wav.writeframes(pcm_bytes(sound, 2))
        return file.getvalue()


def playable_wav(sound: Floats) -> bytes:
    """At one level whatever the gain was, and at a rate that every player takes."""
    raised = Resampler(DISPLAY_RATE, _PLAYABLE_RATE).push(sound)
    return wav_bytes(raised * (0.8 / max(np.abs(raised).max(initial=0), 1e-3)), _PLAYABLE_RATE)
