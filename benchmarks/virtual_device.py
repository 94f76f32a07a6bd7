"""The virtual stethoscope, for the benchmarks that need a live input. Linux only."""

import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

from stetho.files.storage import WavWriter
from stetho.live.bench import simulated_sound

DEVICE = Path(__file__).parent.parent / "tests/virtual-stethoscope"
NAME, RATE = "USB Stethoscope", 48_000


@contextmanager
def stethoscope(folder, minutes):
    """Gives the command that plays a simulated murmur into it, from `played.wav`."""
    wav, minute = WavWriter(folder / "played.wav", RATE, 2), simulated_sound("heart", RATE, 60)
    for _ in range(minutes):
        wav.write(minute)
    wav.close()
    exports = subprocess.check_output([DEVICE, "start", folder], text=True).splitlines()
    os.environ.update(shlex.split(line)[1].split("=", 1) for line in exports)
    os.environ["XDG_CONFIG_HOME"] = str(folder)  # so that it is not remembered as the user's choice
    try:
        yield [DEVICE, "play", folder, wav.path]
    finally:
        subprocess.run([DEVICE, "stop", folder])
