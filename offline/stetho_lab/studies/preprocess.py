"""A recording into segments: resample, trim, bandpass, normalise, cut."""

from collections.abc import Sequence
from functools import cache

import librosa
import numpy as np
from librosa.effects import trim
from numpy.random import Generator
from scipy.signal import butter, sosfiltfilt

from stetho.arrays import Doubles, Floats
from stetho.errors import StethoError
from stetho_lab.own_labels.recordings import LONGEST_S, SHORTEST_S
from stetho_lab.studies.settings import Preprocess


@cache
def _bandpass(band_hz: tuple[float, float], order: int, rate: int) -> Doubles:
    if band_hz[0] >= rate / 2:
        raise StethoError(f"preprocess.band_hz starts above all that sound at {rate} Hz holds")
    if band_hz[1] >= rate / 2:
        return butter(order, band_hz[0], "highpass", fs=rate, output="sos")
    return butter(order, band_hz, "bandpass", fs=rate, output="sos")


def _cut(sound: Floats, rate: int, steps: Preprocess, events_s: Sequence[tuple[float, float]]) -> Floats:
    length = round(steps.segment_s * rate) if steps.segment_s else len(sound)
    sound = librosa.util.fix_length(sound, size=max(len(sound), length, rate))
    starts = np.arange(0, len(sound) - length + 1, length)
    if events_s:
        centred = np.mean(events_s, axis=1) * rate - length / 2
        starts = np.unique(centred.clip(0, len(sound) - length).astype(int))
    if len(starts) > (count := steps.segments_per_recording or len(starts)):
        starts = starts[((np.arange(count) + 0.5) * len(starts) / count).astype(int)]
    return np.stack([sound[start : start + max(length, rate)] for start in starts])


def segments_of(
    sound: Floats, rate: int, steps: Preprocess, events_s: Sequence[tuple[float, float]] = ()
) -> tuple[Floats, int]:
    """Shape (segments, samples), and their rate. With `events_s`, a segment is centred on each event."""
    if not SHORTEST_S <= len(sound) / rate <= LONGEST_S:
        raise StethoError(f"it lasts {len(sound) / rate:.1f} s; a study takes {SHORTEST_S} to {LONGEST_S} s")
    sound = np.nan_to_num(sound, posinf=0, neginf=0)
    if steps.rate_hz:
        sound, rate = librosa.resample(sound, orig_sr=rate, target_sr=steps.rate_hz), steps.rate_hz
    if steps.trim_db:
        sound, (start, _) = trim(sound, top_db=steps.trim_db, frame_length=rate // 4, hop_length=rate // 16)
        events_s = [(first - start / rate, last - start / rate) for first, last in events_s]
    if steps.band_hz:
        sections = _bandpass(steps.band_hz, steps.filter_order, rate)
        sound = sosfiltfilt(sections, sound, padlen=min(len(sound) - 1, rate // 10))
    if steps.normalise:
        size = np.abs(sound).max() if steps.normalise == "peak" else np.sqrt(np.mean(sound**2))
        sound = sound * (steps.level / max(size, 1e-9))
    return _cut(sound.astype(np.float32), rate, steps, events_s), rate


def augmented(segments: Floats, rng: Generator) -> Floats:
    """At another speed, and so pitch, from another start, with another gain and some noise."""
    length = segments.shape[1]
    changed = librosa.resample(segments, orig_sr=100, target_sr=int(rng.integers(90, 111)))
    changed = changed.take(np.arange(length) + rng.integers(length), axis=1, mode="wrap")
    noise = rng.standard_normal(changed.shape) * changed.std() * 10 ** (rng.uniform(-40, -20) / 20)
    return ((changed + noise) * 10 ** (rng.uniform(-6, 6) / 20)).astype(np.float32)
