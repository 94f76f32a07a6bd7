"""Recordings on disk or in an open file, decoded a block at a time."""

import io
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from stetho.dsp.spec import checked_rate
from stetho.errors import InvalidValueError, StethoError
from stetho.limits import (
    MAX_CHANNELS,
    MAX_DURATION_S,
    MAX_FILE_BYTES,
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    STREAM_FORMATS,
    TEXT_FORMAT,
)
from stetho.sources.base import Block, Source
from stetho.sources.decoders import Decoded, NotThisKindError
from stetho.sources.decoders.columns import columns
from stetho.sources.decoders.kinds import (
    AUDIO_SUFFIXES,
    DUMP_SUFFIXES,
    RAW_SUFFIXES,
    TEXT_SUFFIXES,
    WFDB_SUFFIX,
)
from stetho.sources.decoders.plain_wav import plain_wav
from stetho.sources.decoders.raw import raw_pcm
from stetho.sources.decoders.wfdb_record import wfdb_record

_TOO_LONG = f"longer than the limit of {MAX_DURATION_S // 3600} hours; split it"
_EMPTY = "the file is empty; record or copy it again"


def _dumps_among(paths: list[Path]) -> set[Path]:
    """What has the name of a sound file or a WFDB header belongs to it: its labels, or its signal."""
    sounds = {path.with_suffix("") for path in paths if path.suffix.lower() in AUDIO_SUFFIXES}
    records = {path.with_suffix("") for path in paths if path.suffix == WFDB_SUFFIX}
    return {
        path
        for path in paths
        if path.suffix.lower() in DUMP_SUFFIXES
        and path.with_suffix("") not in sounds
        and (path.suffix == WFDB_SUFFIX or path.with_suffix("") not in records)
    }


def find_recordings(
    paths: Iterable[str], say: Callable[[str], None] = lambda remark: None, dumps: bool = False
) -> Iterator[str]:
    """The paths as given, with each folder replaced by the audio files under it, in name order.

    Raw PCM, text and WFDB records in a folder count only with `dumps`, since labels look much the same.
    """
    for given in paths:
        # Names that start with a dot include the "._" companions that macOS leaves on memory sticks.
        found = sorted(p for p in Path(given).rglob("*") if p.name[0] != ".") if Path(given).is_dir() else []
        others = _dumps_among(found)
        audio = dict.fromkeys(
            p
            for p in found
            if (p.suffix.lower() in AUDIO_SUFFIXES or (dumps and p in others)) and not p.is_dir()
        )
        kinds = Counter(
            "links or closed folders" if p.is_dir() else p.suffix.lower() or "no suffix"
            for p in found
            if p not in audio and not (p.is_dir() and not p.is_symlink() and os.access(p, os.R_OK))
        )
        if kinds:
            listed = ", ".join(f"{kind}: {count}" for kind, count in kinds.most_common(5))
            say(
                f"Passed over {kinds.total()} file{'s' * (kinds.total() > 1)} in {given}, "
                f"not named as sound or video ({listed})."
                + " With --rate, raw PCM, text and WFDB records are read too."
                * bool(others and not dumps)
            )
        yield from map(str, audio) if audio else [given]


def _check_file(path: Path) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise StethoError("a folder with no recording to read; name an audio file")
    if not stat.S_ISREG(status.st_mode):
        raise StethoError("not an ordinary file; pipe live sound into `stetho listen --stdin`")
    if not status.st_size:
        raise StethoError(_EMPTY)
    if status.st_size > MAX_FILE_BYTES:
        raise StethoError(f"larger than the limit of {MAX_FILE_BYTES // 2**30} GiB; split it")


class StoredSource(Source):
    """Sound that exists already, whole. Its errors begin with its name."""

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except StethoError as error:
            raise type(error)(f"{self.name}: {error}") from None

    def _take(self, decoded: Decoded, channel: int | None) -> None:
        self.rate, self.channels, self.stated_s = decoded.rate, decoded.channels, decoded.stated_s
        self.channel, self.remarks, self._blocks = channel, decoded.remarks, decoded.blocks
        if not MIN_RATE_HZ <= self.rate <= MAX_RATE_HZ:
            raise StethoError(
                f"its rate, {self.rate} Hz, is outside {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz; resample it"
            )
        if not 1 <= self.channels <= MAX_CHANNELS:
            raise StethoError(f"it has {self.channels} channels; keep 1 to {MAX_CHANNELS} of them")
        if self.stated_s > MAX_DURATION_S:
            raise StethoError(_TOO_LONG)
        if channel is not None and channel not in range(1, self.channels + 1):
            raise StethoError(f"it has no channel {channel!r}; it has {self.channels}, counted from 1")

    def blocks(self) -> Iterator[Block]:
        with self._named():
            end = 0
            for block in self._blocks:
                yield block._replace(samples=self.chosen(block.samples))
                if (end := block.start_sample + block.samples.shape[1]) > MAX_DURATION_S * self.rate:
                    raise StethoError(_TOO_LONG)
            if not end:
                raise StethoError("it holds no sound; record or copy it again")

    def close(self) -> None:
        """There is nothing to close, unless a file was opened."""


class FileSource(StoredSource):
    """`rate` and `form` describe a file that states none. An open file is read from its start, and left open."""

    def __init__(
        self,
        path: Path | str | BinaryIO,
        channel: int | None = None,
        rate: int | None = None,
        form: str | None = None,
    ) -> None:
        name = path if isinstance(path, str | os.PathLike) else getattr(path, "name", None)
        self.name = str(name) if isinstance(name, str | os.PathLike) else "the open file"
        rate = None if rate is None else checked_rate("rate", rate)
        if form not in (None, *STREAM_FORMATS):
            raise InvalidValueError(f"format cannot be {form!r}; choose from {', '.join(STREAM_FORMATS)}")
        with self._named(), ExitStack() as closing:
            self._take(self._decoded(_opened(path, closing), closing, rate, form), channel)
            self._closing = closing.pop_all()

    def _decoded(self, file: BinaryIO, closing: ExitStack, rate: int | None, form: str | None) -> Decoded:
        """The content decides. Only a file that has no header is known by its suffix, or by `form`."""
        path = Path(self.name)
        suffix = path.suffix.lower()
        if suffix == WFDB_SUFFIX or (suffix == ".dat" and path.with_suffix(WFDB_SUFFIX).is_file()):
            return wfdb_record(path.with_suffix(WFDB_SUFFIX))
        if decoded := plain_wav(file):
            return decoded
        from stetho.sources.decoders.container import Container  # PyAV is slow to import

        maybe_a_dump = suffix in DUMP_SUFFIXES or bool(form and suffix not in AUDIO_SUFFIXES)
        try:
            return Container(file, closing, maybe_a_dump).decoded
        except NotThisKindError:
            if suffix in TEXT_SUFFIXES or (form == TEXT_FORMAT and maybe_a_dump):
                return columns(file, rate)
            file.seek(0)
            is_broken_wav = file.read(4).startswith(b"RIF")
            if suffix in RAW_SUFFIXES or (form and form != TEXT_FORMAT and not is_broken_wav):
                return raw_pcm(file, rate, form)
            raise

    def close(self) -> None:
        self._closing.close()


def _opened(path: Path | str | BinaryIO, closing: ExitStack) -> BinaryIO:
    try:
        if isinstance(path, str | os.PathLike):
            _check_file(Path(path))
            return closing.enter_context(Path(path).open("rb"))
    except (FileNotFoundError, ValueError):
        raise StethoError("no such file; check the name") from None
    except OSError as error:
        raise StethoError(f"cannot be opened: {error.strerror}") from None
    if isinstance(path, io.TextIOBase) or path.closed or not path.readable():
        raise InvalidValueError("it must be open for reading bytes, as by open(name, 'rb')")
    file = path if path.seekable() else io.BytesIO(path.read())
    if not file.seek(0, 2):
        raise StethoError(_EMPTY)
    return file
