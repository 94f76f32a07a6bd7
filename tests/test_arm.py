"""The real ARM wheels under QEMU. tests/other-platforms makes the folder that STETHO_ARM names."""

import json
import os
import subprocess

import pytest

import stetho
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
        assert ours["events"] and leaves(theirs) == pytest.approx(leaves(ours), abs=0.002, rel=0.001)


def test_every_stage_passes_parity(on_arm):
    assert len(on_arm["checks"]) >= 10 and [stage for stage, passed in on_arm["checks"] if not passed] == []


def test_the_kernels_use_neon(on_arm):
    assert len(on_arm["neon"]) >= 2 and all(on_arm["neon"].values()), on_arm["neon"]
