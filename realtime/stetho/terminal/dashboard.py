"""The live view: a sink that only queues, and a drawing that takes from the queue."""

import math
import textwrap
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from stetho.errors import printable
from stetho.present import wording
from stetho.results import Update
from stetho.sinks import Sink
from stetho.terminal import panels
from stetho.terminal.paint import Painter
from stetho.terminal.scope import Scope

Top = Callable[[Painter, Update, int], list[str]]
_MOST_WAITING_UPDATES = 3000
_METER_EVERY_S = 0.25


class Dashboard(Sink):
    """`title` says what is being heard; it is asked again for each frame. `top` replaces the three panels."""

    def __init__(
        self, rate: int, title: Callable[[], str], key_hints: str = "", top: Top | None = None
    ) -> None:
        self._rate, self._title, self._key_hints, self._top = rate, title, key_hints, top or self._panels
        self._waiting: deque[Update] = deque(maxlen=_MOST_WAITING_UPDATES)
        self._latest: Update | None = None
        self._scope: Scope | None = None
        self._lost_samples = 0
        self._latency_s: float | None = None
        self._meter: tuple[float, float | None] = (-math.inf, None)
        self._peak, self._meter_at_s = 0.0, 0.0

    def write(self, update: Update) -> None:
        self._lost_samples += update.gap_samples
        if update.captured_at and len(update.samples):
            self._latency_s = time.monotonic() - update.captured_at
        self._waiting.append(update)

    def close(self) -> None:
        self._waiting.clear()

    def _catch_up(self) -> None:
        fresh: list[Update] = []
        while self._waiting:
            update = self._waiting.popleft()
            start_s = update.time_s - len(update.samples) / self._rate
            latest = self._latest
            if not latest or latest.mode != update.mode or abs(start_s - latest.time_s) > 0.5 / self._rate:
                self._scope, fresh = Scope(update.mode, self._rate, start_s), []
            fresh.append(update)
            self._latest = update
        if fresh and self._scope:
            self._scope.add(fresh)
            self._peak = max(
                self._peak, float(np.abs(np.concatenate([u.samples for u in fresh])).max(initial=0))
            )
        if (now_s := time.monotonic()) - self._meter_at_s > _METER_EVERY_S:
            self._meter = (20 * math.log10(min(max(1e-9, self._peak), 1e9)), self._latency_s)
            self._peak, self._meter_at_s = 0.0, now_s

    def rows(self, painter: Painter, width: int, height: int) -> list[str]:
        self._catch_up()
        update, scope = self._latest, self._scope
        if not (update and scope):
            return [painter.line(" Starting…" * (row == 0), width) for row in range(height)]
        clock = f" {int(update.time_s) // 60}:{int(update.time_s) % 60:02} "
        heading = f" stetho · {update.mode} · {printable(self._title())}"
        rows = [
            painter.line(heading, width - len(clock), "bold reverse") + painter.styled(clock, "bold reverse")
        ]
        rows += self._top(painter, update, width)
        for notice in update.notices:
            rows += [
                painter.line(f" ! {part}", width, "bold reverse red")
                for part in textwrap.wrap(notice, width - 4)
            ]
        rows.append(painter.line("".join(f" → {advice}" for advice in update.advice), width, "bold yellow"))
        hints_width = width - len(wording.NOT_A_MEDICAL_DEVICE) - 2
        footer = (
            f" {'? keys  ' + self._key_hints:<{hints_width}.{hints_width - 1}}{wording.NOT_A_MEDICAL_DEVICE}"
        )
        room = height - len(rows) - 1
        rows += scope.rows(painter, width, room) if room >= 5 else [" " * width] * room
        return [*rows[: height - 1], painter.line(footer, width, "dim")]

    def _panels(self, painter: Painter, update: Update, width: int) -> list[str]:
        columns = (
            panels.rate_panel(painter, update.mode, update.status),
            panels.verdict_panel(painter, update.status, width - panels.RATE_WIDTH - panels.SIGNAL_WIDTH),
            panels.signal_panel(painter, update.status, *self._meter, self._lost_samples),
        )
        return ["".join(parts) for parts in zip(*columns, strict=True)]
