"""Finds a data set's files inside whatever folders its archive, or wget, put round them."""

import errno
from pathlib import Path

_DEEPEST = 6


def found(root: Path, pattern: str) -> list[Path]:
    """The matches that lie least deep, without the hidden companions that macOS adds to archives."""
    for depth in range(_DEEPEST):
        paths = root.glob("*/" * depth + pattern)
        shown = [
            p
            for p in paths
            if not any(part.startswith((".", "__MACOSX")) for part in p.relative_to(root).parts)
        ]
        if shown:
            return sorted(shown)
    return []


def located(root: Path, pattern: str) -> Path:
    if not (paths := found(root, pattern)):
        raise FileNotFoundError(errno.ENOENT, "not found", str(root / pattern))
    return paths[0]
