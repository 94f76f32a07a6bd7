"""The examination's screen: a chest diagram, what to do now, and what is done."""

import textwrap
from collections.abc import Sequence
from statistics import median

from stetho.errors import printable
from stetho.present import wording
from stetho.present.view import ExamView, OrganView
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


def _diagram(exam: ExamView) -> list[Line]:
    grid, now = [list(row.ljust(_COLUMNS)) for row in _TORSO.split("\n")], exam.sites[exam.index]
    for site in sorted(exam.sites, key=lambda site: site is now):
        if site.x is not None and site.y is not None and (site.side, site.mode) == (now.side, now.mode):
            row, column = (
                round(site.y / 100 * (_ROWS - 1)),
                min(max(round(site.x / 100 * (_COLUMNS - 1)), 1), _COLUMNS - 2),
            )
            if site is now:
                grid[row][column - 1 : column + 2] = f"[{site.sign if exam.reviewing else '█'}]"
            else:
                grid[row][column] = site.sign
    sides = ("right", "left") if now.side == "front" else ("left", "right")
    legend = sides[0].ljust(6) + "(patient's)".center(13) + sides[1].rjust(6)
    return [*(("".join(row), "") for row in grid), (legend, "dim")]


def _sparks(intervals_s: Sequence[float]) -> str:
    """A bar for each of the last beats, as high as it is long."""
    usual_s = median(intervals_s or [1])
    return "".join("▁▂▃▄▅▆▇█"[min(max(round(8 * one / usual_s) - 5, 0), 7)] for one in intervals_s[-12:])


def _two_lines(text: str, room: int, style: str) -> list[Line]:
    return [(line, style) for line in [*textwrap.wrap(printable(text), room), "", ""][:2]]


def _site_lines(exam: ExamView, organ: OrganView, room: int) -> list[Line]:
    site = exam.sites[exam.index]
    signs = [f"{n + 1}{one.sign}" for n, one in enumerate(exam.sites)][max(0, exam.index - 7) :]
    return [
        (printable(site.name).upper(), "bold"),
        *_two_lines(site.hint, room, ""),
        (exam.instruction, "bold reverse"),
        (f"{bar(exam.progress, min(room - 6, 50))} {exam.progress:4.0%}", "cyan"),
        *_two_lines(exam.retake_reason and f"Again, please. {exam.retake_reason}", room, "bold yellow"),
        (
            f"{organ.rate_name} {wording.rate_text(organ.mode, organ.rate)}, "
            f"quality {organ.quality}  {_sparks(organ.intervals_s)}",
            "",
        ),
        (printable(exam.last_result), ""),
        (" ".join(signs), "bold"),
    ]


def _review_lines(exam: ExamView) -> list[Line]:
    shown = HEIGHT - 4
    listed = [
        (
            printable(f"{n + 1:2} {site.sign} {site.name}: {site.result}"),
            "bold reverse" if n == exam.index else "",
        )
        for n, site in enumerate(exam.sites)
    ]
    return [
        (exam.instruction, "bold"),
        *(listed[max(0, exam.index + 1 - shown) :] + [("", "")] * shown)[:shown],
    ]


def exam_panels(
    painter: Painter, exam: ExamView, organ: OrganView, width: int, prompt: tuple[str, str] | None
) -> list[str]:
    room = width - _COLUMNS - 8
    lines = _review_lines(exam) if exam.reviewing else _site_lines(exam, organ, room)
    if prompt:
        lines.append((f"{prompt[0]} {printable(prompt[1])[min(len(prompt[0]) + 2 - room, -1) :]}_", "bold"))
    else:
        lines.append(("▲ heard  ○ not heard  ? unsure  – skipped", "dim"))
    left = panel(painter, f"From the {exam.sites[exam.index].side}", _diagram(exam), _COLUMNS + 4, HEIGHT)
    right = panel(
        painter,
        "Review" if exam.reviewing else f"Site {exam.index + 1} of {len(exam.sites)}",
        lines,
        room + 4,
        HEIGHT,
    )
    return [a + b for a, b in zip(left, right, strict=True)]
