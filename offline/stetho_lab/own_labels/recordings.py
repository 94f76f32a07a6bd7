"""A user's own recordings: a folder of audio, and tables or Audacity's files of labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.findings import MODES
from stetho.models.card import MOST_FINDINGS
from stetho.sources.file import AUDIO_SUFFIXES, FileSource, find_recordings
from stetho_lab.datasets.record import HEART_STATES, DataSet, Publisher, Recording
from stetho_lab.own_labels import shortcuts, tracks
from stetho_lab.own_labels.claims import Claim, claims_of, contradictions, described, merged_spans, places
from stetho_lab.own_labels.sheet import Row, read_rows
from stetho_lab.own_labels.words import UNKNOWN, Renames, denied, key, our_finding

OWN = DataSet("own", None, "own", Publisher("the user", "", ""))
SHORTEST_S, LONGEST_S = 0.5, 1800
MOST_FILES = 20_000
_MOST_NAMED = 20
_MARKS = {
    key(name): name for name in (*HEART_STATES, *(mark for mode in MODES.values() for mark in mode.marks))
}


def _listed(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
    return "; ".join([*items[:_MOST_NAMED], *more])


class _Folder:
    """Finds a file by the end of its path, in any case, with or without its extension."""

    def __init__(self, root: Path) -> None:
        self._root, self._by_stem = root, defaultdict(list)
        for path in map(Path, find_recordings([str(root)])):
            self._by_stem[key(path.stem)].append(path)

    def _agree(self, name: PureWindowsPath, path: Path) -> bool:
        """Whether their folders are the same, as far back as both go."""
        pairs = zip(name.parts[-2::-1], path.relative_to(self._root).parts[-2::-1], strict=False)
        return path != self._root and all(key(given) == key(real) for given, real in pairs)

    def holds(self, stem: str) -> bool:
        return bool(self._by_stem[key(stem)])

    def find(self, given: str) -> Path:
        name = PureWindowsPath(given)  # it takes either kind of slash
        has_suffix = name.suffix.lower() in AUDIO_SUFFIXES
        found = [
            path
            for path in self._by_stem[key(name.stem if has_suffix else name.name)]
            if (not has_suffix or path.suffix.lower() == name.suffix.lower()) and self._agree(name, path)
        ]
        exact = [path for path in found if path == self._root / name.as_posix()]
        if len(exact or found) > 1:
            raise StethoError(
                f"{given} could be {' or '.join(str(p.relative_to(self._root)) for p in found[:3])}"
            )
        if not found:
            raise StethoError(f"no audio file {given} in {self._root}")
        return (exact or found)[0]


@dataclass
class _Told:
    """Of one recording."""

    rows: list[Row] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    about: dict[str, set[str]] = field(default_factory=lambda: {"patient": set(), "device": set()})


def _fingerprint_and_seconds(path: Path) -> tuple[Floats, float]:
    blocks, length = [], 0
    with FileSource(path) as source:
        for block in source.blocks():
            blocks.append(block.samples)
            if (length := length + len(block.samples)) > LONGEST_S * source.rate:
                break
    if not SHORTEST_S <= length / source.rate <= LONGEST_S:
        raise StethoError(f"{path.name} must last {SHORTEST_S} to {LONGEST_S} s")
    return shortcuts.fingerprint(np.concatenate(blocks), source.rate), length / source.rate


def _recording(path: Path, told: _Told, findings: list[str], duration_s: float) -> Recording:
    for column, given in told.about.items():
        if len(given) > 1:
            raise StethoError(f"{path.name} has more than one {column}: {' and '.join(sorted(given))}")
    if any(c.times_s[0] >= duration_s or c.times_s[1] > duration_s + 1 for c in told.claims if c.times_s):
        raise StethoError(f"an event lies past the end of {path.name}, at {duration_s:.1f} s; give seconds")
    heard = [name for name in findings if any(claim.heard and claim.label == name for claim in told.claims)]
    doubts = {key(claim.label) for claim in told.claims if claim.heard is None}
    unknown = {name for name in findings if name not in heard and doubts & {key(name), *UNKNOWN}}
    return Recording(
        OWN,
        path,
        patient="".join(told.about["patient"]),
        source="".join(told.about["device"]),
        findings={name: name in heard for name in findings if name not in unknown},
        spans=merged_spans(told.claims),
        category="" if unknown or (doubts and not heard) else " + ".join(heard) or "normal",
    )


def _warnings(root: Path, recordings: list[Recording], fingerprints: list[Floats]) -> list[str]:
    warnings = [
        f"The device alone tells {label} from the rest, with a balanced accuracy of {score:.2f}. "
        "A model can score well by recognising the device, so read its score on each device."
        for label, score in shortcuts.told_by_device(recordings)
    ]
    twins = [
        " and ".join(f"{one.path.relative_to(root)} ({one.patient})" for one in pair)
        for pair in shortcuts.same_audio(recordings, np.array(fingerprints, np.float32))
    ]
    if twins:
        warnings.append(
            f"The same audio is in two patients' files, which leaks into any test: {_listed(twins)}."
        )
    return warnings


class _Reader:
    """Gathers every problem, so that one run names them all."""

    def __init__(self, root: Path, renames: Iterable[str]) -> None:
        self.root, self.renamed, self._folder = root, Renames(renames), _Folder(root)
        self.told: dict[Path, _Told] = {}
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self._spellings = {("label", key(name)): name for name in HEART_STATES}

    @contextmanager
    def noting(self, rows: Sequence[Row]) -> Iterator[None]:
        try:
            yield
        except StethoError as error:
            self.problems.append(f"{places(rows[:_MOST_NAMED])}: {error}")

    def _spelt(self, column: str, text: str) -> str:
        """Each patient, label and device goes under the spelling that it first had."""
        return self._spellings.setdefault((column, key(text)), text)

    def _rows_of(self, source: Path) -> list[Row]:
        if not source.is_dir():
            if tracks.is_track(source):
                return tracks.read_track(source, tracks.recording_name(source.resolve()).rpartition("/")[2])
            return read_rows(source, self.renamed, self.warnings.append)
        rows = []
        for path in sorted(source.rglob("[!.]*.[tT][xX][tT]")):
            name = tracks.recording_name(path.relative_to(source))
            if self._folder.holds(name.rpartition("/")[2]) or (path.stat().st_size and tracks.is_track(path)):
                rows += tracks.read_track(path, name)
        if not rows:
            raise StethoError(
                f"{source} holds no Audacity label file; name each NAME.txt after its recording"
            )
        return rows

    def _add_row(self, row: Row, fresh: dict[Path, _Told]) -> None:
        if row.overflows:
            raise StethoError(
                "more cells than the header has; put quotes round a cell that holds the separator"
            )
        if not row.cells["file"]:
            raise StethoError("no file")
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", patient := row.cells["patient"], re.IGNORECASE):
            raise StethoError(f"the spreadsheet rounded the patient to {patient}; format that column as text")
        claims = [one._replace(label=self._spelt("label", one.label)) for one in claims_of(row, self.renamed)]
        told = fresh[self._folder.find(row.cells["file"])]
        told.rows.append(row)
        told.claims += claims
        for column in filter(row.cells.get, told.about):
            told.about[column].add(self._spelt(column, row.cells[column]))

    def add(self, source: Path) -> None:
        """What it says of a recording replaces what was said before. What it leaves blank stays."""
        fresh: dict[Path, _Told] = defaultdict(_Told)
        for row in (rows := self._rows_of(source)):
            with self.noting([row]):
                self._add_row(row, fresh)
        labelled = {id(claim.row) for told in fresh.values() for claim in told.claims}
        has_patients = any(row.cells["patient"] for row in rows)
        for path, told in fresh.items():
            for row in told.rows:
                if has_patients and not row.cells["patient"]:
                    self.problems.append(f"{places([row])}: no patient")
                if (labelled or not has_patients) and id(row) not in labelled:
                    self.problems.append(f"{places([row])}: no label")
            before = self.told.get(path, told)
            about = {column: given or before.about[column] for column, given in told.about.items()}
            latest = told if told.claims else before
            self.told[path] = _Told(latest.rows, latest.claims, about)

    def findings(self) -> list[str]:
        """A sound that the analyzer marks, such as S1, is no finding while it is only ever timed."""
        claims = [
            claim for told in self.told.values() for claim in told.claims if key(claim.label) not in UNKNOWN
        ]
        names = {
            c.label for c in claims if c.heard is not False and not (c.times_s and key(c.label) in _MARKS)
        }
        if marks := {c.label for c in claims if c.heard}.difference(names, HEART_STATES):
            self.warnings.append(
                f"Marks of {' and '.join(sorted(marks))} are not findings. To learn one, give it another name."
            )
        return sorted(names | {name for c in claims if (name := our_finding(denied(c.label)))})


def _check_labelled(told: dict[Path, _Told], sources: Sequence[Path]) -> None:
    if len(told) > MOST_FILES:
        raise StethoError(f"{len(told)} recordings are past the limit of {MOST_FILES}")
    if told and not any(one.claims for one in told.values()):
        raise StethoError(
            f"{sources[0]} has no labels; give it a column named label, or one such as murmur with yes and no, "
            "or give your name for it, as in --rename YOURS=label"
        )


def read(
    root: Path, *sources: Path, renames: Iterable[str] = (), to_learn: bool = True
) -> tuple[list[Recording], list[str]]:
    """The recordings in name order, and warnings. Any wrong row stops it, with a list of them all."""
    reader = _Reader(root := root.resolve(), renames)
    for source in sources:
        reader.add(source)
    if not reader.problems:
        _check_labelled(reader.told, sources)
    if len(findings := reader.findings()) > MOST_FINDINGS:
        raise StethoError(f"there are {len(findings)} different labels; the limit is {MOST_FINDINGS}")
    if nameless := [path for path, told in reader.told.items() if not told.about["patient"]]:
        if to_learn and not reader.problems:
            raise StethoError(
                f"no patient is given for {_listed([path.name for path in nameless])}, and a score needs them; "
                "give a table of file and patient too, with another --labels"
            )
        reader.warnings.append(f"{len(nameless)} recordings have no patient, so each counts as one.")
        for path in nameless:
            reader.told[path].about["patient"] = {path.relative_to(root).as_posix()}
    recordings, fingerprints = [], []
    for path, told in sorted(reader.told.items()):
        for pair in contradictions(told.claims, findings):
            both = " and ".join(map(described, pair))
            reader.problems.append(
                f"{places([one.row for one in pair])}: {path.name} is labelled both {both}"
            )
        with reader.noting(told.rows):
            if not told.claims:
                raise StethoError(f"no label for {path.name}")
            fingerprint, duration_s = _fingerprint_and_seconds(path)
            recordings.append(_recording(path, told, findings, duration_s))
            fingerprints.append(fingerprint)
    if reader.problems:
        raise StethoError(_listed(list(dict.fromkeys(reader.problems))))
    for name in findings:
        if unknown := sum(name not in one.findings for one in recordings):
            reader.warnings.append(f"Left out for an unknown or blank {name}: {unknown} of the recordings.")
    if reader.renamed.unused:
        reader.warnings.append(
            f"Nothing is named {' or '.join(reader.renamed.unused.values())}, to be renamed."
        )
    return recordings, reader.warnings + _warnings(root, recordings, fingerprints)
