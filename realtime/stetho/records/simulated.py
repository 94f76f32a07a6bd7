"""A few simulated examinations, for a demonstration to browse."""

from datetime import datetime, timedelta

import numpy as np

from stetho.files.storage import WavWriter, explained
from stetho.recordings import analyze
from stetho.records.library import Library
from stetho.records.patient import Patient
from stetho.records.protocol import find_protocol
from stetho.sources import simulator

_LENGTH_S = {"heart": 10, "lung": 15}
# The patient, hours ago, the protocol, and what each site sounds like. A site with no sound is not examined.
_VISITS = (
    (Patient("SIM-01", age="7 years"), 24 * 180, "heart", ("normal",) * 4),
    (Patient("SIM-02", age="4 years"), 26, "lungs", ("normal", "normal", "wheeze", "crackles")),
    (Patient("SIM-03", age="11 years"), 0.6, "heart", ("normal",) * 4),
    (Patient("SIM-04", age="9 years"), 0.4, "heart", ("normal",) * 2),
    (Patient("SIM-01", age="8 years"), 0.2, "heart", ("normal", "normal", "murmur", "murmur")),
)


def add_simulated_examinations(library: Library) -> None:
    """Their results are the shipped models' own."""
    rng = np.random.default_rng(0)
    for patient, hours_ago, protocol, kinds in _VISITS:
        exam = library.plan(find_protocol(protocol), patient, simulated=True)
        started = datetime.now().astimezone() - timedelta(hours=hours_ago)
        exam.started, exam.devices = started.isoformat(timespec="seconds"), ["simulated patient"]
        bpm = rng.uniform(76, 96)
        for number, kind in enumerate(kinds):
            mode, path = exam.protocol.sites[number].mode, exam.next_take(number)
            if mode == "heart":
                sound, _ = simulator.heart_sound(rng, kind, _LENGTH_S[mode], bpm)
            else:
                sound, _ = simulator.lung_sound(rng, kind, _LENGTH_S[mode])
            with explained(path):
                wav = WavWriter(path, simulator.RATE, 2)
                wav.write(sound.astype(np.float32))
                wav.close()
            exam.add_take(number, path, analyze(path, mode))
        exam.save()
