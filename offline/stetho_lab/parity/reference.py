"""The front end again, on whole recordings, in SciPy and librosa. It shares only the spec with the streaming one."""

from math import ceil, gcd

import librosa
import numpy as np
from librosa.filters import mel
from scipy import signal

from stetho.arrays import Doubles, Floats
from stetho.dsp.spec import FeatureSpec


def resample(samples: Floats, input_rate: int, spec: FeatureSpec) -> Doubles:
    """A Kaiser filter of 90 dB, cut at half the lower rate and flat over the spec's band."""
    common = gcd(input_rate, spec.sample_rate)
    up, down = spec.sample_rate // common, input_rate // common
    if up == down:
        return samples.astype(float)
    flat_share = min(max(0.26 if down > up else 0.4, spec.mel_span_hz[1] / spec.sample_rate), 0.475)
    length, beta = signal.kaiserord(90, 2 * (1 - 2 * flat_share) / max(up, down))
    taps = signal.firwin(2 * ceil((length - 1) / 2) + 1, 1 / max(up, down), window=("kaiser", beta))
    return signal.resample_poly(samples.astype(float), up, down, window=taps)


def bandpass(samples: Doubles, spec: FeatureSpec) -> Doubles:
    if spec.band_hz is None:
        return samples
    return signal.sosfilt(
        signal.butter(4, spec.band_hz, "bandpass", fs=spec.sample_rate, output="sos"), samples
    )


def mfcc(filtered: Doubles, spec: FeatureSpec) -> Doubles:
    """Of shape (frames, n_mfcc)."""
    if len(filtered) < spec.window:
        return np.zeros((0, spec.n_mfcc))
    frames = librosa.util.frame(filtered, frame_length=spec.window, hop_length=spec.hop)
    power = (
        np.abs(np.fft.rfft(frames * signal.get_window("hann", spec.window)[:, None], spec.n_fft, axis=0)) ** 2
    )
    low_hz, high_hz = spec.mel_span_hz
    bank = mel(
        sr=spec.sample_rate, n_fft=spec.n_fft, n_mels=spec.n_mels, fmin=low_hz, fmax=high_hz, dtype=float
    )
    levels_db = librosa.power_to_db(bank @ power, amin=spec.log_floor, top_db=None)
    return librosa.feature.mfcc(S=levels_db, n_mfcc=spec.n_mfcc).T
