"""Recordings on disk, decoded by PyAV a block at a time."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.limits import MAX_CHANNELS, MAX_DURATION_S, MAX_FILE_BYTES, MAX_RATE_HZ, MIN_RATE_HZ
from stetho.sources.base import Block, Source
from stetho.sources.wav_length import sound_lengths

# Without this list, a playlist that is named .wav would make FFmpeg read other files.
_SUFFIXES_BY_FORMAT = {
    "wav": "wav wave bwf rf64",
    "w64": "w64",
    "flac": "flac",
    "ogg": "ogg oga ogv opus spx",
    "mp3": "mp3 mp2 mpga",
    "mov": "m4a m4b m4r m4v mp4 mov qt 3gp 3gpp 3ga 3g2",
    "aiff": "aif aiff aifc",
    "caf": "caf",
    "aac": "aac adts",
    "matroska": "webm weba mkv mka",
    "amr": "amr awb",
    "au": "au snd",
    "asf": "wma wmv asf",
    "avi": "avi",
    "wv": "wv",
}
AUDIO_SUFFIXES = {f".{suffix}" for suffixes in _SUFFIXES_BY_FORMAT.values() for suffix in suffixes.split()}
_EXACT_LENGTHS = ("flac", "mov", "caf")  # the others' are estimates
_BLOCK_FRAMES = 65_536
_OPTIONS = {"format_whitelist": ",".join(_SUFFIXES_BY_FORMAT), "max_probe_packets": "1", "max_size": "65536"}
_ROUNDING_S = 0.3  # a codec pads and trims about this much
_TOO_LONG = f"longer than the limit of {MAX_DURATION_S // 3600} hours; split it"
_NOT_AUDIO = "not an audio file; give a WAV, FLAC, Ogg, MP3 or M4A recording"


def find_recordings(paths: Iterable[str], say: Callable[[str], None] = lambda remark: None) -> Iterator[str]:
    """The paths as given, with each folder replaced by the audio files under it, in name order."""
    for given in paths:
        # Names that start with a dot include the "._" companions that macOS leaves on memory sticks.
        found = sorted(p for p in Path(given).rglob("*") if p.name[0] != ".") if Path(given).is_dir() else []
        audio = dict.fromkeys(p for p in found if p.suffix.lower() in AUDIO_SUFFIXES and not p.is_dir())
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
            )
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
    def __init__(self, path: Path | str, channel: int | None = None) -> None:
        self.name, self.channel = str(path), channel
        self.remarks: list[str] = []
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
        lengths = sound_lengths(self._file)
        past_the_header = bool(lengths and lengths.real_bytes > lengths.stated_bytes)
        try:
            self._file.seek(0)
            self._container = av.open(
                self._file, "r", options=_OPTIONS | {"ignore_length": f"{past_the_header:d}"}
            )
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
        self.stated_s = (self._container.duration or 0) / av.time_base
        if self.stated_s > MAX_DURATION_S:
            raise StethoError(_TOO_LONG)
        if self.channel is not None and self.channel not in range(1, self.channels + 1):
            raise StethoError(f"it has no channel {self.channel!r}; it has {self.channels}, counted from 1")
        if lengths and past_the_header and (lengths.joined or self._container.format.name != "wav"):
            raise StethoError(
                "it holds sound past the end that its header states; save it again from an audio editor"
            )
        if (tracks := len(self._container.streams.audio)) > 1:
            self.remarks.append(f"The file has {tracks} sound tracks, and only the first was analysed.")
        self._lengths = lengths

    def _check_length(self, length_s: float) -> None:
        stream, stated_s = self._stream, length_s
        if self._lengths:
            stated_s = length_s * self._lengths.stated_bytes / self._lengths.real_bytes
        elif self._container.format.name.startswith(_EXACT_LENGTHS) and stream.duration and stream.time_base:
            stated_s = max(float(stream.duration * stream.time_base), length_s)
        if stated_s > length_s + _ROUNDING_S:
            self.remarks.append(
                f"The file is cut short: its header promises {stated_s:.1f} s, and it holds {length_s:.1f} s."
            )
        elif stated_s < length_s - _ROUNDING_S:
            self.remarks.append(
                f"The file's header states {stated_s:.1f} s, but it holds {length_s:.1f} s. All of it was analysed."
            )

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
            position = 0
            for frames in self._decoded():
                yield Block(self.chosen(frames), position)
                position += frames.shape[1]
                if position > MAX_DURATION_S * self.rate:
                    raise StethoError(_TOO_LONG)
            if not position:
                raise StethoError("the file holds no sound; record or copy it again")
            self._check_length(position / self.rate)

    def close(self) -> None:
        self._container.close()
        self._file.close()
