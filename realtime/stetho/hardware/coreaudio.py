"""Asks macOS whether a device is still there.

PortAudio does not notice when one is unplugged, and macOS may then move its stream to the built-in
microphone or loudspeakers without a word. A device that comes back has a new number.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from stetho.errors import StethoError

_SYSTEM = 1
_UTF8 = 0x08000100
_MOST_DEVICES, _LONGEST_NAME = 1024, 1024


@cache
def frameworks() -> tuple[Any, Any] | None:
    """CoreAudio and CoreFoundation, or None on another system."""
    if sys.platform != "darwin":
        return None
    audio, foundation = (
        ctypes.CDLL(f"/System/Library/Frameworks/{name}.framework/{name}")
        for name in ("CoreAudio", "CoreFoundation")
    )
    # With no run loop named, CoreAudio waits for the main thread's to learn of changes, and ours has none.
    nothing = ctypes.c_void_p()
    audio.AudioObjectSetPropertyData(
        _SYSTEM, _address("rnlp"), 0, None, ctypes.sizeof(nothing), ctypes.byref(nothing)
    )
    return audio, foundation


def _address(selector: str) -> Any:
    return (ctypes.c_uint32 * 3)(int.from_bytes(selector.encode()), int.from_bytes(b"glob"), 0)


def _values(audio: Any, owner: int, address: Any, kind: Any = ctypes.c_uint32, most: int = 1) -> list[int]:
    """A property's values. An object that is gone has none."""
    values = (kind * most)()
    size = ctypes.c_uint32(ctypes.sizeof(values))
    failed = audio.AudioObjectGetPropertyData(owner, address, 0, None, ctypes.byref(size), values)
    return [] if failed else values[: size.value // ctypes.sizeof(kind)]


def _name(audio: Any, foundation: Any, device: int) -> str:
    text = ctypes.create_string_buffer(_LONGEST_NAME)
    for string in map(ctypes.c_void_p, _values(audio, device, _address("lnam"), ctypes.c_void_p)):
        foundation.CFStringGetCString(string, text, ctypes.c_long(len(text)), _UTF8)
        foundation.CFRelease(string)
    return text.value.decode(errors="replace")


def presence_of(name: str) -> Callable[[], bool]:
    """Call this before the device is opened. What it returns says whether all of that name are still there."""
    if not (loaded := frameworks()):
        return lambda: True  # elsewhere the stream ends with its device
    audio, foundation = loaded
    devices = _values(audio, _SYSTEM, _address("dev#"), most=_MOST_DEVICES)
    if not (ours := [device for device in devices if _name(audio, foundation, device) == name]):
        raise StethoError(f"macOS does not list {name}; plug it in again")
    return lambda: all(any(_values(audio, device, _address("livn"))) for device in ours)
