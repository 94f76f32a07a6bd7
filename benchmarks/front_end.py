"""The front end and the Analyzer against peers, in one run on one thread: python benchmarks/front_end.py DATA"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from functools import partial
from pathlib import Path

import kaldi_native_fbank as knf
import librosa
import numpy as np
import scipy.fft
import soxr
from scipy import signal
from scipy.signal._sosfilt import _sosfilt

from stetho import Analyzer, FeatureSpec, FrontEnd, load

STANDARD, SPEECH = FeatureSpec(), FeatureSpec(16_000, None, 400, 160, 512)
ROUNDS = 9


def bandpass_of(spec):
    """The peers get SciPy's bare kernel, so that its wrapper costs them nothing."""
    if not spec.band_hz:
        return np.asarray
    sos = signal.butter(4, spec.band_hz, "bandpass", fs=spec.sample_rate, output="sos")
    state = np.zeros((1, 4, 2))

    def bandpass(samples):
        samples = samples[None].astype(np.float64)
        _sosfilt(sos, samples, state)
        return samples[0].astype(np.float32)

    return bandpass


def behind_soxr(peer, spec, rate):
    """soxr returns nothing on most calls, and the peer is then spared its own."""
    push = peer(spec)
    if rate == spec.sample_rate:
        return push
    resample = soxr.ResampleStream(rate, spec.sample_rate, 1).resample_chunk
    return lambda samples: push(sound) if len(sound := resample(samples)) else ()


def tuned_numpy(spec):
    prepare, window = bandpass_of(spec), signal.get_window("hann", spec.window).astype("f4")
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


def kaldi(spec):
    prepare, options, done = bandpass_of(spec), knf.MfccOptions(), 0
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


def with_librosa(spec):
    prepare, (low, high), kept = bandpass_of(spec), spec.mel_span_hz, np.zeros(0, "f4")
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


PEERS = {"kaldi-native-fbank": kaldi, "tuned NumPy": tuned_numpy, "librosa": with_librosa}


def recordings(folder, rate):
    """Four real ones, spread over the folder."""
    paths = sorted(folder.rglob("*.wav"))
    return [soxr.resample(*load(path), rate) for path in paths[len(paths) // 8 :: len(paths) // 4][:4]]


def race(ours, spec, rate, sounds, block_s):
    """The median seconds that each takes for a second of sound, ours first. Without `block_s`, each is one block."""
    size, length_s = block_s and round(block_s * rate), sum(map(len, sounds)) / rate
    streams = [np.split(sound, range(size, len(sound), size) if size else 1) for sound in sounds]
    makers = [ours, *(partial(behind_soxr, peer, spec, rate) for peer in PEERS.values())]
    times_s = np.zeros((ROUNDS, len(makers)))
    for row in times_s:
        for column, make in enumerate(makers):
            for blocks in streams:
                push, started = make(), time.perf_counter()
                for block in blocks:
                    push(block)
                row[column] += time.perf_counter() - started
    for make in makers[1:]:
        frames = sum(len(frames) for blocks in streams for frames in map(make(), blocks))
        assert frames > 0.9 * length_s / spec.hop_s, "a peer did not do the work"
    return np.median(times_s, axis=0) / length_s


def front_end_rows(hearts):
    for title, spec, rate in (
        ("Standard", STANDARD, 4000),
        ("Speech", SPEECH, 16_000),
        ("Standard from 48 kHz", STANDARD, 48_000),
    ):
        for way, block_s in (("10 ms blocks", 0.01), ("batch", None)):
            ours, *peers = times_s = race(
                lambda spec=spec, rate=rate: FrontEnd(spec, rate).push,
                spec,
                rate,
                recordings(hearts, rate),
                block_s,
            )
            cells = (f"{1e6 * block_s * one:.1f} µs" if block_s else f"{1 / one:,.0f} ×" for one in times_s)
            yield f"{title}, {way}", *cells, f"**{min(peers) / ours:.1f} ×**"


def analyzer_rows(hearts, lungs):
    hearts, lungs = recordings(hearts, 48_000), recordings(lungs, 48_000)
    for mode, sounds in (("heart", hearts), ("lung", lungs), ("both", hearts[:2] + lungs[:2])):
        ours, *peers = race(lambda mode=mode: Analyzer(mode, 48_000).push, STANDARD, 48_000, sounds, 0.01)
        yield mode, f"{1e4 * ours:.1f} µs", f"{1e4 * min(peers):.1f} µs", f"**{ours / min(peers):.1f} ×**"


def show(heading, rows):
    print(f"| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    hearts, lungs = (Path(sys.argv[1], name) for name in ("circor2022", "icbhi2017"))
    show(("Workload", "stetho", *PEERS, "Lead"), front_end_rows(hearts))
    show(("Mode", "`Analyzer.push`", "The fastest peer's features", "Its time"), analyzer_rows(hearts, lungs))
