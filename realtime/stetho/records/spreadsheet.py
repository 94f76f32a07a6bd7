"""CSV that a spreadsheet reads as it was meant."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from stetho.errors import printable


def cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() else printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """The mark at its start makes Excel read it as UTF-8."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(map(cell, columns))
    table.writerows([cell(row.get(column)) for column in columns] for row in rows)
    return f"\ufeff{text.getvalue()}"
