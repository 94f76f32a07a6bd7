"""Filter and transform design, in NumPy alone: importing scipy.signal would double start-up time."""

import math
from functools import lru_cache

import numpy as np

from stetho.arrays import Doubles
from stetho.dsp.spec import FeatureSpec

BANDPASS_ORDER = 4
ALIAS_REJECTION_DB = 90.0


@lru_cache(maxsize=16)
def butterworth_bandpass(band_hz: tuple[float, float], rate_hz: int) -> tuple[float, Doubles]:
    """The gain and, for each second-order section, (a1, a2). Every section's numerator is 1 - z^-2."""
    low, high = np.tan(np.pi * np.array(band_hz) / rate_hz)
    angles = np.pi * (np.arange(BANDPASS_ORDER // 2) + 0.5) / BANDPASS_ORDER
    prototype = 1j * np.exp(1j * angles) * (high - low) / 2
    offset = np.sqrt(prototype**2 - low * high)
    analog = np.concatenate([prototype + offset, prototype - offset])
    poles = (1 + analog) / (1 - analog)
    gain = (high - low) ** BANDPASS_ORDER / np.prod(np.abs(1 - analog) ** 2)
    return float(gain), np.column_stack([-2 * poles.real, np.abs(poles) ** 2])


def kaiser_lowpass(cutoff: float, transition: float) -> Doubles:
    """Odd-length taps with unit gain. Both arguments are in cycles per sample."""
    half = math.ceil((ALIAS_REJECTION_DB - 7.95) / (2.285 * 4 * math.pi * transition))
    taps = np.sinc(2 * cutoff * np.arange(-half, half + 1))
    taps *= np.kaiser(2 * half + 1, 0.1102 * (ALIAS_REJECTION_DB - 8.7))
    return taps / taps.sum()


def hann(length: int) -> Doubles:
    return np.hanning(length + 1)[:-1]


@lru_cache(maxsize=16)
def mel_edges_hz(spec: FeatureSpec) -> Doubles:
    """The n_mels + 2 corners of the bands on Slaney's scale: linear to 1 kHz, logarithmic above."""
    per_log = 27 / math.log(6.4)
    low, high = (hz * 0.015 if hz < 1000 else 15 + per_log * math.log(hz / 1000) for hz in spec.mel_span_hz)
    mels = np.linspace(low, high, spec.n_mels + 2)
    return np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) / per_log))


def mel_bank(spec: FeatureSpec) -> Doubles:
    """Triangles of unit area, of shape (bins, n_mels)."""
    edges = mel_edges_hz(spec)
    left, centre, right = edges[:-2], edges[1:-1], edges[2:]
    bins_hz = np.fft.rfftfreq(spec.n_fft, 1 / spec.sample_rate)[:, None]
    triangles = np.minimum((bins_hz - left) / (centre - left), (right - bins_hz) / (right - centre))
    return np.maximum(triangles, 0) * 2 / (right - left)


@lru_cache(maxsize=16)
def dct_matrix(spec: FeatureSpec) -> Doubles:
    """The orthonormal DCT-II, of shape (n_mels, n_mfcc). Its transpose takes MFCCs back to bands."""
    angles = np.pi * np.outer(np.arange(spec.n_mels) + 0.5, np.arange(spec.n_mfcc)) / spec.n_mels
    matrix = np.cos(angles) * math.sqrt(2 / spec.n_mels)
    matrix[:, 0] /= math.sqrt(2)
    return matrix
