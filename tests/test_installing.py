"""The table of supported systems in docs/devices.md, resolved against the package index."""

import os
import re
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# By the row's name: uv's target, and sys_platform, platform_machine and platform_release as pip sees them.
SYSTEMS = {
    "Windows 10 or 11, x86-64": ("x86_64-pc-windows-msvc", "win32", "AMD64", "10"),
    "Windows 11, ARM": ("aarch64-pc-windows-msvc", "win32", "ARM64", "11"),
    "macOS 14 or later, Apple silicon": ("aarch64-apple-darwin", "darwin", "arm64", "23.6.0"),
    "macOS 13, Apple silicon": ("aarch64-apple-darwin", "darwin", "arm64", "22.6.0"),
    "macOS 13 or later, Intel": ("x86_64-apple-darwin", "darwin", "x86_64", "22.6.0"),
    "Linux with glibc 2.28, x86-64": ("x86_64-manylinux_2_28", "linux", "x86_64", "6.1.0-13-amd64"),
    "Linux with glibc 2.28, 64-bit ARM": ("aarch64-manylinux_2_28", "linux", "aarch64", "6.6.31+rpt-rpi-v8"),
}


def supported():
    page = (ROOT / "docs/devices.md").read_text("utf-8")
    rows = re.findall(r"^\| (.+?) \| 3\.(\d+) to 3\.(\d+) \|", page, re.M)
    return [
        (system, f"3.{minor}") for system, first, last in rows for minor in range(int(first), int(last) + 1)
    ]


def to_compile(system, python):
    """What would be installed from source. uv leaves platform_release empty, so our markers are evaluated here."""
    target, *facts = SYSTEMS[system]
    machine = dict(zip(("sys_platform", "platform_machine", "platform_release"), facts, strict=True))
    needed = (Requirement(line) for line in PROJECT["dependencies"])
    lines = [f"{one.name}{one.specifier}" for one in needed if not one.marker or one.marker.evaluate(machine)]
    command = [pytest.importorskip("uv").find_uv_bin(), "pip", "compile", "-", "--format", "pylock.toml"]
    done = subprocess.run(
        [*command, "--python-platform", target, "--python-version", python],
        input="\n".join(lines),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0" if "macOS 13" in system else "14.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{system}, Python {python}: {done.stderr}"
    packages = tomllib.loads(done.stdout)["packages"]
    return [f"{one['name']} {one['version']}" for one in packages if not one.get("wheels")]


def test_the_table_names_every_system_and_the_pythons_that_pip_accepts():
    accepted = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(8, 30))
    assert {system for system, _ in supported()} == set(SYSTEMS)
    assert {python for _, python in supported()} == set(accepted)


@pytest.mark.index
def test_the_newest_that_each_system_may_install_is_a_wheel():
    """pip takes the newest release even if it must compile it, so that some wheel exists is not enough."""
    with ThreadPoolExecutor(4) as pool:
        outcomes = pool.map(lambda case: [(*case, name) for name in to_compile(*case)], supported())
    assert [problem for problems in outcomes for problem in problems] == []


@pytest.mark.index
def test_without_its_bound_an_intel_mac_would_compile(monkeypatch):
    monkeypatch.setitem(PROJECT, "dependencies", ["numba"])
    assert "numba" in " ".join(to_compile("macOS 13 or later, Intel", "3.13"))
