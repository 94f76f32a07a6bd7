"""One self-contained page of tables and plots, which reads alike on a desk and on a phone."""

import base64
import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from matplotlib.figure import Figure as Plot

from stetho.errors import printable
from stetho.findings import FINDINGS
from stetho.notebook.colours import theme_colours
from stetho.present.wording import NOT_A_MEDICAL_DEVICE
from stetho.web.viewer import theme_css
from stetho_lab.scoring.figures import Figure
from stetho_lab.scoring.text import plot_style

Marks = Mapping[tuple[int, int], Literal["best", "worst"]]
"""By row and column, without the header."""
UNSURE_IS_WRONG = "An unsure verdict counts as wrong in sensitivity and specificity. "
"Brackets hold 95% intervals over patients."
PHONE_WIDTH_IN = 3.55
_MOST_PHONE_COLUMNS = 3  # a wider table becomes a list there
_LABEL_COLOURS = ("#115e8c", "#007a6e", "#8a6d00", "#c2457e", "#4d4d4d", "#3d8fd1", "#5c7a1e", "#7a4a32")


def shown(text: object) -> str:
    return escape(printable(text))


def lowest(values: Mapping[int, float]) -> list[int]:
    """Where the least value stands, unless they are all alike."""
    differ = len(set(values.values())) > 1
    return [place for place, value in values.items() if differ and value == min(values.values())]


class Page:
    def __init__(self, title: str, model: str, how_to_read: str = UNSURE_IS_WRONG) -> None:
        self.title, self.how_to_read = title, how_to_read
        self.about = {
            "Model": model,
            "Scored": f"{datetime.now():%Y-%m-%d %H:%M}",
            "Version": f"stetho {version('stetho')}",
        }
        self.tables: dict[str, list[Sequence[str]]] = {}
        """Each table's rows, the first being its header."""
        self.figures: dict[str, list[Figure]] = {}
        self._headings: list[str] = []
        self._parts: list[str] = []
        self._labels: list[str] = []

    def colour(self, finding: str) -> str:
        """The same in every plot."""
        if finding in FINDINGS and finding in theme_colours():
            return theme_colours()[finding]
        if finding not in self._labels:
            self._labels.append(finding)
        return _LABEL_COLOURS[self._labels.index(finding) % len(_LABEL_COLOURS)]

    def add_data(self, folder: Path, tables: Sequence[Path]) -> None:
        self.about["Data"] = folder.name + (
            f", labelled in {', '.join(t.name for t in tables)}" if tables else ""
        )

    def add_html(self, html: str) -> None:
        self._parts.append(html)

    def add_heading(self, text: str) -> None:
        self.add_html(f'<h2 id="part-{len(self._headings)}">{shown(text)}</h2>')
        self._headings.append(text)

    def add_text(self, text: str) -> None:
        self.add_html(f"<p>{shown(text)}</p>")

    def add_table(
        self,
        title: str,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        note: str = "",
        marks: Marks | None = None,
    ) -> None:
        def cell(row: int, column: int) -> str:
            tag, mark = "td" if column else "th", (marks or {}).get((row, column))
            text = shown(rows[row][column]) + (f' <mark class="{mark}">{mark}</mark>' if mark else "")
            return f'<{tag} data-column="{shown(header[column])}"><span>{text}</span></{tag}>'

        self.tables[title] = [header, *rows]
        head = "".join(f"<th>{shown(name)}</th>" for name in header)
        body = "".join(
            f"<tr>{''.join(cell(row, column) for column in range(len(header)))}</tr>"
            for row in range(len(rows))
        )
        kind = "wide" if len(header) > _MOST_PHONE_COLUMNS else "narrow"
        self.add_heading(title)
        if note:
            self.add_text(note)
        self.add_html(
            f'<div class="scroller" tabindex="0"><table class="{kind}"><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table></div>"
        )

    def add_figures(self, title: str, figures: list[Figure], compared: Iterable[str] = ()) -> None:
        """Of the groups' figures whose names end alike, in one of `compared`, the lowest is marked."""
        worst = []
        for ending in compared:
            values = {row: one.value for row, one in enumerate(figures) if one.name.endswith(ending)}
            worst += lowest(values)
        if figures:
            self.figures[title] = figures
            rows = [(one.name, one.text(), str(one.count)) for one in figures]
            header = ("Figure", "Value (95% interval)", "Count")
            self.add_table(title, header, rows, marks={(row, 1): "worst" for row in worst})

    @contextmanager
    def plot(
        self,
        title: str,
        xlabel: str,
        ylabel: str,
        size: tuple[float, float] = (PHONE_WIDTH_IN, 3.1),
        **more: Any,
    ) -> Iterator[Any]:
        with plot_style():
            plot, picture = Plot(size, layout="constrained"), io.BytesIO()
            axes = plot.subplots()
            yield axes
            axes.set(xlabel=xlabel, ylabel=ylabel, **more)
            plot.suptitle(textwrap.fill(printable(title), round(11 * size[0])))
            if entries := len(axes.get_legend_handles_labels()[0]):
                plot.legend(loc="outside lower center")
                plot.set_figheight(size[1] + 0.18 * entries)
            plot.savefig(picture, format="svg")
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
        self.add_html(f'<figure><img alt="{shown(title)}" src="{source}"></figure>')

    def html(self) -> str:
        style = str(theme_css()) + Path(__file__).with_suffix(".css").read_text("utf-8")
        about = "".join(f"<dt>{name}</dt><dd>{shown(text)}</dd>" for name, text in self.about.items())
        links = " ".join(f'<a href="#part-{n}">{shown(text)}</a>' for n, text in enumerate(self._headings))
        return (
            '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
            f"<title>{shown(self.title)}</title><style>{style}</style><main><h1>{shown(self.title)}</h1>"
            f"<dl>{about}</dl><p>{shown(self.how_to_read)} {NOT_A_MEDICAL_DEVICE}</p>"
            f"<details><summary>Contents</summary><nav>{links}</nav></details>{''.join(self._parts)}</main></html>"
        )
