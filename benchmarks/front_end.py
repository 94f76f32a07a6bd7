"""The front end against its peers, interleaved in one run on one thread: python benchmarks/front_end.py"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time

import kaldi_native_fbank as knf
import librosa
import numpy as np
import scipy.fft
import soxr
from scipy import signal
from scipy.signal._sosfilt import _sosfilt

from stetho import FeatureSpec, FrontEnd

STANDARD, SPEECH = FeatureSpec(), FeatureSpec(16_000, None, 400, 160, 512)
ROUNDS = 15


def prepared(spec, rate):
    """The peers' resampler and filter. They get SciPy's bare kernel, so that its wrapper costs them nothing."""
    steps = []
    if rate != spec.sample_rate:
        steps.append(soxr.ResampleStream(rate, spec.sample_rate, 1).resample_chunk)
    if spec.band_hz:
        sos, state = (
            signal.butter(4, spec.band_hz, "bandpass", fs=spec.sample_rate, output="sos"),
            np.zeros((1, 4, 2)),
        )

        def bandpass(samples):
            samples = samples[None].astype(np.float64)
            _sosfilt(sos, samples, state)
            return samples[0].astype(np.float32)

        steps.append(bandpass)
    return (
        (lambda samples: steps[1](steps[0](samples)))
        if len(steps) == 2
        else steps[0]
        if steps
        else np.asarray
    )


def tuned_numpy(spec, rate):
    prepare, window = prepared(spec, rate), signal.get_window("hann", spec.window).astype("f4")
    low, high = spec.mel_span_hz
    bank = librosa.filters.mel(
        sr=spec.sample_rate, n_fft=spec.n_fft, n_mels=spec.n_mels, fmin=low, fmax=high
    ).T
    bins = np.flatnonzero(bank.any(axis=1))[-1] + 1
    bank = bank[:bins].repeat(2, axis=0)  # sums the squared real and imaginary parts too
    dct = (10 * scipy.fft.dct(np.eye(spec.n_mels), norm="ortho")[:, : spec.n_mfcc]).astype("f4")
    kept = np.zeros(0, "f4")

    def cepstra(frames):
        parts = scipy.fft.rfft(frames * window, spec.n_fft, overwrite_x=True)[:, :bins].view("f4")
        return np.log10(np.maximum(np.square(parts) @ bank, 1e-10)) @ dct

    def push(samples):
        nonlocal kept
        sound = np.concatenate([kept, prepare(samples)])
        count = max(0, (len(sound) - spec.window) // spec.hop + 1)
        frames, kept = (
            np.ndarray((count, spec.window), "f4", sound, strides=(4 * spec.hop, 4)),
            sound[count * spec.hop :],
        )
        if count <= 256:
            return cepstra(frames) if count else ()
        return np.concatenate([cepstra(frames[start : start + 256]) for start in range(0, count, 256)])

    return push


def kaldi(spec, rate):
    prepare, options, done = prepared(spec, rate), knf.MfccOptions(), 0
    frame = options.frame_opts
    frame.samp_freq, frame.frame_length_ms, frame.frame_shift_ms = (
        spec.sample_rate,
        1000 * spec.window_s,
        1000 * spec.hop_s,
    )
    frame.dither, frame.preemph_coeff, frame.remove_dc_offset, frame.window_type = 0, 0, False, "hanning"
    options.mel_opts.num_bins, options.num_ceps, options.use_energy = spec.n_mels, spec.n_mfcc, False
    options.mel_opts.low_freq, options.mel_opts.high_freq = spec.mel_span_hz
    stream = knf.OnlineMfcc(options)

    def push(samples):
        nonlocal done
        stream.accept_waveform(spec.sample_rate, prepare(samples).tolist())
        first, done = done, stream.num_frames_ready
        return [stream.get_frame(n) for n in range(first, done)]

    return push


def with_librosa(spec, rate):
    prepare, (low, high), kept = prepared(spec, rate), spec.mel_span_hz, np.zeros(0, "f4")
    sizes = {"n_fft": spec.n_fft, "win_length": spec.window, "hop_length": spec.hop, "n_mels": spec.n_mels}

    def push(samples):
        nonlocal kept
        sound = np.concatenate([kept, prepare(samples)])
        count = max(0, (len(sound) - spec.n_fft) // spec.hop + 1)
        kept = sound[count * spec.hop :]
        if not count:
            return ()
        return librosa.feature.mfcc(
            y=sound, sr=spec.sample_rate, n_mfcc=spec.n_mfcc, center=False, fmin=low, fmax=high, **sizes
        ).T

    return push


CONTENDERS = {
    "stetho": lambda spec, rate: FrontEnd(spec, rate).push,
    "kaldi-native-fbank": kaldi,
    "tuned NumPy": tuned_numpy,
    "librosa": with_librosa,
}


def race(spec, rate, length_s, block_s):
    """The median seconds that each takes for one block."""
    sound = np.random.default_rng(0).standard_normal(length_s * rate).astype("f4") / 8
    blocks, times_s = np.split(sound, round(length_s / block_s)), {name: [] for name in CONTENDERS}
    for _ in range(ROUNDS):
        for name, make in CONTENDERS.items():
            push, started = make(spec, rate), time.perf_counter()
            frames = [push(block) for block in blocks]
            times_s[name].append((time.perf_counter() - started) / len(blocks))
            assert sum(map(len, frames)) > 0.9 * length_s / spec.hop_s, f"{name} did not do the work"
    return {name: np.median(each) for name, each in times_s.items()}


if __name__ == "__main__":
    print(f"| Workload | {' | '.join(CONTENDERS)} | Lead |\n{'|---' * (len(CONTENDERS) + 2)}|")
    for title, spec, rate in (
        ("Standard", STANDARD, 4000),
        ("Speech", SPEECH, 16_000),
        ("Standard from 48 kHz", STANDARD, 48_000),
    ):
        for way, length_s, block_s in (("10 ms blocks", 5, 0.01), ("batch", 60, 60)):
            ours, *peers = times_s = list(race(spec, rate, length_s, block_s).values())
            cells = (
                f"{1e6 * time_s:.1f} µs" if block_s < 1 else f"{block_s / time_s:,.0f} ×"
                for time_s in times_s
            )
            print(f"| {title}, {way} | {' | '.join(cells)} | **{min(peers) / ours:.1f} ×** |")
