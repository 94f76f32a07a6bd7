"""The real ARM wheels under QEMU. tests/other-platforms makes the folder that STETHO_ARM names."""

import json
import os
import subprocess

import numpy as np
import pytest

import stetho
from stetho.models.model import load_model
from stetho_lab.parity import reference
from support import ROOT, at_rate, heart, lung, save


@pytest.fixture(scope="module")
def on_arm(tmp_path_factory):
    if not os.environ.get("STETHO_ARM"):
        pytest.skip("it needs an ARM Python in STETHO_ARM")
    folder = tmp_path_factory.mktemp("arm")
    files = [
        save(folder / "heart.wav", at_rate(heart("murmur"), 4000, 44_100), 44_100),
        save(folder / "lung.wav", lung("wheeze")),
    ]
    done = subprocess.run(
        [f"{os.environ['STETHO_ARM']}/python", ROOT / "tests/on_arm.py", *files],
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder)},  # a kernel from the cache shows no code
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["machine"] == "aarch64"
    return found


def leaves(value):
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return [value] if parts is None else [leaf for part in parts for leaf in leaves(part)]


def test_the_results_are_those_of_this_machine(on_arm):
    for theirs in on_arm["summaries"]:
        ours = stetho.analyze(theirs["file"], theirs["mode"]).to_dict()
        near = [pytest.approx(one, abs=0.002) if isinstance(one, float) else one for one in leaves(ours)]
        assert ours["events"] and leaves(theirs) == near


def test_the_front_end_passes_parity(on_arm):
    """The reference runs here, since librosa takes minutes to import under emulation."""
    for summary, (streamed, whole) in zip(on_arm["summaries"], on_arm["features"], strict=True):
        (samples, rate), spec = stetho.load(summary["file"]), load_model(summary["mode"]).card.specs[0]
        expected = reference.mfcc(reference.bandpass(reference.resample(samples, rate, spec), spec), spec)
        assert streamed == whole and len(expected) - len(whole) in range(5)
        assert np.abs(expected[: len(whole)] - whole).max() < 0.05


def test_the_kernels_use_neon(on_arm):
    assert all(on_arm["neon"].values()), on_arm["neon"]
