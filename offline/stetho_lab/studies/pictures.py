"""Six pictures of a segment, with time across and frequency rising with the row."""

import warnings
from functools import cache

import librosa
import numpy as np
import pywt
from PIL import Image
from scipy.signal import freqz, gammatone

from stetho.arrays import Doubles, Floats
from stetho_lab.studies import spectra
from stetho_lab.studies.settings import Features

_RANGE_DB = 80
_LOWEST_HZ = 20.0  # where a logarithmic axis starts if the band has no lower edge
_MORLET = "cmor2.0-0.955"  # the usual Morlet, of 6 radians to a standard deviation
_SCALOGRAM_HOP_S = 0.004
_ERB_SLOPE = 0.00437  # per Hz, in Glasberg and Moore's formula


def _in_decibels(powers: Floats) -> Floats:
    levels = spectra.decibels(powers)
    return np.maximum(levels, levels.max(axis=(1, 2), keepdims=True) - _RANGE_DB)


def _log_span_hz(settings: Features, rate: int) -> tuple[float, float]:
    low, high = spectra.span_hz(settings, rate)
    return low or _LOWEST_HZ, min(high, 0.45 * rate)


def _spectrogram(segments: Floats, rate: int, settings: Features) -> Floats:
    powers, (low, high) = spectra.power(segments, rate, settings), spectra.span_hz(settings, rate)
    bins_hz = np.linspace(0, rate / 2, powers.shape[1])
    return _in_decibels(
        powers[:, np.searchsorted(bins_hz, low) - (low > 0) : np.searchsorted(bins_hz, high) + 1]
    )


def _mel(segments: Floats, rate: int, settings: Features) -> Floats:
    return spectra.mel(spectra.power(segments, rate, settings), rate, settings)


def _log_mel(segments: Floats, rate: int, settings: Features) -> Floats:
    return np.log1p(settings.log_scale * _mel(segments, rate, settings))


def _scalogram(segments: Floats, rate: int, settings: Features) -> Floats:
    """Each octave is transformed at the lowest rate that holds it, which is ten times faster."""
    (low, high), voices = _log_span_hz(settings, rate), settings.voices_per_octave
    falling_hz = high * 2 ** (-np.arange(int(voices * np.log2(high / low)) + 1) / voices)
    frames, rows = round(segments.shape[1] / rate / _SCALOGRAM_HOP_S), []
    for first in range(0, len(falling_hz), voices):
        octave_hz = falling_hz[first : first + voices]
        octave_rate = 3 * octave_hz[0]
        slower = librosa.resample(segments, orig_sr=rate, target_sr=octave_rate)
        scales = pywt.frequency2scale(_MORLET, octave_hz / octave_rate)
        powers = np.abs(pywt.cwt(slower, scales, _MORLET, method="fft")[0]) ** 2 * (rate / octave_rate)
        rows.append([_resized(one, frames, len(one)) for one in powers.swapaxes(0, 1)])
    return _in_decibels(np.concatenate(rows, axis=1)[:, ::-1])


def _constant_q(segments: Floats, rate: int, settings: Features) -> Floats:
    low, high = _log_span_hz(settings, rate)
    per_octave = round(1 / np.log2(1 + 1 / settings.q))
    step = 2 ** (2 / per_octave)
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "n_fft=.* is too large"
        )  # the lowest filters outlast a short segment
        transform = librosa.cqt(
            segments,
            sr=rate,
            hop_length=1 << round(np.log2(settings.hop_s * rate)),
            fmin=low,
            n_bins=int(per_octave * np.log2(high / low)) + 1,
            bins_per_octave=per_octave,
            filter_scale=settings.q
            * (step - 1)
            / (step + 1),  # librosa's Q is this over the relative bandwidth
        )
    return _in_decibels(np.abs(transform) ** 2)


@cache
def _gammatone_bank(settings: Features, rate: int) -> Doubles:
    """The power responses of fourth-order gammatone filters, evenly spaced on the ERB scale."""
    low, high = _log_span_hz(settings, rate)
    centres_hz = (
        np.expm1(np.linspace(np.log1p(_ERB_SLOPE * low), np.log1p(_ERB_SLOPE * high), settings.bands))
        / _ERB_SLOPE
    )
    bins_hz = librosa.fft_frequencies(sr=rate, n_fft=spectra.fft_size(settings, rate))
    filters = (gammatone(hz, "fir", numtaps=rate // 8, fs=rate) for hz in centres_hz)
    return np.array([np.abs(freqz(*taps, worN=bins_hz, fs=rate)[1]) ** 2 for taps in filters])


def _gammatone(segments: Floats, rate: int, settings: Features) -> Floats:
    return _in_decibels(
        _gammatone_bank(settings, rate).astype("f4") @ spectra.power(segments, rate, settings)
    )


PICTURES = {
    "spectrogram": _spectrogram,
    "mel": _mel,
    "log-mel": _log_mel,
    "scalogram": _scalogram,
    "constant-q": _constant_q,
    "gammatone": _gammatone,
}


def _resized(picture: Floats, width: int, height: int) -> Floats:
    image = Image.fromarray(np.ascontiguousarray(picture, np.float32))
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))


def pictures_of(segments: Floats, rate: int, settings: Features) -> Floats:
    """Shape (segments, size, size), each scaled to run from 0 to 1."""
    size = settings.picture_size
    small = np.stack([_resized(one, size, size) for one in PICTURES[settings.kind](segments, rate, settings)])
    small -= small.min(axis=(1, 2), keepdims=True)
    small /= np.maximum(small.max(axis=(1, 2), keepdims=True), 1e-20)
    return small
