"""The panels that are read at a glance. No state is told by colour alone, and none is green."""

from functools import lru_cache

from rich.panel import Panel
from rich.text import Text

from stetho.errors import printable
from stetho.present import wording
from stetho.present.view import FindingView, OrganView, View
from stetho.terminal.paint import Painter, bar, large_number

HEIGHT = 7
_RATE_WIDTH, _SIGNAL_WIDTH = 17, 23
Line = tuple[str, str]
"""Text and its style."""
_STYLES = {"present": "bold reverse red", "absent": "bold", "unsure": "yellow"}


@lru_cache(maxsize=64)
def _frame(painter: Painter, title: str, width: int, height: int) -> list[str]:
    return painter.laid_out(
        Panel("", title=Text(title), title_align="left", border_style="dim"), width, height
    )


def panel(painter: Painter, title: str, lines: list[Line], width: int, height: int = HEIGHT) -> list[str]:
    frame, edge = _frame(painter, title, width, height), painter.styled("│", "dim")
    body = (lines + [("", "")] * height)[: height - 2]
    return [
        frame[0],
        *(f"{edge} {painter.line(text, width - 4, style)} {edge}" for text, style in body),
        frame[-1],
    ]


def _rate_lines(organ: OrganView) -> list[Line]:
    digits = large_number("--" if organ.rate is None else f"{organ.rate:.0f}")
    lines = [(row.center(_RATE_WIDTH - 4), "bold") for row in digits.split("\n")]
    return [*lines, ("", ""), (organ.rate_unit.center(_RATE_WIDTH - 4), "")]


def _headline(finding: FindingView) -> Line:
    return f"{finding.sign} {printable(finding.headline).upper()}", _STYLES[finding.verdict]


def _verdict_lines(organ: OrganView, width: int) -> list[Line]:
    lines = []
    for finding in organ.findings[:2]:
        below = (finding.note, finding.strength) if finding.verdict == "present" else (finding.note,)
        lines += [_headline(finding), ("; ".join(filter(None, below)), "")]
    evidence = f"evidence {bar(organ.progress, min(width - 19, 40))} {organ.heard_s:3.0f} s"
    return [*(lines + [("", "")] * 2)[:4], (evidence, "")]


def _signal_lines(view: View) -> list[Line]:
    quality, level_db, lost = view.organs[0].quality, view.level_db, view.lost_samples
    return [
        (f"quality {quality.upper()}", "bold" if quality == "good" else "bold yellow"),
        ("level   silent" if level_db is None else f"level   {level_db:.0f} dBFS", ""),
        (bar(0 if level_db is None else 1 + level_db / 60, _SIGNAL_WIDTH - 4), "cyan"),
        ("latency --" if view.latency_s is None else f"latency {1000 * view.latency_s:.1f} ms", ""),
        (f"lost    {lost}{' samples' * (lost < 1000)}", "bold yellow" if lost else ""),
    ]


def top(painter: Painter, view: View, width: int) -> list[str]:
    """The organ that is heard in three panels, then a row for any other."""
    (organ, *others), middle = view.organs, width - _RATE_WIDTH - _SIGNAL_WIDTH
    columns = (
        panel(painter, organ.rate_name, _rate_lines(organ), _RATE_WIDTH),
        panel(
            painter,
            f"Verdict, placement {organ.placement}" if organ.placement else "Verdict",
            _verdict_lines(organ, middle),
            middle,
        ),
        panel(painter, "Signal", _signal_lines(view), _SIGNAL_WIDTH),
    )
    rows = ["".join(parts) for parts in zip(*columns, strict=True)]
    for other in others:
        parts = [
            f"{other.rate_name} {wording.rate_text(other.mode, other.rate)}",
            *(_headline(one)[0] for one in other.findings),
        ]
        heard = any(one.verdict == "present" for one in other.findings)
        text = " " + "   ".join(parts) if other.placement else f" Also listening in {other.mode} mode."
        rows.append(painter.line(text, width, _STYLES["present"] if heard else ""))
    return rows
