"""All of a user's examinations. The folders are the only truth, so they may be copied, moved or changed at any time."""

import math
import os
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from stetho.errors import StethoError
from stetho.files.storage import timestamp, unused_sibling
from stetho.records import places
from stetho.records.index import Index
from stetho.records.patient import Patient, same_for_one_patient
from stetho.records.places import INDEX_NAME, SIMULATED_NAME, Place
from stetho.records.rows import Row, key_of

if TYPE_CHECKING:
    from stetho.records.exam import Exam
    from stetho.records.protocol import Protocol


class NotListedError(StethoError):
    """No examination has that key."""


class Listing(NamedTuple):
    rows: list[Row]
    """The latest first. It has the simulated ones and the bins' too, which `Library.shelf` tells apart."""
    unread: int
    problems: list[str]


class Library:
    """Any thread may call it. What reads the folders takes a while, so keep it off an event loop."""

    def __init__(self, folder: Path | None = None, *, simulated: bool = False) -> None:
        """A `simulated` library is a demonstration's: it lists no other folder, and all that it makes is simulated."""
        self.folder, self.simulated = folder.resolve() if folder else places.records_folder(), simulated
        self._lock = RLock()
        self._indexes: dict[Place, Index] = {}
        self._listing: Listing | None = None
        self._folders: dict[str, str] = {}

    def other_places(self) -> list[Place]:
        return [] if self.simulated else places.other_places(self.folder)

    def add_folder(self, folder: Path) -> None:
        if self.simulated:
            raise StethoError("the demonstration lists no real records; start `stetho app` for those")
        if not os.path.isdir(folder):  # noqa: PTH112
            raise StethoError(f"there is no folder {folder}; check the name")
        places.remember(
            places.holding(folder) if (folder / INDEX_NAME).exists() else Place(folder), self.folder
        )

    def forget_folder(self, folder: Path) -> None:
        """It is no longer listed. Nothing in it changes."""
        if (folder := folder.resolve()) not in [place.folder for place in self.other_places()]:
            raise StethoError(f"{folder} is not one of the other folders that are listed")
        places.forget(folder, self.folder)

    def _places(self, problems: list[str]) -> list[Place]:
        own = [Place(self.folder)] * self.folder.exists()
        try:
            others = self.other_places()
        except StethoError as error:
            problems.append(f"{error}.")
            return own
        gone = [place for place in others if not os.path.isdir(place.folder)]  # noqa: PTH112 (it never raises)
        problems += [f"{place.folder} is not there. Plug in its drive, or stop listing it." for place in gone]
        return own + [place for place in others if place not in gone]

    def refresh(self, patience_s: float = math.inf) -> Listing:
        """Looks at every folder. Those that there was no time to read are counted, and left for the next call."""
        with self._lock:
            problems: list[str] = []
            self._indexes = {
                place: self._indexes.get(place) or Index(place) for place in self._places(problems)
            }
            rows: dict[str, Row] = {}
            unread: set[str] = set()
            for index in self._indexes.values():
                index.refresh(patience_s)
                rows |= {row.folder: row for row in index.rows}
                unread |= {*index.unread}
                problems += index.problems
            latest_first = sorted(rows.values(), key=attrgetter("started_s", "folder"), reverse=True)
            self._listing = Listing(latest_first, len(unread - rows.keys()), list(dict.fromkeys(problems)))
            return self._listing

    def listing(self) -> Listing:
        """As at the last refresh."""
        return self._listing or self.refresh()

    def shelf(self, rows: Iterable[Row], *, simulated: bool = False, binned: bool = False) -> list[Row]:
        """Real and simulated examinations never share a list."""
        simulated |= self.simulated
        return [row for row in rows if row.simulated == simulated and row.binned == binned]

    def rows(self, *, simulated: bool = False) -> list[Row]:
        """Afresh, the latest first."""
        return self.shelf(self.refresh().rows, simulated=simulated)

    def patients(self, *, simulated: bool = False) -> list[Patient]:
        """Each once, the latest first, with the last name that was given and their age at the last visit."""
        known: dict[str, Patient] = {}
        for row in self.rows(simulated=simulated):
            if one := same_for_one_patient(row.patient):
                latest = known.setdefault(one, Patient(row.patient, row.name, row.age))
                if row.name and not latest.name:
                    known[one] = latest._replace(name=row.name)
        return list(known.values())

    def unfinished(self, *, simulated: bool = False) -> list[Row]:
        """Those with a site still to be judged, the latest first."""
        return [row for row in self.rows(simulated=simulated) if row.readable and not row.complete]

    def visits(self, row: Row) -> list[Row]:
        """That patient's examinations, the latest first. One with no id, or in a bin, stands alone."""
        if row.binned or not (one := same_for_one_patient(row.patient)):
            return [row]
        others = [
            other
            for other in self.shelf(self.listing().rows, simulated=row.simulated)
            if other.folder != row.folder and same_for_one_patient(other.patient) == one
        ]
        return sorted([row, *others], key=attrgetter("started_s"), reverse=True)

    def folder_of(self, key: str) -> Path:
        """Only a folder that is listed can be reached by a key."""
        if not (key in self._folders and Path(self._folders[key], INDEX_NAME).exists()):
            found = (folder for place in self._places([]) for folder, _ in places.examinations_in(place, []))
            self._folders = {key_of(folder): folder for folder in found}
        if not (folder := self._folders.get(key)):
            raise NotListedError(
                "that examination is no longer here; it may have been moved, or put in the bin"
            )
        return Path(folder)

    def new_folder(self, simulated: bool = False) -> Path:
        parent = self.folder / SIMULATED_NAME if simulated and not self.simulated else self.folder
        return unused_sibling(parent / f"exam_{timestamp()}")

    def plan(self, protocol: "Protocol", patient: Patient, *, simulated: bool = False) -> "Exam":
        """A new examination. Nothing is written until it is `held` and saved."""
        from stetho.records.exam import Exam

        exam = Exam.plan(self.new_folder(simulated), protocol, *patient.identified())
        exam.simulated = simulated or self.simulated
        return exam
