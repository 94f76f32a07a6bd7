"""Sound made ready to look at, for any screen or page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.dsp.design import dct_matrix
from stetho.dsp.frontend import FrontEnd
from stetho.dsp.spec import FeatureSpec
from stetho.findings import MODES
from stetho.results import Event

DISPLAY_RATE = 4000
BEAT_STEP_S, BEAT_LEAD_S = 0.005, 0.08
# Dark to bright, so that it also reads in grey.
_HEAT_COLOURS = np.array([(0, 0, 8), (60, 20, 110), (170, 45, 110), (245, 125, 40), (252, 245, 170)])


class Spectrogram:
    """Levels in dB, of shape (frames, bands), of sound at the display rate. Frame i is centred on hop i."""

    def __init__(self, mode: str, hop: int, bands: int) -> None:
        window = max(160, hop)
        n_fft = 1 << (window - 1).bit_length()
        self.spec = FeatureSpec(DISPLAY_RATE, MODES[mode].shown_hz, window, hop, n_fft, bands, bands, 1e-14)
        self._front_end, self._to_bands = FrontEnd(self.spec), dct_matrix(self.spec).T.astype(np.float32)
        self._front_end.push(np.zeros((window - hop) // 2, np.float32))

    def push(self, samples: Floats) -> Floats:
        return self._front_end.push(samples) @ self._to_bands


def brightness(levels_db: Floats) -> Floats:
    """From 0 to 1. Most of the spectrum's slope is taken out, or faint high sounds would not show."""
    heard = levels_db[levels_db.max(axis=1) > -130]
    if not len(heard):
        return np.zeros_like(levels_db)
    floor_db = np.percentile(heard[:: len(heard) // 100 + 1], 30, axis=0)
    above = levels_db - (0.8 * floor_db + 0.2 * floor_db.mean()).astype(np.float32)
    return (above / 36).clip(0, 1)


class AveragedBeat(NamedTuple):
    envelope: Floats
    """From 0 to 1, over one beat that starts a little before S1."""
    s1_share: float
    s2_share: float
    """Where along it the middle of each sound lies."""
    beats: int


def averaged_beat(sound: Floats, start_s: float, events: Sequence[Event]) -> AveragedBeat | None:
    """The median envelope of the whole beats in `sound`, which begins at `start_s`."""
    sounds = [event for event in events if event.type in ("S1", "S2")]
    beats = [
        (
            first.start_s,
            (first.end_s - first.start_s) / 2,
            (second.start_s + second.end_s) / 2 - first.start_s,
            following.start_s - first.start_s,
        )
        for first, second, following in zip(sounds, sounds[1:], sounds[2:], strict=False)
        if first.type == following.type == "S1" != second.type and following.start_s - first.start_s < 2.5
    ]
    if len(beats) < 2:
        return None
    _, s1_s, s2_s, length_s = np.median(beats, axis=0)
    step, steps = round(BEAT_STEP_S * DISPLAY_RATE), round(length_s / BEAT_STEP_S)
    firsts = (round((beat[0] - BEAT_LEAD_S - start_s) * DISPLAY_RATE) for beat in beats)
    cuts = [
        sound[first : first + step * steps] for first in firsts if 0 <= first <= len(sound) - step * steps
    ]
    if len(cuts) < 2:
        return None
    envelope = np.median(np.abs(cuts).reshape(len(cuts), steps, step).max(axis=2), axis=0)
    shares = ((BEAT_LEAD_S + time_s) / length_s for time_s in (s1_s, s2_s))
    return AveragedBeat(envelope / (envelope.max() + 1e-12), next(shares), next(shares), len(cuts))


def heat_colour(shares: Floats | Doubles) -> Doubles:
    """Red, green and blue from 0 to 255, for brightness from 0 to 1."""
    stops = np.linspace(0, 1, len(_HEAT_COLOURS))
    return np.stack([np.interp(shares, stops, channel) for channel in _HEAT_COLOURS.T], axis=-1)
