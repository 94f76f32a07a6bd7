"""The commonest file, a sound 16-bit WAV. FFmpeg takes longer to open one than this takes to read it."""

import wave
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from stetho.arrays import Floats
from stetho.sources.decoders import BLOCK_FRAMES, Decoded, in_turn
from stetho.sources.decoders.wav_length import sound_lengths

_PER_STEP = np.float32(1 / 32768)


def plain_wav(file: BinaryIO) -> Decoded | None:
    """None for any other file, and for a WAV whose header is not true."""
    if sound_lengths(file):
        return None
    size = file.seek(0, 2)
    file.seek(0)
    try:
        channels, width, rate, count, *_ = wave.Wave_read(file).getparams()
    except (wave.Error, EOFError, RuntimeError):
        return None
    if width != 2 or not rate or not 0 < count * channels * width <= size - file.tell():
        return None

    def frames() -> Iterator[Floats]:
        # Not through `wave`, which would stop at the end of a stale RIFF length.
        for start in range(0, count, BLOCK_FRAMES):
            content = file.read(min(BLOCK_FRAMES, count - start) * channels * width)
            whole = np.frombuffer(content, "<i2", len(content) // (channels * width) * channels)
            yield (whole * _PER_STEP).reshape(-1, channels).T

    return Decoded(rate, channels, count / rate, in_turn(frames()))
