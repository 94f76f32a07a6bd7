"""Whole recordings in memory, for training and evaluation."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from platformdirs import user_cache_path

from stetho.arrays import Floats
from stetho.dsp.resample import Resampler
from stetho.recordings import load
from stetho_lab.cache import code_version
from stetho_lab.datasets.record import Recording

LAB_RATE = 4000
_KEPT_FILES = 6  # a corpus takes about 3 GB


def resampled(samples: Floats, from_rate: int, to_rate: int) -> Floats:
    return Resampler(from_rate, to_rate).push(np.ascontiguousarray(samples, np.float32))


def at_lab_rate(recording: Recording) -> Floats:
    return resampled(*load(recording.path), LAB_RATE)


def load_sounds(recordings: Sequence[Recording], rate: int) -> dict[Recording, Floats]:
    """Every recording at `rate`. They are decoded once, then mapped from the user's cache folder."""
    stamps = [(str(r.path.resolve()), r.path.stat().st_size, r.path.stat().st_mtime_ns) for r in recordings]
    folder = user_cache_path("stetho", ensure_exists=True)
    stem = folder / f"sounds-{hashlib.sha256(repr((rate, stamps, code_version())).encode()).hexdigest()[:16]}"
    samples_path, lengths_path = stem.with_suffix(".f32"), stem.with_suffix(".npy")
    if not (lengths_path.exists() and samples_path.exists()):
        for stale in sorted(folder.glob("sounds-*"), key=lambda path: path.stat().st_mtime)[:-_KEPT_FILES]:
            with suppress(OSError):  # another run may have it open
                stale.unlink()
        # Under other names until whole, since another run may be reading or writing the same ones.
        with TemporaryDirectory(dir=folder) as partial:
            with Path(partial, "samples").open("wb") as file:
                lengths = [file.write(resampled(*load(r.path), rate).tobytes()) // 4 for r in recordings]
            np.save(Path(partial, "lengths.npy"), lengths)
            Path(partial, "samples").replace(samples_path)
            Path(partial, "lengths.npy").replace(lengths_path)
    samples = np.asarray(np.memmap(samples_path, np.float32, "c"))
    return dict(zip(recordings, np.split(samples, np.cumsum(np.load(lengths_path))[:-1]), strict=True))
