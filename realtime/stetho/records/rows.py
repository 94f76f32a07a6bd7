"""An examination as one row of a list, and how rows are searched and filtered."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stetho.findings import FINDINGS
from stetho.records.places import BIN_NAME
from stetho.records.spreadsheet import csv_text

Result = Literal["heard", "repeat", "not heard"]
VERDICT_OF = {"heard": "present", "repeat": "unsure", "not heard": "absent"}
_A_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")
_ACCENTS = re.compile("[\u0300-\u036f]")
_IN_A_BIN = f"{os.sep}{BIN_NAME}{os.sep}"


def key_of(folder: Path | str) -> str:
    """What stands for an examination in an address. A folder's own name may be a patient's."""
    return hashlib.blake2b(os.fsencode(folder), digest_size=10).hexdigest()


def searchable(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


class Row(NamedTuple):
    folder: str
    started_s: float
    """Since 1970."""
    result: Result
    findings: str
    """What was heard and where, and what must be repeated."""
    words: str
    """What a search looks through."""
    patient: str = ""
    name: str = ""
    age: str = ""
    protocol: str = ""
    verdicts: dict[str, str] = {}  # noqa: RUF012
    sites: int = 0
    sites_judged: int = 0
    notes: str = ""
    simulated: bool = False
    listeners: str = ""
    """Where they differ from the model."""
    heard_by_ear: bool = False
    """The result stays the model's, but a list of those who need a referral must have this one too."""

    @property
    def key(self) -> str:
        return key_of(self.folder)

    @property
    def started(self) -> datetime:
        return datetime.fromtimestamp(self.started_s).astimezone()

    @property
    def readable(self) -> bool:
        return self.sites > 0

    @property
    def complete(self) -> bool:
        return self.readable and self.sites_judged == self.sites

    @property
    def binned(self) -> bool:
        return _IN_A_BIN in self.folder

    def to_dict(self) -> dict[str, Any]:
        values = self._asdict()
        del values["words"], values["started_s"]
        return {"started": self.started.isoformat(), **values, "complete": self.complete}


def rows_as_csv(rows: Iterable[Row]) -> str:
    who_and_when = ("patient", "name", "age", "started")
    rest = ("protocol", "sites", "sites_judged", "notes", "listeners", "simulated", "folder")
    columns = (*who_and_when, "result", "findings", *FINDINGS, *rest)
    return csv_text(columns, (row.verdicts | row.to_dict() for row in rows))


def _midnight_s(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


@dataclass(frozen=True)
class Query:
    text: str = ""
    """Each word must be in the id, name, notes or findings that were heard, or be the date."""
    results: Collection[str] = ()
    days: int | None = None
    """1 is today, 7 today and the six days before it."""

    def of(self, rows: Iterable[Row]) -> list[Row]:
        results, by_ear = self.results or VERDICT_OF, "heard" in self.results
        found = [row for row in rows if row.result in results or (by_ear and row.heard_by_ear)]
        if self.days:
            since_s = _midnight_s(date.today() - timedelta(self.days - 1))
            found = [row for row in found if row.started_s >= since_s]
        for word in set(searchable(self.text).replace(",", " ").split()):
            is_date = _A_DATE.fullmatch(word)
            found = [
                row
                for row in found
                if word in row.words or (is_date and str(date.fromtimestamp(row.started_s)).startswith(word))
            ]
        return found
