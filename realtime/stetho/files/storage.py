"""Files that hold patients' data: private to their owner, never overwritten by accident, whole after a crash."""

import errno
import json
import os
import sys
import time
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError

T = TypeVar("T")
_HEADER_BYTES = 44
_TRIES_WHILE_OPEN = 100


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into a message."""
    try:
        yield
    except FileExistsError as error:
        raise StethoError(
            f"{error.filename} already exists, and is never overwritten; choose another name"
        ) from None
    except OSError as error:
        raise StethoError(f"cannot write {path}: {error.strerror}") from None


def create_private(path: Path) -> BinaryIO:
    """A new file, in a new folder if need be. It fails if the name is taken."""
    if not path.parent.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def write_new(path: Path, content: str) -> None:
    with explained(path):
        file = create_private(path)
        try:
            with file:
                file.write(content.encode(errors="backslashreplace"))
        except OSError:
            path.unlink()  # half a file would pass for a whole one, and block its name
            raise


def check_unused(path: Path) -> Path:
    """Refuse a name that is taken before any work is done for it."""
    with explained(path):
        if path.exists():
            raise FileExistsError(errno.EEXIST, "", str(path))
    return path


def check_empty(folder: Path, but: str = "") -> None:
    with explained(folder):
        if folder.exists() and any(path.name != but for path in folder.iterdir()):
            raise StethoError(f"{folder} is not empty, and nothing is ever overwritten; choose a new folder")


def unused_sibling(path: Path, *companions: str) -> Path:
    """`path`, or else the first of NAME-002, NAME-003 and so on that is free, also with the other suffixes."""
    paths = chain([path], (path.with_stem(f"{path.stem}-{number:03}") for number in count(2)))
    return next(p for p in paths if not any(map(os.path.lexists, [p, *map(p.with_suffix, companions)])))


def timestamp() -> str:
    return f"{datetime.now():%Y-%m-%d_%H-%M-%S}"


def patiently(change: Callable[[], T]) -> T:
    """Windows will not rename or replace a file while a reader, or a virus scanner, has it open."""
    for _ in range(_TRIES_WHILE_OPEN if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return change()
        time.sleep(0.02)
    return change()


def replace_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, json.dumps(content, indent=1).encode())


def replace_file(path: Path, content: bytes) -> None:
    """Rewrite one of our own files in one step, so that a crash leaves the old or the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with create_private(partial) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def pcm_bytes(samples: Floats, sample_bytes: int) -> bytes:
    scale = 2 ** (8 * sample_bytes - 1)
    whole = np.rint(samples * scale).clip(-scale, scale - 1).astype("<i4")
    return whole.view(np.uint8).reshape(-1, 4)[:, :sample_bytes].tobytes()


class WavWriter:
    """A mono WAV whose header is true after every write, so that it opens even after `kill -9`."""

    def __init__(self, path: Path, rate: int, sample_bytes: int) -> None:
        self.path, self.frames, self._sample_bytes = path, 0, sample_bytes
        self._file = create_private(path)
        self._wave = wave.open(self._file, "wb")  # noqa: SIM115
        self._wave.setparams((1, sample_bytes, rate, 0, "NONE", ""))
        self.write(np.zeros(0, np.float32))

    def write(self, samples: Floats) -> None:
        self._wave.writeframes(pcm_bytes(samples, self._sample_bytes))
        self._file.flush()
        self.frames += len(samples)

    def close(self) -> None:
        """Also after a failed write, whose remains are cut off."""
        with suppress(OSError):
            self._wave.close()
        with suppress(OSError), self._file:
            os.fsync(self._file.fileno())
        with suppress(OSError), self.path.open("r+b") as file:
            size = self.frames * self._sample_bytes
            file.truncate(_HEADER_BYTES + size)
            for place, value in ((4, _HEADER_BYTES - 8 + size), (_HEADER_BYTES - 4, size)):
                file.seek(place)
                file.write(value.to_bytes(4, "little"))
