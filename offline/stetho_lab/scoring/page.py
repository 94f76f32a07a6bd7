"""One self-contained page of tables and plots."""

import base64
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure as Plot
from sklearn.calibration import calibration_curve
from sklearn.metrics import ConfusionMatrixDisplay, roc_curve

from stetho_lab.scoring.figures import Figure
from stetho_lab.scoring.metrics import auroc

if TYPE_CHECKING:
    from stetho_lab.scoring.listening import Analysis

Scored = Mapping[str, Sequence[tuple[str, bool, float]]]
_STYLE = """body{font:15px/1.45 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse}td,th{border-bottom:1px solid #ccc;padding:.2rem .8rem;text-align:left}
img{max-width:100%;margin:.5rem}"""


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self.tables: dict[str, list[Sequence[str]]] = {}
        """Each table's rows, the first being its header."""
        self.figures: dict[str, list[Figure]] = {}
        self._parts: list[str] = []

    def add_text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def add_table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.tables[title] = [header, *rows]
        cells = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for row in self.tables[title]
            for tag in ["th" if row is header else "td"]
        )
        self._parts.append(
            f"<h2>{escape(title)}</h2><table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
        )

    def add_figures(self, title: str, figures: list[Figure]) -> None:
        if figures:
            self.figures[title] = figures
            self.add_table(
                title,
                ("Figure", "Value (95% interval)", "Count"),
                ((f.name, f.text(), str(f.count)) for f in figures),
            )

    @contextmanager
    def plot(self, title: str, size: tuple[float, float] = (4.6, 3.8), **labels: Any) -> Iterator[Any]:
        plot, picture = Plot(size, layout="constrained"), io.BytesIO()
        axes = plot.subplots()
        yield axes
        axes.set(**labels)
        axes.set_title(title, parse_math=False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend()
        plot.savefig(picture, format="png")
        self._parts.append(
            f'<img alt="{escape(title)}" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
        )

    def add_roc(self, sets: Scored) -> None:
        with self.plot("ROC", xlabel="1 − specificity", ylabel="Sensitivity") as axes:
            for name, truth, probability in _two_class(sets):
                axes.plot(*roc_curve(truth, probability)[:2], label=name)

    def add_calibration(self, sets: Scored) -> None:
        with self.plot("Calibration", xlabel="Probability given", ylabel="Share with the finding") as axes:
            axes.plot([0, 1], [0, 1], ":", color="grey")
            for name, truth, probability in _two_class(sets):
                axes.plot(*calibration_curve(truth, probability, n_bins=8)[::-1], "o-", label=name)

    def add_confusion(self, title: str, pairs: Sequence[tuple[str, str]], labels: Sequence[str]) -> None:
        if pairs:
            with self.plot(title, xlabel="Answer", ylabel="Label") as axes:
                truth, answers = zip(*pairs, strict=True)
                ConfusionMatrixDisplay.from_predictions(
                    truth, answers, labels=labels, ax=axes, colorbar=False, cmap="Blues"
                )

    def add_seconds_heard(self, analyses: "Sequence[Analysis]") -> None:
        """The analyses must have been played in blocks of one second."""
        seconds = range(1, 16)
        with self.plot("Accuracy against seconds heard", xlabel="Seconds", ylabel="AUROC") as axes:
            for name in sorted({name for analysis in analyses for name in analysis.recording.findings}):
                known = [
                    (h.recording.findings[name], h.probabilities)
                    for h in analyses
                    if name in h.recording.findings
                ]
                rows = [[(truth, path[:second][-1][name]) for truth, path in known] for second in seconds]
                axes.plot(seconds, [auroc(np.array(some, float)) for some in rows], "o-", label=name)

    def html(self) -> str:
        head = f'<meta charset="utf-8"><title>{escape(self.title)}</title><style>{_STYLE}</style>'
        return (
            f'<!doctype html><html lang="en">{head}<h1>{escape(self.title)}</h1>{"".join(self._parts)}</html>'
        )


def _two_class(sets: Scored) -> Iterator[tuple[str, list[bool], list[float]]]:
    for name, rows in sets.items():
        if len({truth for _, truth, _ in rows}) == 2:
            yield name, [truth for _, truth, _ in rows], [probability for *_, probability in rows]
