import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from browsing import browser, start_app  # noqa: F401
from simulated_corpus import write_corpus
from support import VirtualStethoscope, heart, lung, save

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


HOW_TO_RUN_ALL = (
    "To run the skipped tests too: `stetho-lab download NAME --data DIR` for each data set, "
    "then STETHO_DATA=DIR make test; "
    "`apt install chromium firefox-esr poppler-utils npm pulseaudio pulseaudio-utils "
    "libasound2-plugins libportaudio2`. .ci/run shows how to add Windows and ARM."
)


def pytest_runtest_setup(item):
    if item.get_closest_marker("unix") and os.name != "posix":
        pytest.skip("it needs Unix")
    if item.get_closest_marker("index") and not os.environ.get("STETHO_INDEX"):
        pytest.skip("it asks the package index; set STETHO_INDEX=1")


def pytest_runtest_teardown():
    gc.unfreeze()  # the app freezes what exists as it starts, and Hypothesis then takes its own state for garbage


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped"):
        reporter.write_line(HOW_TO_RUN_ALL)


@pytest.fixture(scope="session")
def data():
    """The public data sets, or a part of each, as `stetho-lab download` lays them out."""
    if not os.environ.get("STETHO_DATA"):
        pytest.skip("it needs real recordings in STETHO_DATA")
    return Path(os.environ["STETHO_DATA"]).resolve()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Simulated sound in the publishers' layouts."""
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """Simulated recordings, by what they hold."""
    folder = tmp_path_factory.mktemp("plain")
    sounds = {"murmur": heart("murmur", 15), "clear heart": heart(length_s=15)}
    sounds |= {"wheeze": lung("wheeze"), "crackles": lung("crackles"), "clear lung": lung()}
    return {kind: save(folder / f"{kind}.wav", sound) for kind, sound in sounds.items()}


def _move_user_folders(patch, folder):
    """Wherever platformdirs looks, on each system. Numba's cache stays beside the code."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_DOCUMENTS_DIR"):
        patch.setenv(name, str(folder / name.split("_")[1].lower()))
    for name in ("APPDATA", "LOCAL_APPDATA", "PERSONAL"):
        patch.setenv(f"WIN_PD_OVERRIDE_{name}", str(folder / name.lower()))


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Also for the fixtures that outlast a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        _move_user_folders(patch, tmp_path_factory.mktemp("user"))
        yield


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """No test, and no program that it starts, sees the user's own settings and records, or another test's."""
    _move_user_folders(monkeypatch, tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="session")
def real(data):
    """Real recordings in which the finding is plain, by what they hold."""
    names = {
        "murmur": "circor2022/**/49900_MV.wav",
        "clear heart": "circor2022/**/50096_MV.wav",
        "wheeze": "sprsound/**/41251473_2.7_1_p1_2513.wav",
        "crackles": "sprsound/**/41161556_1.7_0_p4_2198.wav",
        "clear lung": "sprsound/**/41227367_6.9_1_p2_2575.wav",
    }
    return {kind: min(data.glob(pattern)) for kind, pattern in names.items()}


@pytest.fixture
def stethoscope(monkeypatch):
    """Starts the virtual device for the programs that the test runs, and returns its remote control."""
    if sys.platform != "linux" or not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("the virtual stethoscope needs PulseAudio; see tests/virtual-stethoscope")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        device = VirtualStethoscope(folder, monkeypatch)
        yield device
        device.stop()
