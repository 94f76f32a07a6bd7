"""A user's table of labels, read as spreadsheets really save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ftfy import guess_bytes

from stetho.errors import StethoError

LARGEST_FILE_BYTES = 20_000_000
REQUIRED = ("file", "patient", "label")
_HEADER_WITHIN_ROWS = 50
# A column is taken under its first name that the table has, so `label` wins over `diagnosis`.
_NAMES = {
    "file": ("file", "filename", "filepath", "path", "audiofile", "recording", "audio"),
    "patient": ("patient", "patientid", "subject", "subjectid", "participant", "participantid"),
    "label": ("label", "class", "finding", "diagnosis"),
    "device": ("device", "stethoscope"),
    "start": ("starts", "start", "startsec", "startseconds", "starttime", "starttimes"),
    "end": ("ends", "end", "endsec", "endseconds", "endtime", "endtimes"),
}
_EMPTY = {"na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—", "#ref!", "#value!", "#name?", "#div/0!"}


class Row(NamedTuple):
    number: int
    """As a spreadsheet counts them."""
    cells: dict[str, str]
    overflows: bool


def _tidy(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a spreadsheet is made to keep leading zeros
    return "" if text.casefold() in _EMPTY else text


def _header_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


def _columns(header: list[str]) -> dict[str, int]:
    given = [_header_name(cell) for cell in header]
    found = {
        column: [given.index(name) for name in names if name in given] for column, names in _NAMES.items()
    }
    return {column: places[0] for column, places in found.items() if places}


def _check_header(path: Path, header: list[str], columns: dict[str, int]) -> None:
    given = [_header_name(cell) for cell in header]
    if missing := [column for column in REQUIRED if column not in columns]:
        raise StethoError(
            f"{path} has no column named {' or '.join(missing)}; "
            "it must be a CSV whose header names file, patient and label"
        )
    if twice := [header[place] for place in columns.values() if given.count(given[place]) > 1]:
        raise StethoError(f"{path} has two columns named {twice[0]}; keep one")
    if ("start" in columns) != ("end" in columns) or ("start" not in columns and "startms" in given):
        raise StethoError(f"{path} needs both start_s and end_s, in seconds, for timed events")


def read_rows(path: Path) -> list[Row]:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise StethoError(f"{path} is not a CSV file under {LARGEST_FILE_BYTES // 10**6} MB")
        text, _ = guess_bytes(path.read_bytes())
    except OSError as error:
        raise StethoError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise StethoError(f"{path} is not text; save the sheet as CSV UTF-8") from None

    def reader(delimiter: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
        )

    try:
        # The header is the first row, under any delimiter, that names the most columns.
        delimiter, top, header = max(
            (
                (d, n, cells)
                for d in ",;\t|"
                for n, cells in enumerate(islice(reader(d), _HEADER_WITHIN_ROWS))
            ),
            key=lambda candidate: len(_columns(candidate[2])),
            default=(",", 0, []),
        )
        _check_header(path, header, columns := _columns(header))
        table = list(reader(delimiter, strict=True))
    except csv.Error as error:
        raise StethoError(f"{path} is not a CSV ({error}); look for a quote that is never closed") from None
    rows = []
    for number, cells in enumerate(table[top + 1 :], top + 2):
        if any(map(_tidy, cells)) and _columns(cells) != columns:  # joined exports repeat the header
            named = {
                column: _tidy(cells[place]) if place < len(cells) else "" for column, place in columns.items()
            }
            rows.append(Row(number, dict.fromkeys(_NAMES, "") | named, any(map(_tidy, cells[len(header) :]))))
    if not rows:
        raise StethoError(f"{path} has a header but no rows")
    return rows
