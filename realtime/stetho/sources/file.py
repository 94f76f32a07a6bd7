"""Recordings on disk, decoded by PyAV a block at a time."""

import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.limits import MAX_CHANNELS, MAX_DURATION_S, MAX_FILE_BYTES, MAX_RATE_HZ, MIN_RATE_HZ
from stetho.sources.base import Block, Source
from stetho.sources.channels import ChannelPicker

AUDIO_SUFFIXES = {
    ".wav",
    ".w64",
    ".flac",
    ".ogg",
    ".oga",
    ".opus",
    ".mp3",
    ".m4a",
    ".aac",
    ".aif",
    ".aiff",
    ".caf",
}
_BLOCK_FRAMES = 65_536
# Without the list of formats, a playlist that is named .wav would make FFmpeg read other files.
_OPTIONS = {
    "format_whitelist": "wav,w64,flac,ogg,mp3,mov,aiff,caf,aac,matroska",
    "max_probe_packets": "1",
    "max_size": "65536",
}
_TOO_LONG = f"longer than the limit of {MAX_DURATION_S // 3600} hours; split it"
_NOT_AUDIO = "not an audio file; give a WAV, FLAC, Ogg, MP3 or M4A recording"


def find_recordings(paths: Iterable[str]) -> Iterator[str]:
    """The paths as given, with each folder replaced by the audio files under it, in name order."""
    for given in paths:
        found = sorted(Path(given).rglob("*")) if Path(given).is_dir() else []
        # Names that start with a dot include the "._" companions that macOS leaves on memory sticks.
        audio = [
            p for p in found if p.suffix.lower() in AUDIO_SUFFIXES and p.name[0] != "." and not p.is_dir()
        ]
        yield from map(str, audio) if audio else [given]


def _check_file(path: Path) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise StethoError("a folder with no recording to read; name an audio file")
    if not stat.S_ISREG(status.st_mode):
        raise StethoError("not an ordinary file; pipe live sound into `stetho listen --stdin`")
    if not status.st_size:
        raise StethoError("the file is empty; record or copy it again")
    if status.st_size > MAX_FILE_BYTES:
        raise StethoError(f"larger than the limit of {MAX_FILE_BYTES // 2**30} GiB; split it")


class FileSource(Source):
    def __init__(self, path: Path | str) -> None:
        self.name = str(path)
        with self._named():
            try:
                _check_file(Path(path))
                self._file = Path(path).open("rb")  # noqa: SIM115
            except (FileNotFoundError, ValueError):
                raise StethoError("no such file; check the name") from None
            except OSError as error:
                raise StethoError(f"cannot be opened: {error.strerror}") from None
            try:
                self._open_stream()
            except BaseException:
                self._file.close()
                raise

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except StethoError as error:
            raise StethoError(f"{self.name}: {error}") from None

    def _open_stream(self) -> None:
        try:
            self._container = av.open(self._file, "r", options=_OPTIONS)
            self._stream = self._container.streams.audio[0]
            self.rate, self.channels = self._stream.codec_context.rate, self._stream.codec_context.channels
        except (av.FFmpegError, IndexError, AttributeError, OSError, ValueError):
            raise StethoError(_NOT_AUDIO) from None
        if not MIN_RATE_HZ <= self.rate <= MAX_RATE_HZ:
            raise StethoError(
                f"its rate, {self.rate} Hz, is outside {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz; resample it"
            )
        if not 1 <= self.channels <= MAX_CHANNELS:
            raise StethoError(f"it has {self.channels} channels; keep 1 to {MAX_CHANNELS} of them")
        if (self._container.duration or 0) > MAX_DURATION_S * av.time_base:
            raise StethoError(_TOO_LONG)

    def _decoded(self) -> Iterator[Floats]:
        """Arrays of shape (channels, frames)."""
        to_float = av.AudioResampler(format="flt", frame_size=_BLOCK_FRAMES)
        damaged = False
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    damaged = True  # a recorder that crashed leaves part of a frame at the very end
                    continue
                if damaged and frames and packet.size:
                    raise ValueError("sound follows a broken packet")
                for frame in frames:
                    yield from map(self._by_channel, to_float.resample(frame))
            yield from map(self._by_channel, to_float.resample(None))
        except (av.FFmpegError, ValueError, OSError):
            raise StethoError("the audio is damaged; record or copy the file again") from None

    def _by_channel(self, frame: av.AudioFrame) -> Floats:
        if frame.rate != self.rate or frame.layout.nb_channels != self.channels:
            raise ValueError("the sound is not what the header says")
        return np.asarray(frame.to_ndarray(), np.float32).reshape(-1, self.channels).T

    def blocks(self) -> Iterator[Block]:
        with self._named():
            yield from self._one_channel()

    def _one_channel(self) -> Iterator[Block]:
        picker, position = ChannelPicker(self.rate, self.channels), 0
        for frames in self._decoded():
            samples = picker.push(frames)
            yield Block(samples, position)
            position += len(samples)
            if position > MAX_DURATION_S * self.rate:
                raise StethoError(_TOO_LONG)
        if len(rest := picker.flush()):
            yield Block(rest, position)
        elif not position:
            raise StethoError("the file holds no sound; record or copy it again")

    def close(self) -> None:
        self._container.close()
        self._file.close()


def read_whole(path: Path | str) -> tuple[Floats, int]:
    """A short recording's samples and their rate."""
    with FileSource(path) as source:
        return np.concatenate([block.samples for block in source.blocks()]), source.rate
