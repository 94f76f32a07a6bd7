"""The rows of one place. They are kept in a file, but only as a cache: each is checked against its folder."""

import json
import time
from contextlib import suppress
from pathlib import Path

import stetho
from stetho.files.storage import replace_file
from stetho.records.places import Place, examinations_in
from stetho.records.rows import Row

CACHE_NAME = ".stetho-index.json"
CACHE_VERSION = 1
_WORTH_A_FILE = 25  # fewer examinations are read in a moment


class Index:
    def __init__(self, place: Place) -> None:
        self.place, self._path = place, place.folder / CACHE_NAME
        self._marked: dict[str, tuple[str, Row]] = {}
        self._unsaved = False
        self.problems: list[str] = []
        self.unread: list[str] = []
        """The folders that the last refresh had no time for."""
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            stored = json.loads(self._path.read_bytes())
            if stored["about"] == self._about():
                self._marked = {row[0]: (mark, Row._make(row)) for mark, row in stored["rows"]}

    def _about(self) -> list[object]:
        return ["stetho-index", CACHE_VERSION, stetho.__version__, list(Row._fields)]

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self._marked.values()]

    def refresh(self, patience_s: float) -> None:
        """Reads what is new or changed, the latest first, for about that long."""
        self.problems, known = [], self._marked
        marks = dict(examinations_in(self.place, self.problems))
        self._marked = {folder: marked for folder, marked in known.items() if marks.get(folder) == marked[0]}
        self.unread = sorted(marks.keys() - self._marked.keys())
        self._unsaved |= bool(self.unread) or len(known) != len(marks)
        deadline_s = time.monotonic() + patience_s
        while self.unread:
            from stetho.records.reading import (
                read_row,  # it brings the analyzer, which a cached list does without
            )

            folder = self.unread.pop()
            with suppress(FileNotFoundError):  # it was moved meanwhile
                self._marked[folder] = marks[folder], read_row(Path(folder))
            if time.monotonic() > deadline_s:
                break
        if self._unsaved and not self.unread:
            self._save()

    def _save(self) -> None:
        self._unsaved = False
        with suppress(OSError):  # a folder that cannot be written to is read afresh by each run
            if len(self._marked) < _WORTH_A_FILE:
                self._path.unlink(missing_ok=True)
            else:
                content = {"about": self._about(), "rows": list(self._marked.values())}
                replace_file(self._path, json.dumps(content).encode())
