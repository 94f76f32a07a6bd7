"""A user's own recordings: a folder of audio, and a CSV of file, patient and label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.models.card import MOST_FINDINGS
from stetho.sources.file import AUDIO_SUFFIXES, FileSource, find_recordings
from stetho_lab.datasets.record import DataSet, Publisher, Recording, Span
from stetho_lab.own_labels import shortcuts
from stetho_lab.own_labels.sheet import REQUIRED, Row, read_rows

OWN = DataSet("own", None, "own", Publisher("the user", "", ""))
NOTHING_HEARD = ("normal", "healthy", "none", "absent", "negative", "control", "clear", "no", "false", "0")
SHORTEST_S, LONGEST_S = 0.5, 1800
MOST_FILES = 20_000
LONGEST_LABEL = 40
_MOST_NAMED = 20


def _key(text: str) -> str:
    """The same for spellings that differ in case, a full stop, or how a whole number is shown."""
    return re.sub(
        r"^0*(\d+?)([.,]0{1,2})?$", r"\1", unicodedata.normalize("NFKC", text).casefold().rstrip(".")
    )


def means_nothing_heard(label: str) -> bool:
    return _key(label) in NOTHING_HEARD or _key(label).startswith("no ")


def _listed(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
    return "; ".join([*items[:_MOST_NAMED], *more])


class _Folder:
    """Finds a file by the end of its path, in any case, with or without its extension."""

    def __init__(self, root: Path) -> None:
        self._root, self._by_stem = root, defaultdict(list)
        for path in map(Path, find_recordings([str(root)])):
            self._by_stem[_key(path.stem)].append(path)

    def _agree(self, name: PureWindowsPath, path: Path) -> bool:
        """Whether their folders are the same, as far back as both go."""
        pairs = zip(name.parts[-2::-1], path.relative_to(self._root).parts[-2::-1], strict=False)
        return path != self._root and all(_key(given) == _key(real) for given, real in pairs)

    def find(self, given: str) -> Path:
        name = PureWindowsPath(given)  # it takes either kind of slash
        has_suffix = name.suffix.lower() in AUDIO_SUFFIXES
        found = [
            path
            for path in self._by_stem[_key(name.stem if has_suffix else name.name)]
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


def _seconds(text: str) -> float:
    """Such as 1.5, 1,5 or 0:01.5."""
    if not (
        match := re.fullmatch(r"(?:(?:(\d+):)?(\d+):)?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?) ?s?", text)
    ):
        raise StethoError(f"{text!r} is not a time in seconds; an event needs a start and an end")
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3].replace(",", "."))


def _check(row: Row) -> None:
    cells = row.cells
    if row.overflows:
        raise StethoError("more cells than the header has; put quotes round a cell that holds the separator")
    if missing := [column for column in REQUIRED if not cells[column]]:
        raise StethoError(f"no {' or '.join(missing)}")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cells["patient"], re.IGNORECASE):
        raise StethoError(
            f"the spreadsheet rounded the patient to {cells['patient']}; format that column as text"
        )
    if len(cells["label"]) > LONGEST_LABEL or not cells["label"].isprintable():
        raise StethoError(f"a label must be at most {LONGEST_LABEL} printable characters")
    if (cells["start"] or cells["end"]) and _seconds(cells["start"]) >= _seconds(cells["end"]):
        raise StethoError("the event does not end after it starts")


def _unify_spellings(rows: Sequence[Row]) -> None:
    """Each patient, label and device goes under the spelling that it first had."""
    first: dict[tuple[str, str], str] = {}
    for row in rows:
        for column in ("patient", "label", "device"):
            text = row.cells[column]
            key = "" if column == "label" and means_nothing_heard(text) else _key(text)
            row.cells[column] = first.setdefault((column, key), text)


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


def _recording(path: Path, rows: list[Row], findings: list[str], duration_s: float) -> Recording:
    given = {
        column: sorted({row.cells[column] for row in rows} - {""})
        for column in ("patient", "device", "label")
    }
    for column in ("patient", "device"):
        if len(given[column]) > 1:
            raise StethoError(f"{path.name} has more than one {column}: {' and '.join(given[column])}")
    heard = [label for label in given["label"] if label in findings]
    if heard and any(row.cells["label"] not in findings and not row.cells["start"] for row in rows):
        raise StethoError(f"{path.name} is labelled both {' and '.join(given['label'])}")
    spans = {Span(_seconds(c["start"]), _seconds(c["end"]), c["label"]) for _, c, _ in rows if c["start"]}
    if any(span.start_s >= duration_s or span.end_s > duration_s + 1 for span in spans):
        raise StethoError(f"an event lies past the end of {path.name}, at {duration_s:.1f} s; give seconds")
    return Recording(
        OWN,
        path,
        patient=given["patient"][0],
        source="".join(given["device"]),
        findings={name: name in heard for name in findings},
        spans=tuple(sorted(spans)),
        category=" + ".join(heard or given["label"]),
    )


def _rows_by_file(root: Path, rows: list[Row], problems: list[str]) -> dict[Path, list[Row]]:
    folder, by_file = _Folder(root), defaultdict(list)
    for row in rows:
        try:
            _check(row)
            by_file[folder.find(row.cells["file"])].append(row)
        except StethoError as error:
            problems.append(f"row {row.number}: {error}")
    if len(by_file) > MOST_FILES:
        raise StethoError(f"{len(by_file)} recordings are past the limit of {MOST_FILES}")
    return dict(sorted(by_file.items()))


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


def read(root: Path, table: Path) -> tuple[list[Recording], list[str]]:
    """The recordings in name order, and warnings. Any wrong row stops it, with a list of them all."""
    root, rows, problems = root.resolve(), read_rows(table), list[str]()
    _unify_spellings([row for row in rows if row.cells["label"]])
    by_file = _rows_by_file(root, rows, problems)
    labels = {row.cells["label"] for of_file in by_file.values() for row in of_file}
    findings = sorted(label for label in labels if not means_nothing_heard(label))
    if len(findings) > MOST_FINDINGS:
        raise StethoError(f"{table} has {len(findings)} different labels; the limit is {MOST_FINDINGS}")
    recordings, fingerprints = [], []
    for path, of_file in by_file.items():
        try:
            fingerprint, duration_s = _fingerprint_and_seconds(path)
            recordings.append(_recording(path, of_file, findings, duration_s))
            fingerprints.append(fingerprint)
        except StethoError as error:
            numbers = ", ".join(str(row.number) for row in of_file[:_MOST_NAMED])
            problems.append(f"row{'s' * (len(of_file) > 1)} {numbers}: {error}")
    if problems:
        raise StethoError(f"{table}: {_listed(problems)}")
    return recordings, _warnings(root, recordings, fingerprints)
