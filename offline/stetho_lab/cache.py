"""Finished work, kept under a hash of all that went into it. This is what lets a killed run resume."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from stetho.files.storage import explained, replace_file

_FORMAT = 1  # raise it when the same settings come to mean other features or fits


def default_folder() -> Path:
    return user_cache_path("stetho") / "studies"


@cache
def _versions() -> list[object]:
    return [_FORMAT, *map(version, ("stetho", "scikit-learn", "librosa"))]


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps([_versions(), *parts], sort_keys=True).encode()).hexdigest()[:32]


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
