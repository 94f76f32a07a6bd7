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
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    rate: int
    channels: int
    host_api: str

    @property
    def lasting_name(self) -> str:
        """Without ALSA's card number, which can change when the device is plugged in again."""
        return re.sub(r" \(hw:\d+,\d+\)$", "", self.name)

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
    return [device for device in found if "WASAPI" in device.host_api] or found


def list_devices(direction: Direction = "input") -> list[Device]:
    return call(lambda sounddevice: devices_of(sounddevice, direction))


def same_device(lasting_name: str, devices: list[Device]) -> Device | None:
    """Never another device in its place, since that would record the room."""
    matches = [device for device in devices if device.lasting_name == lasting_name]
    return matches[0] if len(matches) == 1 else None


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
    sys.stderr.flush()
    with os.fdopen(os.dup(2), "w", 1, errors="replace") as ours, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            with redirect_stderr(ours):
                yield
        finally:
            os.dup2(ours.fileno(), 2)
