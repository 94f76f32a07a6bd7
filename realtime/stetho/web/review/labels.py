"""Listeners' opinions as tables of labels for `stetho-lab`. The model's own verdicts and marks never go in."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stetho.errors import StethoError
from stetho.findings import findings_of, kind_of
from stetho.records.library import Library
from stetho.records.opinions import SUFFIX, Opinion, opinions_path, read_opinions
from stetho.records.rows import key_of
from stetho.records.spreadsheet import csv_text
from stetho.results import Event
from stetho.web.review.cases import run_of, run_opinions_path

COLUMNS = ("file", "patient", "label", "device", "start_s", "end_s", "listener", "opinion")
_NOTHING_HEARD = "none"


@dataclass
class Table:
    """Of one mode, for the recordings under one folder."""

    title: str
    name: str
    mode: str
    data: Path
    earlier_tables: Sequence[str] = ()
    rows: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return key_of(self.data / self.name)

    def add(
        self,
        about: dict[str, str],
        opinions: Sequence[Opinion],
        labels: Mapping[str, bool | None],
        spans: Sequence[Event] = (),
    ) -> None:
        """`labels` and `spans` were known before. The lab takes a missing label as absent, so all must be settled."""
        settled = dict(labels)
        answered = dict.fromkeys(name for opinion in opinions for name in opinion.verdicts)
        for name in (name for name in answered if name in labels or not kind_of(name).optional):
            said = {opinion.verdicts.get(name) for opinion in opinions} & {"present", "absent"}
            if len(said) > 1:
                return self.left_out.append(f"{about['file']}: listeners differ on {kind_of(name).words}")
            if said:
                settled[name] = "present" in said
        if unjudged := [kind_of(name).words for name, heard in settled.items() if heard is None]:
            return self.left_out.append(f"{about['file']}: no verdict on {' or '.join(unjudged)}")
        rejected = {_rounded(mark) for opinion in opinions for mark in opinion.rejected}
        marks = [mark for mark in spans if _rounded(mark) not in rejected]
        marks += [mark for opinion in opinions for mark in opinion.marks]
        verdicts = (f"{name} {verdict}" for opinion in opinions for name, verdict in opinion.verdicts.items())
        about = about | {
            "listener": "; ".join(one.listener for one in opinions),
            "opinion": "; ".join(verdicts),
        }
        heard = sorted(name for name, is_heard in settled.items() if is_heard)
        self.rows += [about | {"label": label} for label in heard or [_NOTHING_HEARD]]
        self.rows += [
            about | {"label": mark.type, "start_s": max(mark.start_s, 0), "end_s": mark.end_s}
            for mark in marks
            if settled.get(mark.type, True)
        ]

    def csv(self) -> str:
        return csv_text(COLUMNS, self.rows)

    def to_dict(self) -> dict[str, Any]:
        given = [word for table in (*self.earlier_tables, self.name) for word in ("--labels", table)]
        return {
            "key": self.key,
            "title": self.title,
            "name": self.name,
            "recordings": len({row["file"] for row in self.rows}),
            "left_out": self.left_out,
            "command": shlex.join(["stetho-lab", "evaluate", self.mode, "--data", str(self.data), *given]),
        }


def _rounded(mark: Event) -> Event:
    return Event(mark.type, round(mark.start_s, 3), round(mark.end_s, 3))


def _opinions(path: Path, table: Table, file: str) -> list[Opinion]:
    try:
        return read_opinions(path)
    except StethoError as error:
        table.left_out.append(f"{file}: {error}")
        return []


def _of_run(path: Path) -> Iterator[Table]:
    run = run_of(path)
    turn = f"-{len(run.tables)}" * (len(run.tables) > 1)  # so that it never takes an earlier round's name
    for mode in dict.fromkeys(one.mode for one in run.files):
        table = Table(
            "Corrected labels for this run", f"corrected-{mode}{turn}.csv", mode, run.data, run.tables
        )
        for one in (one for one in run.files if one.mode == mode):
            if opinions := _opinions(run_opinions_path(path, one), table, one.file):
                spans = [Event(label, start_s, end_s) for start_s, end_s, label in one.spans]
                table.add(
                    {"file": one.file, "patient": one.patient, "device": one.device},
                    opinions,
                    one.labels,
                    spans,
                )
        yield table


def _of_examinations(library: Library) -> list[Table]:
    from stetho.records.exam import Exam

    found: dict[tuple[Path, str], Table] = {}
    for folder in (Path(row.folder) for row in library.rows() if row.readable):
        if not any(folder.glob(f"*{SUFFIX}")):
            continue
        exam = Exam.open(folder)
        about = {
            "patient": exam.patient or folder.name,
            "device": exam.devices[0] if len(exam.devices) == 1 else "",
        }
        for site, record in zip(exam.protocol.sites, exam.records, strict=True):
            title = f"{site.mode.capitalize()} labels from examinations"
            table = found.setdefault(
                (folder.parent, site.mode), Table(title, f"{site.mode}-labels.csv", site.mode, folder.parent)
            )
            sought = dict.fromkeys(name for name in findings_of(site.mode) if not kind_of(name).optional)
            for take in record.takes:
                file = f"{folder.name}/{take}"
                if not (opinions := _opinions(opinions_path(folder / take), table, file)):
                    continue
                if take in record.set_aside:
                    table.left_out.append(f"{file}: it was set aside")
                else:
                    table.add(about | {"file": file}, opinions, sought)
    return list(found.values())


def tables(library: Library, run: Path | None) -> list[Table]:
    """Those of which a listener has said anything."""
    every = [*(_of_run(run) if run else ()), *_of_examinations(library)]
    return [table for table in every if table.rows or table.left_out]
