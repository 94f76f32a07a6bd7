"""Sets the length that a WAV or AIFF header states against the file. A recorder that crashed leaves it wrong."""

from typing import BinaryIO, Literal, NamedTuple

_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"RIFX": "big", b"FORM": "big"}
_SOUND_CHUNKS = (b"data", b"SSND")
_TAGS = (b"ID3", b"TAG", b"APE")  # players add these after the last chunk
_UNKNOWN_FROM = 0x7FFF0000  # what a program writes that cannot seek back
_MOST_CHUNKS, _STRAY_BYTES = 1000, 256


class Lengths(NamedTuple):
    stated_bytes: int
    real_bytes: int
    joined: bool = False
    """Whether more sound follows under a header of its own."""


def sound_lengths(file: BinaryIO) -> Lengths | None:
    """None if the header is right, or states no length."""
    size, place, sound = file.seek(0, 2), 12, None
    file.seek(0)
    if not (order := _ORDERS.get(file.read(4))):
        return None
    for _ in range(_MOST_CHUNKS):
        file.seek(place)
        name, length = file.read(4), int.from_bytes(file.read(4), order)
        if sound is None and name in _SOUND_CHUNKS:
            sound = Lengths(length, size - place - 8)
            if not 0 < length < _UNKNOWN_FROM and sound.real_bytes <= (length or size):
                return None
            if length > sound.real_bytes:
                return sound
        elif size - place < _STRAY_BYTES or name.startswith(_TAGS):
            return None
        elif sound and (name in _ORDERS or name in _SOUND_CHUNKS):
            return sound._replace(joined=True)
        elif not (name.isascii() and name.decode().isprintable() and place + 8 + length <= size + 1):
            return sound
        place += 8 + length
        file.seek(place)
        place += length % 2 and file.read(1) in (b"\0", b"")  # some writers leave the padding out
    return None
