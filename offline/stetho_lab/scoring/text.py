"""Users' labels, and our tables, as plain text."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib

from stetho.errors import printable


@contextmanager
def users_text_in_plots() -> Iterator[None]:
    """A `$` starts no formula, and a script that the font lacks is no fault: the tables show it."""
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
