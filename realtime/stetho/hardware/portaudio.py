"""The one thread that talks to PortAudio.

Windows needs streams opened on the thread that initialised PortAudio, and a wedged driver hangs
any call for good. So every call runs here, and callers wait for it only as long as they choose.
"""

import atexit
import os
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, Literal, TypeVar

from stetho.errors import ChoiceError, StethoError

T = TypeVar("T")
Direction = Literal["input", "output"]
CLOSE_WAIT_S = 1.0
_MISSING = (
    "PortAudio is not installed, and live sound needs it: run `sudo apt install libportaudio2` "
    "(Debian, Ubuntu) or `sudo dnf install portaudio` (Fedora)"
)
_open_streams: set[Any] = set()
_SYSTEM_ALIASES = ("default", "sysdefault", "pulse", "pipewire", "Microsoft Sound Mapper", "Primary Sound")


def without_socket(name: str) -> str:
    """Without ALSA's card number or Windows's "4- ", which change with the USB socket."""
    return re.sub(r" \(hw:\d+,\d+\)$|(?<=\()\d+- ", "", name)


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    rate: int
    channels: int
    host_api: str
    namesakes: tuple[str, ...] = ()
    """The names of other devices that differ from it only in where they are plugged in."""

    @property
    def lasting_name(self) -> str:
        return without_socket(self.name)

    @property
    def follows_system(self) -> bool:
        return self.name.startswith(_SYSTEM_ALIASES)


@cache
def _library() -> Any:
    try:
        import sounddevice
    except OSError:
        raise StethoError(_MISSING) from None
    atexit.unregister(sounddevice._exit_handler)  # it would hang with a wedged driver
    return sounddevice


@cache
def _jobs() -> "SimpleQueue[tuple[Callable[[Any], Any], Future[Any]]]":
    jobs: SimpleQueue[tuple[Callable[[Any], Any], Future[Any]]] = SimpleQueue()

    def work() -> None:
        while True:
            job, outcome = jobs.get()
            try:
                outcome.set_result(job(_library()))
            except Exception as error:
                outcome.set_exception(error)

    Thread(target=work, name="portaudio", daemon=True).start()  # an executor's thread would block the exit
    return jobs


def submit(job: Callable[[Any], T]) -> "Future[T]":
    """Run `job(sounddevice)` on PortAudio's thread."""
    outcome: Future[T] = Future()
    _jobs().put((job, outcome))
    return outcome


def call(job: Callable[[Any], T], wait_s: float = 8.0) -> T:
    try:
        return submit(job).result(wait_s)
    except TimeoutError:
        raise StethoError(
            "the audio driver does not answer; unplug the device and plug it in again"
        ) from None


def start(stream: Any) -> None:
    _open_streams.add(stream)
    try:
        stream.start()
    except BaseException:
        close(stream)  # or it would keep the device from the next attempt
        raise


def close(stream: Any) -> None:
    if stream in _open_streams:
        try:
            stream.close()
        finally:
            _open_streams.remove(stream)


def has_open_streams() -> bool:
    return bool(_open_streams)


def rescan(sounddevice: Any) -> None:
    """PortAudio lists devices only when it starts, and no stream outlives a restart."""
    for stream in list(_open_streams):
        close(stream)
    sounddevice._terminate()
    sounddevice._initialize()


def rescan_if_idle(sounddevice: Any) -> None:
    if not _open_streams:
        rescan(sounddevice)


def devices_of(sounddevice: Any, direction: Direction) -> list[Device]:
    apis = [api["name"] for api in sounddevice.query_hostapis()]
    found = [
        Device(d["index"], d["name"], round(d["default_samplerate"]), channels, apis[d["hostapi"]])
        for d in sounddevice.query_devices()
        if (channels := d[f"max_{direction}_channels"])
    ]
    # Windows lists each device once for each host API, and only WASAPI gives whole names and raw sound.
    found = [device for device in found if "WASAPI" in device.host_api] or found
    return [replace(device, namesakes=_namesakes(device, found)) for device in found]


def _namesakes(device: Device, devices: list[Device]) -> tuple[str, ...]:
    return tuple(one.name for one in devices if one is not device and one.lasting_name == device.lasting_name)


def default_output(sounddevice: Any, outputs: list[Device]) -> Device | None:
    """PortAudio's own default is that of its first host API, which on Windows is not the one in use."""
    defaults = [api["default_output_device"] for api in sounddevice.query_hostapis()]
    return next((device for device in outputs if device.number in defaults), None)


def list_devices(direction: Direction = "input") -> list[Device]:
    return call(lambda sounddevice: devices_of(sounddevice, direction))


def same_device(lasting_name: str, devices: list[Device]) -> Device | None:
    """Never another device in its place, since that would record the room."""
    matches = [device for device in devices if device.lasting_name == without_socket(lasting_name)]
    return matches[0] if len(matches) == 1 else None


def find_again(lost: Device, devices: list[Device]) -> Device | None:
    """Nor is it ever one of the same make that was there beside it."""
    return same_device(lost.name, [device for device in devices if device.name not in lost.namesakes])


def find_device(wanted: str, devices: list[Device]) -> Device:
    """By number, by name, or by a part of one name."""
    text = wanted.strip().casefold()
    matches = [device for device in devices if text in (str(device.number), device.name.casefold())]
    if not matches and text and not text.isdigit():
        matches = [device for device in devices if text in device.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    problem = "more than one device matches" if matches else "no device matches"
    choices = "; ".join(f"{device.number}: {device.name}" for device in matches or devices)
    raise ChoiceError(f"{problem} {wanted!r}; " + (f"choose from {choices}" if choices else "plug one in"))


@contextmanager
def library_messages_hidden() -> Iterator[None]:
    """ALSA and PortAudio print straight to descriptor 2, over the dashboard. Python's own messages still show."""
    if sys.platform == "win32":  # nothing prints there, and the swap would close the handle that click keeps
        yield
        return
    sys.stderr.flush()
    with os.fdopen(os.dup(2), "w", 1, errors="replace") as ours, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            with redirect_stderr(ours):
                yield
        finally:
            os.dup2(ours.fileno(), 2)
