"""Keeps what a screen needs of the updates, for a screen that draws in its own time."""

import math
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from stetho.findings import kind_of
from stetho.live.guide import Guide
from stetho.present import wording
from stetho.present.view import ExamView, FindingView, SiteView, TakeView
from stetho.records.takes import SiteResult, Take
from stetho.records.visit import Visit
from stetho.results import Update

_MOST_WAITING_UPDATES = 3000
_METER_EVERY_S = 0.25
_STOPPED_AFTER_S = 1.0
_QUIETEST = 1e-6


def _take_view(take: Take, needed: list[str]) -> TakeView:
    verdicts = {name: "present" if name in take.heard else take.verdict(name) for name in needed}
    result = ", ".join(wording.verdict_text(*pair) for pair in verdicts.items())
    return TakeView(take.name, result, take.counts, take.set_aside)


def _site_view(result: SiteResult) -> SiteView:
    site, blank = result.site, result.missing and result.gravest_verdict != "present"
    heard = ", ".join(wording.verdict_text(name, result.verdict(name)) for name in result.needed)
    untried = {"skipped": "–", "not examined": "·"}.get(result.missing)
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
        untried or wording.SIGNS[result.gravest_verdict],
        result.missing if blank else heard,
        takes,
        None if untried else result.gravest_verdict,
        [_take_view(take, result.needed) for take in result.takes],
        list(result.notes),
    )


def _results(visit: Visit) -> tuple[list[SiteView], list[FindingView], str]:
    findings = [
        FindingView(
            one.name,
            one.verdict,
            wording.SIGNS[one.verdict],
            one.lead,
            "",
            one.where,
            kind_of(one.name).optional,
        )
        for one in visit.findings
    ]
    return list(map(_site_view, visit.results)), findings, wording.DOES_NOT_RULE_OUT * visit.any_absent


class Watcher:
    def __init__(self) -> None:
        self.wake: Callable[[], object] = lambda: None
        """Called after each update, for a screen that waits for them."""
        self.latest: Update | None = None
        self.level_db: float | None = None
        self.latency_s: float | None = None
        self.lost_samples = 0
        self.exam: ExamView | None = None
        self._waiting: deque[Update] = deque(maxlen=_MOST_WAITING_UPDATES)
        self._peak = self._metered_at = 0.0
        self._sound_at = time.monotonic()
        self._seen: object = None

    def write(self, update: Update, guide: Guide | None) -> None:
        self.latest, self.lost_samples, now = update, self.lost_samples + update.gap_samples, time.monotonic()
        self._waiting.append(update)
        self._sound_at = now if len(update.samples) else self._sound_at
        self._peak = max(self._peak, float(np.abs(update.samples).max(initial=0)))
        if now > self._metered_at + _METER_EVERY_S:
            self.level_db = 20 * math.log10(min(self._peak, 1e9)) if self._peak > _QUIETEST else None
            self._peak, self._metered_at = 0.0, now
            if update.captured_at and len(update.samples):
                self.latency_s = now - update.captured_at
        self.exam = self._exam_view(guide) if guide else None
        self.wake()

    @property
    def is_flowing(self) -> bool:
        return time.monotonic() < self._sound_at + _STOPPED_AFTER_S

    def _exam_view(self, guide: Guide) -> ExamView:
        if self._seen != (guide, guide.changes):
            self._seen, self._results = (guide, guide.changes), _results(Visit.of_exam(guide.exam))
        sites, findings, caveat = self._results
        return ExamView(
            sites,
            findings,
            caveat,
            guide.index,
            guide.reviewing,
            guide.instruction,
            guide.progress,
            guide.retake_reason,
            guide.last_result,
            guide.wants_contact,
            guide.is_taking,
            guide.typing,
        )

    def fresh_updates(self) -> list[Update]:
        """Those since the last call, for pictures of the sound."""
        return [self._waiting.popleft() for _ in range(len(self._waiting))]
