"""The rows of the whole screen, from a view and the last few seconds of sound."""

import textwrap
from collections.abc import Sequence

from stetho.errors import printable
from stetho.present import wording
from stetho.present.view import View
from stetho.results import Update
from stetho.terminal import panels
from stetho.terminal.chest import exam_panels
from stetho.terminal.paint import Painter
from stetho.terminal.scope import Scope

_FEWEST_SCOPE_ROWS = 5


def _key_hints(view: View) -> str:
    if view.exam:
        return "? keys  " + ("Enter finish  r redo  n note" if view.exam.reviewing else "s skip  q stop")
    return "? keys  q quit  m heart/lung"


class Dashboard:
    def __init__(self, rate: int) -> None:
        self._rate, self._end_s = rate, -1.0
        self._scopes: dict[str, Scope] = {}

    def add(self, updates: Sequence[Update]) -> None:
        fresh: dict[str, list[Update]] = {}
        for update in updates:
            start_s = update.time_s - len(update.samples) / self._rate
            each = {one.mode: one for one in (update, *update.beside)}
            if each.keys() != self._scopes.keys() or abs(start_s - self._end_s) > 0.5 / self._rate:
                self._scopes, fresh = {mode: Scope(mode, self._rate, start_s) for mode in each}, {}
            for mode, one in each.items():
                fresh.setdefault(mode, []).append(one)
            self._end_s = update.time_s
        for mode, some in fresh.items():
            self._scopes[mode].add(some)

    def rows(
        self,
        painter: Painter,
        view: View,
        size: tuple[int, int],
        has_keys: bool = True,
        prompt: tuple[str, str] | None = None,
    ) -> list[str]:
        width, height = size
        if not (view.organs and (scope := self._scopes.get(view.organs[0].mode))):
            return [painter.line(" Starting…" * (row == 0), width) for row in range(height)]
        organ, clock = view.organs[0], f" {int(view.time_s) // 60}:{int(view.time_s) % 60:02} "
        heading = f" stetho · {organ.mode} · {printable(view.title)}"
        rows = [
            painter.line(heading, width - len(clock), "bold reverse") + painter.styled(clock, "bold reverse")
        ]
        rows += (
            exam_panels(painter, view.exam, organ, width, prompt)
            if view.exam
            else panels.top(painter, view, width)
        )
        for notice in view.notices:
            rows += [
                painter.line(f" ! {part}", width, "bold reverse red")
                for part in textwrap.wrap(printable(notice), width - 4)
            ]
        if view.exam and view.exam.reviewing:
            lines = (
                line for text in view.exam.headlines for line in textwrap.wrap(printable(text), width - 2)
            )
            rows += [painter.line(f" {line}", width, "bold") for line in lines]
        else:
            rows.append(
                painter.line("".join(f" → {advice}" for advice in organ.advice), width, "bold yellow")
            )
            if (room := height - len(rows) - 1) >= _FEWEST_SCOPE_ROWS:
                rows += scope.rows(painter, width, room, organ.intervals_s)
        hints_width = width - len(wording.NOT_A_MEDICAL_DEVICE) - 2
        hints = _key_hints(view) if has_keys else "Ctrl-C stops"
        footer = f" {hints:<{hints_width}.{hints_width - 1}}{wording.NOT_A_MEDICAL_DEVICE}"
        return [*(rows + [" " * width] * height)[: height - 1], painter.line(footer, width, "dim")]
