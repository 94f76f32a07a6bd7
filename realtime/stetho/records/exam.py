"""An examination on disk: exam.json, and a WAV and a JSON summary for every take."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stetho.errors import StethoError
from stetho.files.storage import check_empty, explained, replace_json, write_new
from stetho.recordings import analyze
from stetho.records.places import INDEX_NAME
from stetho.records.protocol import Protocol, parse_protocol
from stetho.records.takes import SiteResult, Take, holds_sound
from stetho.results import Summary, required

EXAM_VERSION = 3
_LOCK_NAME = ".lock"
_LARGEST_JSON_BYTES = 20_000_000
_TAKE_NAME = re.compile(r"(\d\d)-[a-z0-9-]+-take(\d+)\.wav")
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


@dataclass
class SiteRecord:
    takes: list[str] = field(default_factory=list)
    """Each WAV's name, oldest first. None is ever removed."""
    chosen: str | None = None
    """The take that gives the site's result, unless another holds a finding."""
    skipped: bool = False
    notes: list[str] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)
    """The takes that the user ruled out, each with their reason."""


def _read_json(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > _LARGEST_JSON_BYTES:
        raise ValueError
    return dict(json.loads(path.read_bytes()))


def write_summary(take: Path, summary: Summary) -> None:
    write_new(take.with_suffix(".json"), json.dumps(summary.to_dict() | {"file": take.name}, indent=1))


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """While an examination is changed. The system lets go of it however the program ends."""
    lock = FileLock(folder / _LOCK_NAME, blocking=False, mode=0o600, thread_local=False)
    with explained(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise StethoError(f"{folder} is in use by another stetho; finish that one first") from None
    try:
        yield
    finally:
        lock.release()


@dataclass
class Exam:
    folder: Path
    protocol: Protocol
    records: list[SiteRecord]
    patient: str = ""
    devices: list[str] = field(default_factory=list)
    started: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))
    takes: dict[str, Take] = field(default_factory=dict)
    """By name, as far as they have been read."""
    name: str = ""
    age: str = ""
    simulated: bool = False
    corrections: list[dict[str, str]] = field(default_factory=list)
    """Whose it was said to be before: a `patient`, `name` and `age`, `until` a time. No report shows these."""

    @classmethod
    def plan(cls, folder: Path, protocol: Protocol, patient: str, name: str = "", age: str = "") -> "Exam":
        """Nothing is written until `save`."""
        with explained(folder):
            if (folder / INDEX_NAME).exists():
                raise StethoError(
                    f"{folder} holds an examination; go on with it with --resume, or choose another name"
                )
        check_empty(folder, but=_LOCK_NAME)
        return cls(folder, protocol, [SiteRecord() for _ in protocol.sites], patient, name=name, age=age)

    @classmethod
    def open(cls, folder: Path) -> "Exam":
        if not (folder / INDEX_NAME).is_file():
            raise StethoError(f"{folder} is not an examination's folder: it has no {INDEX_NAME}")
        try:
            stored = _read_json(folder / INDEX_NAME)
            if stored["version"] > EXAM_VERSION:
                raise StethoError(
                    f"{folder} is in format version {stored['version']}, which needs a newer stetho"
                )
            protocol = parse_protocol(stored["protocol"])
            records = [
                SiteRecord(**record) for record, _ in zip(stored["sites"], protocol.sites, strict=True)
            ]
            for record in records:
                record.notes = list(map(str, record.notes))
                record.set_aside = {name: str(reason) for name, reason in record.set_aside.items()}
                # A folder that came from someone else must not put other files into a report.
                if any(Path(name).name != name or (folder / name).is_symlink() for name in record.takes):
                    raise ValueError
                if record.chosen not in (None, *record.takes):
                    raise ValueError
            devices, started = (
                list(map(str, stored["devices"])),
                datetime.fromisoformat(stored["started"]).isoformat(),
            )
            exam = cls(folder, protocol, records, str(stored["patient"]), devices, started)
            exam.name, exam.age = str(stored.get("name", "")), str(stored.get("age", ""))
            exam.simulated = bool(stored.get("simulated"))
            exam.corrections = [
                {key: str(earlier[key]) for key in ("patient", "name", "age", "until")}
                for earlier in stored.get("corrections", [])
            ]
            exam._adopt_strays()
        except _DAMAGE:
            raise StethoError(
                f"{folder / INDEX_NAME} is damaged; `stetho report` still takes the WAV files beside it"
            ) from None
        return exam

    def _adopt_strays(self) -> None:
        """A take that a crash or a full disk kept out of the index still belongs to its site."""
        listed = {name for record in self.records for name in record.takes}
        paths = (
            path
            for path in self.folder.glob("*-take*.wav")
            if path.name not in listed and not path.is_symlink()
        )
        named = (
            (int(match[1]), int(match[2]), match[0])
            for path in paths
            if (match := _TAKE_NAME.fullmatch(path.name))
        )
        for site, _, name in sorted(named):
            if 1 <= site <= len(self.records):
                self.records[site - 1].takes.append(name)

    def index(self) -> dict[str, Any]:
        about = {
            "format": "stetho-exam",
            "version": EXAM_VERSION,
            "started": self.started,
            "patient": self.patient,
            "name": self.name,
            "age": self.age,
            "simulated": self.simulated,
            "corrections": list(self.corrections),
        }
        sites = [asdict(record) for record in self.records]
        return about | {"devices": list(self.devices), "protocol": self.protocol.to_dict(), "sites": sites}

    def save(self, index: dict[str, Any] | None = None) -> None:
        """Another thread is given the `index` as it stood."""
        with explained(self.folder):
            replace_json(self.folder / INDEX_NAME, index or self.index())

    def next_take(self, number: int) -> Path:
        """An unused name for a take of that site."""
        words = "-".join(re.findall("[a-z0-9]+", self.protocol.sites[number].name.lower()))[:40] or "site"
        paths = (self.folder / f"{number + 1:02}-{words}-take{take}.wav" for take in count(1))
        return next(
            path
            for path in paths
            if path.name not in self.records[number].takes and not path.with_suffix(".json").exists()
        )

    def add_take(self, number: int, path: Path, summary: Summary) -> None:
        """A whole recording, already written where `next_take` said. It counts, unless an earlier one is surer."""
        write_summary(path, summary)
        record = self.records[number]
        record.takes.append(path.name)
        if not record.chosen or "unsure" not in required(summary.findings):
            record.chosen = path.name

    def _read_take(self, name: str, mode: str) -> Take:
        """Its summary is as it was found on the day, whatever the models are now."""
        path, summary, fault = self.folder / name, None, ""
        try:
            summary = Summary.from_dict(_read_json(path.with_suffix(".json")) | {"file": str(path)})
        except _DAMAGE:
            fault = f"The result of {name} is missing or damaged."
            with suppress(StethoError):  # its sound may still hold a finding
                summary = analyze(path, mode)
        if not (fault or holds_sound(path, summary)):
            fault = f"The sound of {name} is missing or damaged."
        return Take(name, summary, fault)

    def result(self, number: int) -> SiteResult:
        site, record, takes = self.protocol.sites[number], self.records[number], []
        for name in record.takes:
            if name not in self.takes:
                self.takes[name] = self._read_take(name, site.mode)
            takes.append(
                replace(
                    self.takes[name], counts=name == record.chosen, set_aside=record.set_aside.get(name, "")
                )
            )
        return SiteResult(site, takes, record.skipped, record.notes)

    def set_aside(self, number: int, take: str, reason: str) -> None:
        record = self.records[number]
        if take not in record.takes or not reason.strip():
            raise StethoError("to set a take aside, name one of the site's takes and give a reason")
        record.set_aside[take] = reason.strip()
        record.chosen = None if record.chosen == take else record.chosen
