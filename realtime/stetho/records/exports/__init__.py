"""Results in the formats of other programs."""

import csv
import io
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from stetho.files.storage import check_empty, create_private, explained, unused_sibling, write_new
from stetho.findings import MODES
from stetho.limits import EXPORT_FORMATS
from stetho.records.exports import fhir, tables
from stetho.records.visit import Visit

_LONGEST_STEM_BYTES = 200  # a name may have 255, with its number and suffix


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
        stem = stem.encode(errors="replace")[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        count = self._names[stem + suffix] = self._names.get(stem + suffix, 0) + 1
        write_new(unused_sibling(self._folder / f"{stem}{f'-{count}' * (count > 1)}{suffix}"), content)

    def add(self, visit: Visit) -> None:
        with explained(self._folder):
            for name, table in self._tables.items():
                table.writerows(tables.rows(name, visit))
        summaries = [take.summary for result in visit.results for take in result.takes if take.summary]
        stems = [Path(summary.file or "").stem for summary in summaries]
        for stem, summary in zip(stems, summaries, strict=True):
            if "audacity" in self._formats:
                self._write(stem, ".labels.txt", tables.audacity_labels(summary))
            if "tsv" in self._formats and MODES[summary.mode].has_beats:
                self._write(stem, ".tsv", tables.circor_states(summary))
        if "fhir" in self._formats:
            alone = len({summary.file for summary in summaries}) == 1 and not visit.started
            self._write(
                stems[0] if alone else "examination", ".fhir.json", json.dumps(fhir.bundle(visit), indent=1)
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with explained(self._folder):
            self._files.close()
