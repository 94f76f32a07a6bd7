"""The checks that `stetho doctor` makes, in order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from stetho.dsp.mfcc import push_samples
from stetho.errors import ChoiceError, StethoError
from stetho.findings import MODES
from stetho.hardware import portaudio
from stetho.hardware.checks import Check, sound_checks, stethoscope_channel
from stetho.hardware.profiles import Profile
from stetho.live.inputs import Input
from stetho.live.startup import warm_up
from stetho.models.model import load_model


class Checkup:
    def __init__(self, given: Input, duration_s: float, say: Callable[[str], None]) -> None:
        self._given, self._duration_s, self._say = given, duration_s, say
        self._found: Profile | None = None

    def checks(self) -> Iterator[Check]:
        for mode in MODES:
            try:
                warm_up(mode, None, self._say)
                yield Check(f"{mode} model", True, load_model(mode).identity)
            except StethoError as error:
                yield Check(f"{mode} model", False, str(error), "Install stetho again.")
        if folder := push_samples.stats.cache_path:
            yield Check("kernel cache", True, folder)
        else:
            cure = "Set NUMBA_CACHE_DIR to a folder that you can write to."
            yield Check("kernel cache", False, "no folder is writable, so every start compiles", cure)
        part = "PortAudio"
        try:
            yield Check(
                part, True, portaudio.call(lambda sounddevice: sounddevice.get_portaudio_version()[1])
            )
            part = "input"
            yield from self._listen()
        except ChoiceError:
            raise
        except StethoError as error:
            yield Check(part, False, str(error))

    def _listen(self) -> Iterator[Check]:
        microphone, profile = self._given.open_microphone()
        with microphone:
            self._say(f"Listening for {self._duration_s:g} s. Hold the chestpiece on the chest.")
            frames, rate = microphone.record_all_channels(self._duration_s), microphone.rate
        described = f"{microphone.name} at {rate} Hz, profile {profile.name}"
        yield Check("input", not microphone.warning, described, microphone.warning or " ".join(profile.hints))
        yield from sound_checks(frames, rate, self._given.channel_number(profile))
        if np.ptp(frames, axis=1).any():
            facts = {"matches": (microphone.device.lasting_name,), "rate_hz": rate}
            if not (frames == frames[0]).all():
                facts["channel"] = stethoscope_channel(frames, rate)
            sources = dict.fromkeys(facts, f"Found by stetho doctor on {date.today()}.")
            self._found = replace(Profile("", tried_on_hardware=True, sources=sources), **facts)  # type: ignore[arg-type]

    def measured_profile(self, name: str) -> Profile | None:
        return self._found and replace(self._found, name=name)
