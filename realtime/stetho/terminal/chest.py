"""The examination's screen: a chest diagram, what to do now, and what is done."""

import textwrap

from stetho.errors import printable
from stetho.live.guide import Guide
from stetho.present import wording
from stetho.results import Update, gravest
from stetho.terminal.paint import Painter, bar
from stetho.terminal.panels import Line, panel

HEIGHT = 13
_TORSO = """\
         │     │
  ╭──────╯     ╰──────╮
 ╱          :          ╲
│           :           │
│  │        :        │  │
│  │        :        │  │
│  │        :        │  │
│  │                 │  │
   │                 │
   │                 │"""
_ROWS, _COLUMNS = 10, 25


def _sign(guide: Guide, index: int) -> str:
    summary = guide.outcomes.get(index)
    if summary is None:
        return "–" if index in guide.skipped else "·"
    return wording.SIGNS[gravest(finding.verdict for finding in summary.findings.values())]


def _diagram(guide: Guide) -> list[Line]:
    grid, now = [list(row.ljust(_COLUMNS)) for row in _TORSO.split("\n")], guide.site
    sites = sorted(enumerate(guide.exam.protocol.sites), key=lambda pair: pair[0] == guide.index)
    for index, site in sites:
        if site.x is not None and site.y is not None and (site.view, site.mode) == (now.view, now.mode):
            row, column = (
                round(site.y / 100 * (_ROWS - 1)),
                min(max(round(site.x / 100 * (_COLUMNS - 1)), 1), _COLUMNS - 2),
            )
            if index == guide.index:
                grid[row][column - 1 : column + 2] = "[█]"
            else:
                grid[row][column] = _sign(guide, index)
    sides = ("right", "left") if now.view == "front" else ("left", "right")
    legend = sides[0].ljust(6) + "(patient's)".center(13) + sides[1].rjust(6)
    return [*(("".join(row), "") for row in grid), (legend, "dim")]


def exam_panels(painter: Painter, guide: Guide, update: Update, width: int, note: str | None) -> list[str]:
    """`note` is the note that is being typed, if one is."""
    site, room = guide.site, width - _COLUMNS - 8
    rate = (
        f"{wording.RATE_NAMES[update.mode][0]} {wording.rate_text(update.mode, update.status.rate_per_min)}"
    )
    hint = [*textwrap.wrap(printable(site.hint), room), "", ""][:2]
    reason = [*textwrap.wrap(guide.retake_reason and f"Again, please. {guide.retake_reason}", room), "", ""][
        :2
    ]
    done = " ".join(
        f"{n + 1}{_sign(guide, n)}" for n in range(max(0, guide.index - 7), len(guide.exam.records))
    )
    lines: list[Line] = [
        (printable(site.name).upper(), "bold"),
        *((line, "") for line in hint),
        (guide.instruction, "bold reverse"),
        (f"{bar(guide.progress, min(room - 6, 50))} {guide.progress:4.0%}", "cyan"),
        *((line, "bold yellow") for line in reason),
        (f"{rate}, quality {wording.QUALITY_NAMES[update.quality]}", ""),
        (printable(guide.last_result), "")
        if note is None
        else (f"Note, then Enter: {printable(note)[18 - room + 1 :]}_", "bold"),
        (done, "bold"),
        ("▲ heard  ○ not heard  ? unsure  – skipped", "dim"),
    ]
    left = panel(painter, f"From the {site.view}", _diagram(guide), _COLUMNS + 4, HEIGHT)
    right = panel(painter, f"Site {guide.index + 1} of {len(guide.exam.records)}", lines, room + 4, HEIGHT)
    return [a + b for a, b in zip(left, right, strict=True)]
