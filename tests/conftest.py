import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import VirtualStethoscope

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("STETHO_SAMPLES"):
        pytest.skip("set STETHO_SAMPLES to a folder of real recordings; docs/architecture.md says which")
    return Path(os.environ["STETHO_SAMPLES"]).resolve()


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))


@pytest.fixture(scope="session")
def real(samples):
    """Real recordings in which the finding is plain, by what they hold."""
    hearts, lungs = samples / "circor2022/training_data", samples / "sprsound/BioCAS2022/train2022_wav"
    return {
        "murmur": hearts / "49900_MV.wav",
        "clear heart": hearts / "50096_MV.wav",
        "wheeze": lungs / "41251473_2.7_1_p1_2513.wav",
        "crackles": lungs / "41161556_1.7_0_p4_2198.wav",
        "clear lung": lungs / "41227367_6.9_1_p2_2575.wav",
    }


@pytest.fixture
def stethoscope(monkeypatch):
    """Starts the virtual device for the programs that the test runs, and returns its remote control."""
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("the virtual stethoscope needs PulseAudio; see tests/virtual-stethoscope")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        device = VirtualStethoscope(folder, monkeypatch)
        yield device
        device.stop()
