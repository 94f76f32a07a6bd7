"""The plots of any score. A finding keeps its colour, and sets of recordings differ by the style of their line."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from stetho.arrays import Doubles
from stetho.notebook.colours import theme_colours
from stetho_lab.scoring.listening import Analysis, scored
from stetho_lab.scoring.metrics import auroc
from stetho_lab.scoring.page import PHONE_WIDTH_IN, Page

Sets = Mapping[str, Sequence[Analysis]]
VERDICTS = ("present", "unsure", "absent")
_WHOLE = (-0.02, 1.02)


def _two_class(sets: Sets, finding: str) -> Iterator[tuple[str, str, Doubles]]:
    """The name, line style and (truth, probability) rows of each set that has both truths."""
    for (name, analyses), style in zip(sets.items(), cycle(("-", "--", ":", "-."))):
        rows = np.array([row[1:] for row in scored(analyses, finding)], float)
        if len(rows) and len(set(rows[:, 0])) == 2:
            yield name, style, rows


def add_curves(page: Page, sets: Sets, finding: str) -> None:
    """ROC and calibration."""
    if not (curves := list(_two_class(sets, finding))):
        return
    colour, frame = page.colour(finding), {"xlim": _WHOLE, "ylim": _WHOLE}
    with page.plot(f"ROC, {finding}", "1 − specificity", "Sensitivity", **frame) as axes:
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
        for name, style, rows in curves:
            axes.plot(*roc_curve(*rows.T)[:2], style, color=colour, label=f"{name}: AUROC {auroc(rows):.3f}")
    with page.plot(f"Calibration, {finding}", "Probability given", "Share with the finding", **frame) as axes:
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
        for name, style, rows in curves:
            shares, given = calibration_curve(*rows.T, n_bins=8)
            axes.plot(given, shares, f".{style}", color=colour, label=name)


def add_probabilities(page: Page, analyses: Sequence[Analysis], finding: str) -> None:
    rows = scored(analyses, finding)
    with page.plot(f"Probabilities, {finding}", "Probability given", "Recordings", xlim=_WHOLE) as axes:
        axes.hist(
            [[probability for _, heard, probability in rows if heard == truth] for truth in (True, False)],
            np.linspace(0, 1, 11),
            color=[page.colour(finding), "0.7"],
            label=[f"Labelled {finding}", "Not so labelled"],
        )
        axes.locator_params(axis="y", integer=True)


def add_confusion(
    page: Page,
    title: str,
    pairs: Sequence[tuple[str, str]],
    answers: Sequence[str],
    finding: str | None = None,
) -> None:
    """Each pair is a label and its answer. A cell shows their count."""
    if not (counted := Counter(pairs)):
        return
    labels = [name for name in answers if any(label == name for label, _ in counted)]
    counts = np.array([[counted[label, answer] for answer in answers] for label in labels])
    shares = counts / counts.sum(axis=1, keepdims=True)
    colour = page.colour(finding) if finding else theme_colours()["absent"]
    size = (max(PHONE_WIDTH_IN, 1.6 + 0.4 * len(answers)), max(3.1, 1.6 + 0.35 * len(labels)))
    with page.plot(title, "Answer", "Label", size) as axes:
        scale = LinearSegmentedColormap.from_list("", ["white", colour])
        image = axes.pcolormesh(
            np.arange(len(answers)), np.arange(len(labels)), shares, cmap=scale, vmin=0, vmax=1
        )
        axes.figure.colorbar(image, label="Share of the label", format=PercentFormatter(1))
        axes.set_xticks(range(len(answers)), answers, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.7 else "black"
            axes.text(column, row, str(count), color=ink, ha="center", va="center")


def add_verdicts(page: Page, analyses: Sequence[Analysis], finding: str) -> None:
    known = (h for h in analyses if finding in h.recording.findings)
    pairs = [("present" if h.recording.findings[finding] else "absent", h.verdict(finding)) for h in known]
    add_confusion(page, f"Recordings, {finding}", pairs, VERDICTS, finding)


def add_seconds_heard(page: Page, name: str, analyses: Sequence[Analysis], finding: str) -> None:
    """The analyses must have been played in blocks of one second."""
    seconds = range(1, 16)
    known = [
        (h.recording.findings[finding], h.probabilities) for h in analyses if finding in h.recording.findings
    ]
    if len({truth for truth, _ in known}) < 2:
        return
    with page.plot(f"Accuracy as it listens, {finding}", "Seconds heard", "AUROC") as axes:
        rows = ([(truth, path[:second][-1][finding]) for truth, path in known] for second in seconds)
        areas = [auroc(np.array(some, float)) for some in rows]
        axes.plot(seconds, areas, ".-", color=page.colour(finding), label=name)
        axes.locator_params(axis="x", integer=True)
