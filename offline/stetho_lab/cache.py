"""Finished work, kept under a hash of all that went into it. This is what lets a killed run resume."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from platformdirs import user_cache_path

import stetho
from stetho.files.storage import explained, replace_file

_LIBRARIES = ("numpy", "scipy", "av", "scikit-learn", "librosa", "torch")


def default_folder() -> Path:
    return user_cache_path("stetho") / "studies"


@cache
def code_version() -> str:
    """Changes with any source file of either package, and with the libraries that fit models."""
    digest = hashlib.sha256()
    for package in (Path(stetho.__file__).parent, Path(__file__).parent):
        for path in sorted(package.rglob("*.py")):
            digest.update(path.read_bytes())
    libraries = (found.version for name in _LIBRARIES for found in distributions(name=name))
    return f"{digest.hexdigest()[:16]} {' '.join(libraries)}"


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps([code_version(), *parts], sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def remembered(path: Path, make: Callable[[], bytes]) -> bytes:
    if path.is_file():
        return path.read_bytes()
    content = make()
    with explained(path):
        replace_file(path, content)
    return content
