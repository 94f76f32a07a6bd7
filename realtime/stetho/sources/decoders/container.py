"""Sound and video files, decoded by PyAV."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

import av
import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.sources.decoders import BLOCK_FRAMES, Decoded, NotThisKindError, in_turn
from stetho.sources.decoders.kinds import FORMATS_WITHOUT_SIGNATURE, SUFFIXES_BY_FORMAT
from stetho.sources.decoders.wav_length import sound_lengths

_EXACT_LENGTHS = ("flac", "mov", "caf")  # the others' are estimates
_ROUNDING_S = 0.3  # a codec pads and trims about this much


class Container:
    def __init__(self, file: BinaryIO, closing: ExitStack, maybe_a_dump: bool) -> None:
        self._lengths = lengths = sound_lengths(file)
        past_the_header = bool(lengths and lengths.real_bytes > lengths.stated_bytes)
        formats = SUFFIXES_BY_FORMAT.keys() - (FORMATS_WITHOUT_SIGNATURE if maybe_a_dump else set())
        options = {
            # Without this list, a playlist that is named .wav would make FFmpeg read other files.
            "format_whitelist": ",".join(formats),
            "ignore_length": f"{past_the_header:d}",
            "max_probe_packets": "1",
            "max_size": "65536",
        }
        file.seek(0)
        is_big_endian = file.read(4) == b"RIFX"
        file.seek(0)
        try:
            self._container = closing.enter_context(av.open(file, "r", options=options))
            self._stream = self._container.streams.audio[0]
            self._codec: Any = self._stream.codec_context
            rate, channels = self._codec.rate, self._codec.channels
            if is_big_endian:
                self._codec = _big_endian(self._codec)
        except (av.FFmpegError, IndexError, AttributeError, OSError, ValueError):
            raise NotThisKindError(
                "not an audio file; give a WAV, FLAC, MP3 or M4A recording, or --rate and --format for raw PCM"
            ) from None
        if lengths and past_the_header and (lengths.joined or self._container.format.name != "wav"):
            raise StethoError(
                "it holds sound past the end that its header states; save it again from an audio editor"
            )
        stated_s = (self._container.duration or 0) / av.time_base
        self.decoded = Decoded(rate, channels, stated_s, in_turn(self._frames()))
        if (tracks := len(self._container.streams.audio)) > 1:
            self.decoded.remarks.append(
                f"The file has {tracks} sound tracks, and only the first was analysed."
            )
        self._frames_read = 0

    def _frames(self) -> Iterator[Floats]:
        to_float = av.AudioResampler(format="flt", frame_size=BLOCK_FRAMES)
        damaged = False
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = self._codec.decode(self._whole_frames(packet))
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
        self._check_length(self._frames_read / self.decoded.rate)

    def _whole_frames(self, packet: av.Packet) -> av.Packet:
        """Older FFmpeg drops all of a PCM packet that is cut off inside a sample."""
        bits = re.fullmatch(r"pcm_[suf](\d+)[lb]e", self._codec.name)
        spare = packet.size % (int(bits[1]) // 8 * self.decoded.channels) if bits else 0
        return av.Packet(bytes(packet)[:-spare]) if 0 < spare < packet.size else packet

    def _by_channel(self, frame: av.AudioFrame) -> Floats:
        if frame.rate != self.decoded.rate or frame.layout.nb_channels != self.decoded.channels:
            raise ValueError("the sound is not what the header says")
        self._frames_read += frame.samples
        return np.asarray(frame.to_ndarray(), np.float32).reshape(-1, self.decoded.channels).T

    def _check_length(self, length_s: float) -> None:
        stream, stated_s, remarks = self._stream, length_s, self.decoded.remarks
        if self._lengths and length_s:
            stated_s = length_s * self._lengths.stated_bytes / self._lengths.real_bytes
        elif self._container.format.name.startswith(_EXACT_LENGTHS) and stream.duration and stream.time_base:
            stated_s = max(float(stream.duration * stream.time_base), length_s)
        if stated_s > length_s + _ROUNDING_S:
            remarks.append(
                f"The file is cut short: its header promises {stated_s:.1f} s, and it holds {length_s:.1f} s."
            )
        elif stated_s < length_s - _ROUNDING_S:
            remarks.append(
                f"The file's header states {stated_s:.1f} s, but it holds {length_s:.1f} s. All of it was analysed."
            )


def _big_endian(codec: Any) -> Any:
    """FFmpeg reads the header of a big-endian WAV, and then picks a little-endian decoder."""
    if not codec.name.endswith("le"):
        return codec
    swapped: Any = av.CodecContext.create(f"{codec.name[:-2]}be", "r")
    swapped.rate, swapped.layout = codec.rate, codec.layout
    return swapped
