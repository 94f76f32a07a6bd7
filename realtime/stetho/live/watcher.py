"""Keeps what a screen needs of the updates, for a screen that draws in its own time."""

import math
import time
from collections import deque

import numpy as np

from stetho.live.guide import Guide
from stetho.present import wording
from stetho.present.view import ExamView, SiteView
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit
from stetho.results import Update
from stetho.sinks import Sink

_MOST_WAITING_UPDATES = 3000
_METER_EVERY_S = 0.25
_QUIETEST = 1e-6


def _site_view(result: SiteResult) -> SiteView:
    site, blank = result.site, result.missing and result.gravest_verdict != "present"
    heard = ", ".join(wording.verdict_text(name, result.verdict(name)) for name in result.needed)
    sign = {"skipped": "–", "not examined": "·"}.get(result.missing) or wording.SIGNS[result.gravest_verdict]
    takes = [
        take.name for take in sorted(result.takes, key=lambda take: bool(take.heard)) if not take.set_aside
    ]
    return SiteView(
        site.name,
        site.mode,
        site.hint,
        site.view,
        site.x,
        site.y,
        sign,
        result.missing if blank else heard,
        takes,
    )


class Watcher(Sink):
    def __init__(self) -> None:
        self.latest: Update | None = None
        self.level_db: float | None = None
        self.latency_s: float | None = None
        self.lost_samples = 0
        self.guide: Guide | None = None
        self.exam: ExamView | None = None
        self._waiting: deque[Update] = deque(maxlen=_MOST_WAITING_UPDATES)
        self._peak = self._metered_at = 0.0
        self._seen: object = None

    def write(self, update: Update) -> None:
        self.latest, self.lost_samples, now = update, self.lost_samples + update.gap_samples, time.monotonic()
        self._waiting.append(update)
        self._peak = max(self._peak, float(np.abs(update.samples).max(initial=0)))
        if now > self._metered_at + _METER_EVERY_S:
            self.level_db = 20 * math.log10(min(self._peak, 1e9)) if self._peak > _QUIETEST else None
            self._peak, self._metered_at = 0.0, now
            if update.captured_at and len(update.samples):
                self.latency_s = now - update.captured_at
        self.exam = self._exam_view(self.guide) if self.guide else None

    def _exam_view(self, guide: Guide) -> ExamView:
        if self._seen != (guide, guide.changes):
            self._seen, visit = (guide, guide.changes), Visit.of_exam(guide.exam)
            self._sites, self._headlines = (
                list(map(_site_view, visit.results)),
                [one.headline for one in visit.findings],
            )
        now = (
            guide.index,
            guide.reviewing,
            guide.instruction,
            guide.progress,
            guide.retake_reason,
            guide.last_result,
        )
        return ExamView(self._sites, self._headlines, *now)

    def fresh_updates(self) -> list[Update]:
        """Those since the last call, for pictures of the sound."""
        return [self._waiting.popleft() for _ in range(len(self._waiting))]

    def close(self) -> None:
        self._waiting.clear()
