"""From what the user chose to a live source."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stetho.errors import ChoiceError
from stetho.files.settings import config_folder
from stetho.files.storage import replace_file
from stetho.hardware import portaudio
from stetho.hardware.portaudio import Device
from stetho.hardware.profiles import Profile, find_profile, recognise
from stetho.limits import DEFAULT_BAUD, TEXT_FORMAT
from stetho.sources.base import Source
from stetho.sources.microphone import BLOCK_FOR_EARS_S, BLOCK_S, Microphone
from stetho.sources.serial_port import SerialPort
from stetho.sources.stream import Pipe

Asker = Callable[[list[Device], str], Device]
"""Has the user pick one of the inputs. It is also given the name of one chosen before that is now missing."""


def _memory() -> Path:
    return config_folder() / "last-input.txt"


def remembered_input() -> str:
    """The lasting name of the audio input that was chosen last, or nothing."""
    with suppress(OSError, ValueError):
        return _memory().read_text("utf-8").strip()
    return ""


def choose_device(wanted: str | None, ask: Asker) -> Device:
    """The one named, or the one chosen before, or the one that the user picks now."""
    devices, name = portaudio.list_devices(), remembered_input()
    if wanted is None and (device := portaudio.same_device(name, devices)):
        return device
    device = ask(devices, name) if wanted is None else portaudio.find_device(wanted, devices)
    if not (device.follows_system or device.namesakes):  # next time, that could be the room's microphone
        with suppress(OSError):
            replace_file(_memory(), f"{device.lasting_name}\n".encode())
    return device


@dataclass(frozen=True)
class Input:
    """The options as given. Each overrides the profile."""

    ask: Asker
    device: str | None = None
    profile: str | None = None
    rate: int | None = None
    channel: int | None = None
    stdin: bool = False
    form: str | None = None
    channels: int | None = None
    serial: str | None = None
    baud: int | None = None

    def open(self, for_ears: bool) -> tuple[Source, Profile | None]:
        if self.baud and self.serial is None:
            raise ChoiceError("--baud goes with --serial PORT")
        if self.stdin or self.serial is not None:
            return self._open_stream()
        if self.form or self.channels:
            raise ChoiceError("--format and --channels describe a stream, and go with --serial or --stdin")
        return self.open_microphone(BLOCK_FOR_EARS_S if for_ears else BLOCK_S)

    def channel_number(self, profile: Profile | None) -> int | None:
        return self.channel or (profile.channel if profile else None)

    def open_microphone(self, block_s: float = BLOCK_S) -> tuple[Microphone, Profile]:
        profile = find_profile(self.profile) if self.profile else None
        device = choose_device(self.device, self.ask)
        profile = profile or recognise(device.name)
        return Microphone(
            device, self.rate or profile.rate_hz, self.channel_number(profile), block_s
        ), profile

    def _open_stream(self) -> tuple[Source, Profile | None]:
        profile = find_profile(self.profile) if self.profile else None
        stated, option = profile or Profile(""), "--stdin" if self.stdin else "--serial"
        rate, form = self.rate or stated.rate_hz, self.form or stated.format
        channels, channel = self.channels or stated.channels or 1, self.channel_number(profile)
        if self.device or (self.stdin and self.serial is not None):
            raise ChoiceError("give only one of --device, --serial and --stdin")
        if not (rate and form):
            raise ChoiceError(
                f"a stream has no header, so {option} needs --rate and --format, such as --rate 8000 --format s16le"
            )
        if self.stdin and (not sys.stdin or sys.stdin.isatty()):
            raise ChoiceError("--stdin reads a pipe or a file; for a board's port, give --serial PORT")
        if form == TEXT_FORMAT and channels > 1:
            raise ChoiceError("--format text is one number on each line, so it has one channel")
        if (channel or 1) > channels:
            raise ChoiceError(f"that channel is not among the stream's {channels}; give --channels too")
        if self.serial is not None:
            return SerialPort(self.serial, self.baud or DEFAULT_BAUD, rate, form, channels, channel), profile
        return Pipe(os.dup(sys.stdin.fileno()), rate, form, channels, channel), profile
