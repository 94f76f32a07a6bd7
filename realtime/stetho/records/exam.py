"""An examination on disk: exam.json, and a WAV and a JSON summary for every take."""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.files.storage import WavWriter, check_empty, explained, replace_json, write_new
from stetho.records.protocol import Protocol, parse_protocol
from stetho.results import Summary

EXAM_VERSION = 1
INDEX_NAME = "exam.json"
_LARGEST_JSON_BYTES = 20_000_000


@dataclass
class SiteRecord:
    takes: list[str] = field(default_factory=list)
    """Each WAV's name, oldest first. None is ever removed."""
    chosen: str | None = None
    """The take that counts."""
    skipped: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.skipped or self.chosen is not None


def _read_json(path: Path) -> dict:
    if not path.is_file() or path.stat().st_size > _LARGEST_JSON_BYTES:
        raise StethoError(f"{path} is missing or is not an examination's file")
    return dict(json.loads(path.read_bytes()))


@dataclass
class Exam:
    folder: Path
    protocol: Protocol
    records: list[SiteRecord]
    patient: str = ""
    devices: list[str] = field(default_factory=list)
    started: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))

    @classmethod
    def plan(cls, folder: Path, protocol: Protocol, patient: str) -> "Exam":
        """Nothing is written until `save`."""
        with explained(folder):
            if (folder / INDEX_NAME).exists():
                raise StethoError(
                    f"{folder} holds an examination; go on with it with --resume, or choose another name"
                )
        check_empty(folder)
        return cls(folder, protocol, [SiteRecord() for _ in protocol.sites], patient)

    @classmethod
    def open(cls, folder: Path) -> "Exam":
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
                # A folder that came from someone else must not put other files into a report.
                if any(Path(name).name != name or (folder / name).is_symlink() for name in record.takes):
                    raise ValueError
                if record.chosen not in (None, *record.takes):
                    raise ValueError
            devices, started = (
                list(map(str, stored["devices"])),
                datetime.fromisoformat(stored["started"]).isoformat(),
            )
            return cls(folder, protocol, records, str(stored["patient"]), devices, started)
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            raise StethoError(
                f"{folder / INDEX_NAME} is damaged; `stetho report` still takes the WAV files beside it"
            ) from None

    def save(self) -> None:
        about = {
            "format": "stetho-exam",
            "version": EXAM_VERSION,
            "started": self.started,
            "patient": self.patient,
        }
        sites = [asdict(record) for record in self.records]
        with explained(self.folder):
            replace_json(
                self.folder / INDEX_NAME,
                about | {"devices": self.devices, "protocol": self.protocol.to_dict(), "sites": sites},
            )

    def add_take(
        self, index: int, sound: Floats, rate: int, sample_bytes: int, summary: Summary, counts: bool
    ) -> None:
        site, record = self.protocol.sites[index], self.records[index]
        stem = f"{index + 1:02}-{'-'.join(re.findall('[a-z0-9]+', site.name.lower()))[:40] or 'site'}"
        paths = (self.folder / f"{stem}-take{number}.wav" for number in count(1))
        path = next(p for p in paths if not (p.exists() or p.with_suffix(".json").exists()))
        with explained(path):
            wav = WavWriter(path, rate, sample_bytes)
            try:
                wav.write(sound)
            finally:
                wav.close()
        write_new(path.with_suffix(".json"), json.dumps(summary.to_dict() | {"file": path.name}, indent=1))
        record.takes.append(path.name)
        if counts:
            record.chosen, record.skipped = path.name, False
        self.save()

    def summary_of(self, take: str) -> Summary:
        """As it was found on the day, whatever the models are now."""
        path = (self.folder / take).with_suffix(".json")
        try:
            return Summary.from_dict(_read_json(path) | {"file": str(self.folder / take)})
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise StethoError(
                f"{path} is damaged; `stetho report` still takes the WAV files beside it"
            ) from None
