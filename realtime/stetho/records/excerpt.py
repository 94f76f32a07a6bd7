"""The part of a recording that a report or an export carries."""

import io
import wave
from typing import NamedTuple

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.resample import Resampler
from stetho.files.storage import pcm_bytes
from stetho.present.pictures import DISPLAY_RATE
from stetho.results import Summary
from stetho.sources.file import FileSource

LONGEST_EXCERPT_S = 120
_PLAYABLE_RATE = 8000
_AFTER_VERDICT_S = 20


class Excerpt(NamedTuple):
    sound: Floats
    """At the display rate, less its offset."""
    start_s: int


def excerpt(summary: Summary) -> Excerpt:
    """From the start, unless its first finding would then be left out."""
    heard_at_s = [
        found.decided_at_s or 0 for found in summary.findings.values() if found.verdict == "present"
    ]
    end_s = min(min(heard_at_s, default=0) + _AFTER_VERDICT_S, summary.duration_s)
    start_s, parts, done = max(round(end_s) - LONGEST_EXCERPT_S, 0), [], 0
    with FileSource(summary.file or "") as source:
        source.channel = min(summary.channel, source.channels)  # a take is stored as one channel
        resampler = Resampler(source.rate, DISPLAY_RATE)
        for block in source.blocks():
            sound = resampler.push(np.nan_to_num(block.samples, posinf=0, neginf=0))
            parts.append(sound[max(start_s * DISPLAY_RATE - done, 0) :].copy())
            if (done := done + len(sound)) > (start_s + LONGEST_EXCERPT_S) * DISPLAY_RATE:
                break
    sound = np.concatenate(parts)[: LONGEST_EXCERPT_S * DISPLAY_RATE]
    return Excerpt(sound - np.median(sound) if len(sound) else sound, start_s)


def playable_wav(sound: Floats) -> bytes:
    """At one level whatever the gain was, and at a rate that every browser takes."""
    raised = Resampler(DISPLAY_RATE, _PLAYABLE_RATE).push(sound)
    with io.BytesIO() as file:
        with wave.open(file, "wb") as wav:
            wav.setparams((1, 2, _PLAYABLE_RATE, 0, "NONE", ""))
            wav.writeframes(pcm_bytes(raised * (0.8 / max(np.abs(raised).max(initial=0), 1e-3)), 2))
        return file.getvalue()
