"""Sound that exists already, in whatever form a caller has it."""

import os
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from stetho.dsp.jit import as_samples
from stetho.dsp.spec import checked_rate
from stetho.errors import InvalidValueError
from stetho.sources.decoders import whole
from stetho.sources.file import FileSource, StoredSource

Sound = Path | str | BinaryIO | ArrayLike


class ArraySource(StoredSource):
    """Floats with full scale at 1, or integer PCM. Of two axes, the shorter is the channels."""

    name = "the array"

    def __init__(self, samples: ArrayLike, rate: int | None, channel: int | None = None) -> None:
        if rate is None:
            raise InvalidValueError("an array has no sample rate of its own; give it, as in rate=4000")
        try:
            array = np.asarray(samples)
        except ValueError:
            raise InvalidValueError("the channels of an array must be of one length") from None
        if array.ndim not in (1, 2) or not array.size:
            raise InvalidValueError(f"samples must be of shape (n,) or (channels, n), not {array.shape}")
        rows = np.atleast_2d(array.T if array.shape[0] > array.shape[-1] else array)
        frames, rate = as_samples(rows.ravel()).reshape(rows.shape), checked_rate("rate", rate)
        with self._named():
            self._take(whole(frames, rate), channel)


def open_sound(
    sound: Sound, channel: int | None = None, rate: int | None = None, form: str | None = None
) -> StoredSource:
    """A path, an open binary file, or an array with its `rate`."""
    if isinstance(sound, str | os.PathLike) or hasattr(sound, "read"):
        return FileSource(sound, channel, rate, form)  # type: ignore[arg-type]
    return ArraySource(sound, rate, channel)
