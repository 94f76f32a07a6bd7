"""A user's file as rows of text cells, before anything is known of their meaning."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from ftfy import guess_bytes

from stetho.errors import StethoError

LARGEST_FILE_BYTES = 20_000_000
_LARGEST_UNPACKED_BYTES, _MOST_COLUMNS, _MOST_ROWS = 300_000_000, 256, 1_048_576

Grid = Callable[[], Iterator[list[str]]]


def _content(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise StethoError(f"{path} is not a file under {LARGEST_FILE_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise StethoError(f"cannot read {path}: {error.strerror}") from None


def text_of(path: Path) -> str:
    try:
        return guess_bytes(_content(path))[0]
    except UnicodeError:
        raise StethoError(f"{path} is not text; save the sheet as XLSX or CSV UTF-8") from None


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise StethoError(f"{path} is in the {path.suffix} format; save it as XLSX or CSV UTF-8")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def sheets_of(path: Path) -> dict[str, Grid]:
    """The visible ones, by name. A formula gives the value that the spreadsheet last showed."""
    from openpyxl import load_workbook

    def grid(name: str) -> Grid:
        def rows() -> Iterator[list[str]]:
            book[name].reset_dimensions()  # some programs state them wrongly
            try:
                with warnings.catch_warnings(action="ignore"):
                    for cells in islice(book[name].values, _MOST_ROWS):
                        yield ["" if cell is None else str(cell) for cell in cells[:_MOST_COLUMNS]]
            except Exception:
                raise StethoError(unreadable) from None

        return rows

    content = io.BytesIO(_content(path))
    unreadable = f"{path} is damaged, has a password, or is not a workbook; save it again as XLSX"
    try:
        unpacked_bytes = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        if unpacked_bytes <= _LARGEST_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles and rules, which are not read
                book = load_workbook(content, read_only=True, data_only=True)
            return {one.title: grid(one.title) for one in book.worksheets if one.sheet_state == "visible"}
    except Exception:  # a damaged workbook can fail in any part of openpyxl
        raise StethoError(unreadable) from None
    raise StethoError(f"{path} unpacks to over {_LARGEST_UNPACKED_BYTES // 10**6} MB; keep only the labels")


def readings_of(path: Path) -> dict[str, Grid]:
    """A text table, cut at each separator that it could have."""
    text = text_of(path)

    def grid(separator: str) -> Grid:
        def rows() -> Iterator[list[str]]:
            lines = io.StringIO(text, newline="")
            yield from csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

        return rows

    return {separator: grid(separator) for separator in ",;\t|"}
