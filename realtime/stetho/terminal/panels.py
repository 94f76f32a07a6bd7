"""The panels that are read at a glance. No state is told by colour alone, and none is green."""

from functools import lru_cache

from rich.panel import Panel
from rich.text import Text

from stetho.present import wording
from stetho.results import Finding, Status
from stetho.terminal.paint import Painter, bar, large_number

HEIGHT = 7
RATE_WIDTH, SIGNAL_WIDTH = 17, 23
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


def rate_panel(painter: Painter, mode: str, status: Status) -> list[str]:
    title, unit = wording.RATE_NAMES[mode]
    digits = large_number("--" if status.rate_per_min is None else f"{status.rate_per_min:.0f}")
    lines = [(row.center(RATE_WIDTH - 4), "bold") for row in digits.split("\n")]
    return panel(painter, title, [*lines, ("", ""), (unit.center(RATE_WIDTH - 4), "")], RATE_WIDTH)


def _finding_lines(name: str, finding: Finding, alone: bool) -> list[Line]:
    sign, style = wording.SIGNS[finding.verdict], _STYLES[finding.verdict]
    headline = f"{sign} {wording.verdict_text(name, finding.verdict).upper()}"
    chance = "" if finding.verdict == "unsure" else wording.probability_text(finding.probability)
    details = wording.details_text(finding)
    if alone:
        note = wording.DOES_NOT_RULE_OUT if finding.verdict == "absent" else details
        return [(headline, style), (chance and f"probability of {name}: {chance}", ""), (note, ""), ("", "")]
    return [
        (headline + (chance and f" ({chance} likely)" if finding.verdict == "present" else ""), style),
        (details or (chance and f"probability of {name}: {chance}"), ""),
    ]


def verdict_panel(painter: Painter, status: Status, width: int) -> list[str]:
    likeliest = sorted(status.findings.items(), key=lambda pair: -pair[1].probability)
    shown = (
        dict(likeliest[:2]) if len(likeliest) > 2 else status.findings
    )  # a model of your own may have many
    lines = [line for name, found in shown.items() for line in _finding_lines(name, found, len(shown) == 1)]
    evidence = f"evidence {bar(status.progress, min(width - 19, 40))} {status.heard_s:3.0f} s"
    title = f"Verdict, placement {status.placement}" if status.placement else "Verdict"
    return panel(painter, title, [*lines, (evidence, "")], width)


def signal_panel(
    painter: Painter, status: Status, level_db: float, latency_s: float | None, lost_samples: int
) -> list[str]:
    quality_style = "bold" if status.quality == "good" else "bold yellow"
    lines = [
        (f"quality {wording.QUALITY_NAMES[status.quality].upper()}", quality_style),
        (f"level   {level_db:.0f} dBFS" if level_db > -120 else "level   silent", ""),
        (bar(1 + level_db / 60, SIGNAL_WIDTH - 4), "cyan"),
        ("latency --" if latency_s is None else f"latency {1000 * latency_s:.1f} ms", ""),
        (
            f"lost    {lost_samples} samples" if lost_samples < 1000 else f"lost    {lost_samples}",
            "bold yellow" if lost_samples else "",
        ),
    ]
    return panel(painter, "Signal", lines, SIGNAL_WIDTH)
