"""Rows of text for the terminal. Rich lays out the words; pictures are joined from look-up tables, for speed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rich.cells import set_cell_size
from rich.color import Color
from rich.console import COLOR_SYSTEMS, Console, RenderableType
from rich.style import Style

from stetho.arrays import Floats
from stetho.present.pictures import heat_colour

_LEVELS = 12
_SHADES = np.array(list(" ·░▒▓█"))
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_DIGITS = {
    "0": ("█▀█", "█ █", "█▄█"), "1": ("▄█ ", " █ ", "▄█▄"), "2": ("▀▀█", "█▀▀", "█▄▄"), "3": ("▀▀█", " ▀█", "▄▄█"),
    "4": ("█ █", "▀▀█", "  █"), "5": ("█▀▀", "▀▀█", "▄▄█"), "6": ("█▀▀", "█▀█", "█▄█"), "7": ("▀▀█", "  █", "  █"),
    "8": ("█▀█", "█▀█", "█▄█"), "9": ("█▀█", "▀▀█", "▄▄█"), "-": ("   ", "▀▀▀", "   "),
}  # fmt: skip


def large_number(text: str) -> str:
    return "\n".join(" ".join(_DIGITS[digit][row] for digit in text) for row in range(3))


def bar(share: float, width: int) -> str:
    filled = round(min(max(share, 0), 1) * width)
    return "█" * filled + "░" * (width - filled)


def _as_rows(characters: NDArray) -> list[str]:
    return np.ascontiguousarray(characters).view(f"U{characters.shape[1]}")[:, 0].tolist()


def trace(lows: Floats, highs: Floats, height: int) -> list[str]:
    """Braille rows that fill each column of dots, two to a character, from its low to its high (-1 to 1)."""
    dots = np.arange(4 * height)[:, None]
    top, bottom = (np.rint((1 - edge.clip(-1, 1)) * (2 * height - 0.5)) for edge in (highs, lows))
    lit = ((dots >= top) & (dots <= bottom)).reshape(height, 4, -1, 2)
    return _as_rows((np.einsum("rycx,yx->rc", lit, _DOT_BITS) + np.uint32(0x2800)).view("U1"))


def marks(width: int, spans: Iterable[tuple[int, int, str]]) -> str:
    """A row with each span's text written from its first column, and cut at its last."""
    row = [" "] * width
    for first, end, text in spans:
        for column in range(max(first, 0), min(end, width)):
            row[column] = text[min(column - first, len(text) - 1)]
    return "".join(row)


class Painter:
    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._colours = (
            None if self._console.no_color else COLOR_SYSTEMS.get(self._console.color_system or "")
        )
        self.line = lru_cache(maxsize=256)(self._line)
        colours = [Color.from_rgb(*rgb) for rgb in heat_colour(np.linspace(0, 1, _LEVELS))]
        cells = (
            Style(color=upper, bgcolor=lower).render("▀", color_system=self._colours)
            for upper in colours
            for lower in colours
        )
        self._cells = np.array([cell.removesuffix("\x1b[0m") for cell in cells] + ["▀"], object)

    def styled(self, text: str, style: str) -> str:
        return self._render(text, Style.parse(style))

    def _render(self, text: str, style: Style | None) -> str:
        if style and self._colours is None:
            return style.without_color.render(text)
        return style.render(text, color_system=self._colours) if style else text

    def _line(self, text: str, width: int, style: str = "") -> str:
        return self.styled(set_cell_size(text, width), style or "none")

    def laid_out(self, renderable: RenderableType, width: int, height: int) -> list[str]:
        lines = self._console.render_lines(
            renderable, self._console.options.update(width=width, height=height)
        )
        return ["".join(self._render(part.text, part.style) for part in line) for line in lines]

    def heat(self, shares: Floats) -> Sequence[str]:
        """A picture of shape (2 * rows, columns), from 0 to 1, top row first."""
        if self._console.color_system not in ("256", "truecolor") or self._colours is None:
            return _as_rows(
                _SHADES[np.rint(np.maximum(shares[::2], shares[1::2]) * (len(_SHADES) - 1)).astype(int)]
            )
        levels = np.rint(shares * (_LEVELS - 1)).astype(int)
        cells = levels[::2] * _LEVELS + levels[1::2]
        cells[:, 1:][cells[:, 1:] == cells[:, :-1]] = -1  # the colours carry over
        return ["".join(row) + "\x1b[0m" for row in self._cells[cells].tolist()]
