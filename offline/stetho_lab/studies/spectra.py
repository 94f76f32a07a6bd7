"""The short-time spectra that both kinds of feature start from. Segments have shape (segments, samples)."""

import warnings
from functools import cache

import librosa
import numpy as np
from librosa.filters import mel as mel_filters

from stetho.arrays import Floats
from stetho_lab.studies.settings import Features

_FINEST_BIN_HZ = 16


def span_hz(settings: Features, rate: int) -> tuple[float, float]:
    low, high = settings.band_hz or (0, rate / 2)
    return low, min(high, rate / 2)


def fft_size(settings: Features, rate: int) -> int:
    """Short windows are padded, so that the narrowest mel band still holds a bin."""
    return 1 << (max(round(settings.window_s * rate), rate // _FINEST_BIN_HZ) - 1).bit_length()


def power(segments: Floats, rate: int, settings: Features) -> Floats:
    """Shape (segments, bins, frames), under a Hamming window."""
    window, hop = round(settings.window_s * rate), round(settings.hop_s * rate)
    size = fft_size(settings, rate)
    return (
        np.abs(librosa.stft(segments, n_fft=size, win_length=window, hop_length=hop, window="hamming")) ** 2
    )


@cache
def _mel_bank(settings: Features, rate: int) -> Floats:
    low, high = span_hz(settings, rate)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Empty filters")  # such a band is constant, which does no harm
        return mel_filters(
            sr=rate, n_fft=fft_size(settings, rate), n_mels=settings.bands, fmin=low, fmax=high
        )


def mel(spectra: Floats, rate: int, settings: Features) -> Floats:
    return _mel_bank(settings, rate) @ spectra


def decibels(powers: Floats) -> Floats:
    return np.asarray(librosa.power_to_db(powers, amin=1e-12, top_db=None))


def mfcc(spectra: Floats, rate: int, settings: Features) -> Floats:
    return librosa.feature.mfcc(S=decibels(mel(spectra, rate, settings)), n_mfcc=settings.coefficients)
