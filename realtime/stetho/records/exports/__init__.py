"""Results in the formats of other programs."""

import csv
import io
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from stetho.files.storage import check_empty, create_private, explained, unused_sibling, write_new
from stetho.limits import EXPORT_FORMATS
from stetho.records.exports import fhir, tables
from stetho.records.visit import Visit


class Exports:
    """Writes into a folder that is new or empty, as each visit comes."""

    def __init__(self, folder: Path, formats: Sequence[str] = ()) -> None:
        self._folder, self._formats, self._files = folder, formats or EXPORT_FORMATS, ExitStack()
        self._tables: dict[str, Any] = {}
        self._names: dict[str, int] = {}
        check_empty(folder)
        with explained(folder):
            for name, columns in tables.COLUMNS.items() if "csv" in self._formats else ():
                # The mark at the start makes Excel read UTF-8.
                file = io.TextIOWrapper(create_private(folder / f"{name}.csv"), "utf-8-sig", "replace", "")
                self._tables[name] = csv.DictWriter(
                    self._files.enter_context(file), columns, extrasaction="ignore"
                )
                self._tables[name].writeheader()

    def _write(self, stem: str, suffix: str, content: str) -> None:
        """Files of one name in several folders get a number each."""
        name = f"{stem[:100]}{suffix}"
        count = self._names[name] = self._names.get(name, 0) + 1
        write_new(
            unused_sibling(self._folder / (name if count == 1 else f"{stem[:100]}-{count}{suffix}")), content
        )

    def add(self, visit: Visit) -> None:
        stem = "examination"
        for result in visit.results:
            with explained(self._folder):
                for name, table in self._tables.items():
                    table.writerows(tables.rows(name, visit, result))
            if not (summary := result.summary):
                continue
            stem = Path(summary.file or "").stem
            if "audacity" in self._formats:
                self._write(stem, ".labels.txt", tables.audacity_labels(summary))
            if "tsv" in self._formats and summary.mode == "heart":
                self._write(stem, ".tsv", tables.circor_states(summary))
        if "fhir" in self._formats:
            self._write(
                stem if len(visit.results) == 1 else "examination",
                ".fhir.json",
                json.dumps(fhir.bundle(visit), indent=1),
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with explained(self._folder):
            self._files.close()
