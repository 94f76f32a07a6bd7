"""From the command line's options to a live source."""

import sys
from contextlib import suppress
from dataclasses import dataclass

import click

from stetho.cli.group import say
from stetho.errors import ChoiceError, printable
from stetho.files.settings import config_folder
from stetho.files.storage import replace_file
from stetho.hardware import portaudio
from stetho.hardware.portaudio import Device
from stetho.hardware.profiles import Profile, find_profile, recognise
from stetho.sources.base import Source
from stetho.sources.microphone import BLOCK_FOR_EARS_S, BLOCK_S, Microphone
from stetho.sources.pcm import PcmSource


def _ask(devices: list[Device]) -> Device:
    """Even if there is only one: it may be the room's microphone."""
    if not devices:
        raise ChoiceError("no audio input was found; plug the stethoscope in, or try `stetho demo`")
    for device in devices:
        say(f"{device.number:4}  {device.name}")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise ChoiceError("say which of these inputs is the stethoscope, with --device NAME")
    while True:
        try:
            return portaudio.find_device(
                click.prompt("Which input is the stethoscope? Type its number", err=True), devices
            )
        except ChoiceError as error:
            say(error)


def choose_device(wanted: str | None) -> Device:
    """The one named, or the one chosen before, or the one that the user picks now."""
    devices, memory = portaudio.list_devices(), config_folder() / "last-input.txt"
    if wanted is None:
        with suppress(OSError, ValueError):
            name = memory.read_text("utf-8").strip()
            if device := portaudio.same_device(name, devices):
                return device
            say(f"The input that you chose before, {printable(name)}, is not here.")
    device = _ask(devices) if wanted is None else portaudio.find_device(wanted, devices)
    if not device.follows_system:  # next time, that could be the room's microphone
        with suppress(OSError):
            replace_file(memory, f"{device.lasting_name}\n".encode())
    return device


@dataclass(frozen=True)
class Input:
    """The options as given. Each overrides the profile."""

    device: str | None = None
    profile: str | None = None
    rate: int | None = None
    channel: int | None = None
    stdin: bool = False
    form: str | None = None
    channels: int | None = None

    def open(self, for_ears: bool) -> tuple[Source, Profile | None]:
        if self.stdin:
            return self._open_pipe()
        if self.form or self.channels:
            raise ChoiceError("--format and --channels describe raw PCM, and go with --stdin")
        return self.open_microphone(BLOCK_FOR_EARS_S if for_ears else BLOCK_S)

    def channel_index(self, profile: Profile | None) -> int | None:
        channel = self.channel or (profile.channel if profile else None)
        return channel - 1 if channel else None

    def open_microphone(self, block_s: float = BLOCK_S) -> tuple[Microphone, Profile]:
        profile = find_profile(self.profile) if self.profile else None
        device = choose_device(self.device)
        profile = profile or recognise(device.name)
        return Microphone(device, self.rate or profile.rate_hz, self.channel_index(profile), block_s), profile

    def _open_pipe(self) -> tuple[Source, Profile | None]:
        profile = find_profile(self.profile) if self.profile else None
        stated = profile or Profile("")
        rate, form, channels = (
            self.rate or stated.rate_hz,
            self.form or stated.format,
            self.channels or stated.channels or 1,
        )
        if self.device or not sys.stdin or sys.stdin.isatty():
            raise ChoiceError(
                "--stdin reads a pipe in place of a --device, as in: cat /dev/ttyUSB0 | stetho listen --stdin"
            )
        if not (rate and form):
            raise ChoiceError(
                "raw PCM has no header, so --stdin needs --rate and --format, such as --rate 8000 --format s16le"
            )
        if (self.channel_index(profile) or 0) >= channels:
            raise ChoiceError(f"that channel is not among the PCM's {channels}; give --channels too")
        return PcmSource(sys.stdin.fileno(), rate, form, channels, self.channel_index(profile)), profile
