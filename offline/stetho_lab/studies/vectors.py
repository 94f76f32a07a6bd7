"""Named features, one number each for a segment."""

import librosa
import numpy as np

from stetho.arrays import Floats
from stetho_lab.studies import spectra
from stetho_lab.studies.settings import Features


def _of_waveform(segments: Floats) -> dict[str, Floats]:
    rms, peak = np.sqrt(np.mean(segments**2, axis=1)), np.abs(segments).max(axis=1)
    return {
        "RMS": rms,
        "variance": segments.var(axis=1),
        "peak": peak,
        "zero-crossing rate": np.diff(np.signbit(segments)).mean(axis=1),
        "crest factor": peak / np.maximum(rms, 1e-9),
    }


def _of_spectrum(powers: Floats, rate: int) -> dict[str, Floats]:
    magnitudes = np.sqrt(powers.mean(axis=2, keepdims=True))
    bins_hz = np.linspace(0, rate / 2, powers.shape[1])
    return {
        "spectral centroid": librosa.feature.spectral_centroid(S=magnitudes, sr=rate).ravel(),
        "spectral bandwidth": librosa.feature.spectral_bandwidth(S=magnitudes, sr=rate).ravel(),
        "spectral roll-off": librosa.feature.spectral_rolloff(S=magnitudes, sr=rate).ravel(),
        "spectral flatness": librosa.feature.spectral_flatness(S=magnitudes).ravel(),
        "dominant frequency": bins_hz[magnitudes.argmax(axis=1).ravel()],
    }


def over_time(segments: Floats, rate: int, settings: Features) -> Floats:
    """The frames that a vector sums up, of shape (segments, rows, frames)."""
    powers = spectra.power(segments, rate, settings)
    if settings.kind == "log-mel-bands":
        return spectra.decibels(spectra.mel(powers, rate, settings))
    return spectra.mfcc(powers, rate, settings)


def named_vectors(segments: Floats, rate: int, settings: Features) -> dict[str, Floats]:
    columns = {}
    if settings.kind.startswith("classical"):
        columns = _of_waveform(segments) | _of_spectrum(spectra.power(segments, rate, settings), rate)
    if settings.kind != "classical-no-mfcc":
        name = "log-mel" if settings.kind == "log-mel-bands" else "MFCC"
        frames = over_time(segments, rate, settings)
        for statistic, values in {"mean": frames.mean(axis=2), "SD": frames.std(axis=2)}.items():
            columns |= {f"{name} {n} {statistic}": column for n, column in enumerate(values.T)}
    return columns


def vector_names(settings: Features) -> list[str]:
    return list(named_vectors(np.ones((1, 8000), np.float32), 4000, settings))
