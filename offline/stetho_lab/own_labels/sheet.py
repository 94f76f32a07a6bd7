"""A user's table of labels, read as spreadsheets really save it."""

import csv
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stetho.errors import StethoError
from stetho_lab.own_labels.grids import Grid, is_workbook, readings_of, sheets_of
from stetho_lab.own_labels.words import ANSWERS, Renames, bare, key, our_finding, tidy

_HEADER_WITHIN_ROWS = 50
# A column is taken under its first name that the table has, so `label` wins over `diagnosis`.
_NAMES = {
    "file": ("file", "filename", "filepath", "path", "audiofile", "recording", "audio"),
    "patient": ("patient", "patientid", "subject", "subjectid", "participant", "participantid"),
    "label": ("label", "labels", "class", "finding", "findings", "diagnosis"),
    "device": ("device", "stethoscope"),
    "start": ("starts", "start", "startsec", "startseconds", "starttime", "starttimes"),
    "end": ("ends", "end", "endsec", "endseconds", "endtime", "endtimes"),
}
NO_CELLS = dict.fromkeys(_NAMES, "")


class Row(NamedTuple):
    origin: str
    """The name of its file."""
    number: int
    """As a spreadsheet counts them."""
    cells: dict[str, str]
    answers: dict[str, str]
    """Its cell in each column that is named for a finding."""
    overflows: bool = False


class _Header(NamedTuple):
    top: int
    headings: list[str]
    columns: dict[str, int]


def _columns(headings: list[str]) -> dict[str, int]:
    given = list(map(bare, headings))
    found = {
        column: [given.index(name) for name in names if name in given] for column, names in _NAMES.items()
    }
    return {column: places[0] for column, places in found.items() if places}


def _header_of(grid: Grid, renamed: Renames) -> _Header:
    """The first row that names the most columns."""
    candidates = [_Header(0, [], {})]
    with suppress(csv.Error):  # under a wrong separator, quotes stand in wrong places
        for top, cells in enumerate(islice(grid(), _HEADER_WITHIN_ROWS)):
            headings = [renamed(tidy(cell)) for cell in cells]
            candidates.append(_Header(top, headings, _columns(headings)))
    return max(candidates, key=lambda header: len(header.columns))


def _chosen(path: Path, renamed: Renames) -> tuple[Grid, _Header]:
    grids = sheets_of(path) if is_workbook(path) else readings_of(path)
    headers = {name: _header_of(grid, renamed) for name, grid in grids.items()}
    fitting = [name for name, header in headers.items() if {"file", "patient"} <= header.columns.keys()]
    if is_workbook(path) and len(fitting) > 1:
        raise StethoError(
            f"{path} has labels on the sheets {' and '.join(fitting)}; hide or delete all but one"
        )
    if not fitting:
        best = max((header.columns for header in headers.values()), key=len, default={})
        missing = [column for column in ("file", "patient") if column not in best]
        raise StethoError(
            f"{path} has no column named {' or '.join(missing)}; its header must name file, patient and label, "
            f"or give your name for one, as in --rename YOURS={missing[0]}"
            + ". Nor does it begin as Audacity's labels do, with start, end and label between tabs"
            * (path.suffix == ".txt")
        )
    name = max(fitting, key=lambda name: len(headers[name].columns))
    return grids[name], headers[name]


def _check_header(path: Path, header: _Header, places: list[int]) -> None:
    given, columns = list(map(bare, header.headings)), header.columns
    if twice := [header.headings[place] for place in places if given.count(given[place]) > 1]:
        raise StethoError(f"{path} has two columns named {twice[0]}; keep one")
    if ("start" in columns) != ("end" in columns) or ("start" not in columns and "startms" in given):
        raise StethoError(f"{path} needs both start_s and end_s, in seconds, for timed events")


def _body(path: Path, grid: Grid, header: _Header, renamed: Renames) -> Iterator[tuple[int, list[str]]]:
    try:
        table = list(grid())
    except csv.Error as error:
        raise StethoError(f"{path} is not a CSV ({error}); look for a quote that is never closed") from None
    first = header.columns["file"]
    for number, row in enumerate(table[header.top + 1 :], header.top + 2):
        if any(cells := list(map(tidy, row))):
            cells += [""] * (len(header.headings) - len(cells))
            if bare(renamed(cells[first])) != bare(
                header.headings[first]
            ):  # joined exports repeat the header
                yield number, cells


def _answer_columns(header: _Header, body: list[list[str]], renamed: Renames) -> dict[int, str]:
    """Those named for our findings and, if there is no column of labels, any other of yes and no."""
    columns = {}
    for place, heading in enumerate(header.headings):
        if place not in header.columns.values() and (values := {cells[place] for cells in body} - {""}):
            if finding := our_finding(heading):
                columns[place] = finding
            elif (
                heading and "label" not in header.columns and all(key(renamed(v)) in ANSWERS for v in values)
            ):
                columns[place] = heading
    return columns


def read_rows(path: Path, renamed: Renames, warn: Callable[[str], None]) -> list[Row]:
    grid, header = _chosen(path, renamed)
    if not (body := dict(_body(path, grid, header, renamed))):
        _check_header(path, header, list(header.columns.values()))
        raise StethoError(f"{path} has a header but no rows")
    answering, columns = _answer_columns(header, list(body.values()), renamed), header.columns
    _check_header(path, header, [*columns.values(), *answering])
    if answering and "label" in columns and bare(header.headings[columns["label"]]) == "diagnosis":
        del columns["label"]  # a child with no disease can have a murmur
    if others := [name for name in answering.values() if not our_finding(name)]:
        warn(
            f"Taken as findings, for their yes and no: {', '.join(others)}. --rename '{others[0]}=' leaves one out."
        )
    # Where only the yeses are filled in, a blank is a no.
    blanks = {
        place: "unknown"
        if any(ANSWERS.get(key(renamed(cells[place]))) is False for cells in body.values())
        else "no"
        for place in answering
    }
    return [
        Row(
            path.name,
            number,
            NO_CELLS | {column: cells[place] for column, place in columns.items()},
            {name: renamed(cells[place]) or blanks[place] for place, name in answering.items()},
            not is_workbook(path) and any(cells[len(header.headings) :]),
        )
        for number, cells in body.items()
    ]
