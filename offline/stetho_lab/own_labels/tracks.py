"""Audacity's label files: a line of start, end and label for each event, in a file named like its recording."""

import re
from pathlib import Path

from stetho.errors import StethoError
from stetho_lab.own_labels.grids import text_of
from stetho_lab.own_labels.sheet import NO_CELLS, Row
from stetho_lab.own_labels.words import tidy

_LINE = re.compile(r"\s*(\d[\d.,]*)\s+(\d[\d.,]*)(?:\s([^\t]*))?\s*")


def _lines(path: Path) -> list[tuple[int, str]]:
    """A line that starts with a backslash holds the frequencies of the label above it."""
    lines = enumerate(text_of(path).lstrip("\ufeff").splitlines(), 1)
    return [(number, line) for number, line in lines if line.strip() and not line.startswith("\\")]


def is_track(path: Path) -> bool:
    """An empty file is one too."""
    return path.suffix.lower() == ".txt" and all(_LINE.fullmatch(line) for _, line in _lines(path)[:1])


def recording_name(path: Path) -> str:
    return re.sub(r"([._ -]labels?)?\.txt$", "", path.as_posix(), flags=re.IGNORECASE)


def read_track(path: Path, file: str) -> list[Row]:
    """A file with no labels says that nothing was heard, and a label at one point holds for the recording."""
    rows = []
    for number, line in _lines(path):
        if not (found := _LINE.fullmatch(line)):
            raise StethoError(
                f"{path}, line {number}: expected a start, an end and a label, as Audacity exports them"
            )
        times = {} if found[1] == found[2] else {"start": found[1], "end": found[2]}
        rows.append(
            Row(path.name, number, NO_CELLS | {"file": file, "label": tidy(found[3] or "")} | times, {})
        )
    return rows or [Row(path.name, 1, NO_CELLS | {"file": file, "label": "normal"}, {})]
