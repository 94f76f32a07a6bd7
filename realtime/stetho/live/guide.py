"""Walks through an examination hands-free: starts on contact, ends a site on enough good sound, asks for retakes."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from stetho.analysis.analyzer import Analyzer
from stetho.arrays import Floats
from stetho.pipeline import Pipeline
from stetho.present import wording
from stetho.records.exam import Exam
from stetho.records.protocol import ChestSite
from stetho.results import Summary, Update
from stetho.sinks import Sink

MOST_TRIES = 3
_PATIENCE = 2.5  # a take is given up after this many times its good seconds
_LOOK_BACK_S = 6.0
_LIFTED_EARLY = "The chestpiece was lifted too soon."
_BORDERLINE = "The sound was clear, but not enough so for a verdict."
_GAP = "Some of the sound was lost."


@dataclass
class _Take:
    placement: int
    began_s: float
    sound: list[Floats] = field(default_factory=list)
    good_s: float = 0.0


class Guide(Sink):
    """Its keys may be pressed from any thread; they take effect with the next update."""

    def __init__(self, exam: Exam, pipeline: Pipeline, tell: Callable[[dict[str, Any]], None]) -> None:
        self.exam, self._pipeline, self._tell, self._rate = exam, pipeline, tell, pipeline.source.rate
        self.outcomes = {n: exam.summary_of(r.chosen) for n, r in enumerate(exam.records) if r.chosen}
        self.skipped = {n for n, record in enumerate(exam.records) if record.skipped}
        self.index = next((n for n, record in enumerate(exam.records) if not record.done), 0)
        self.finished = self.paused = False
        self.retake_reason, self.last_result = "", ""
        self._take: _Take | None = None
        self._used_placement: int | None = None
        self._placement: int | None = None
        self._tries = 0
        self._recent: deque[Update] = deque()
        self._pressed: deque[Callable[[], None]] = deque()
        self._disk = ThreadPoolExecutor(1)
        self._pipeline.mode = self.site.mode
        self._announce()

    @property
    def site(self) -> ChestSite:
        return self.exam.protocol.sites[self.index]

    @property
    def progress(self) -> float:
        return min(take.good_s / self.site.seconds, 1) if (take := self._take) else 0.0

    @property
    def instruction(self) -> str:
        if self._take:
            return "Listening. Hold still."
        if self._used_placement is not None:
            return (
                "Lift the chestpiece, then place it again."
                if self.retake_reason
                else "Lift the chestpiece and move it here."
            )
        return "Place the chestpiece here."

    def press(self, action: Callable[..., None], *arguments: object) -> None:
        self._pressed.append(partial(action, *arguments))

    def skip(self) -> None:
        """A site that already has a result keeps it."""
        if self.index not in self.outcomes:
            self.skipped.add(self.index)
            self._store(self._mark_skipped, self.index)
        self._move_on()

    def redo(self) -> None:
        """Start again where the chestpiece is, or, between sites, at the one just done."""
        if self._take is None and not self.retake_reason and self.index not in self.outcomes:
            self._go_to(max(self.index - 1, 0))
        self.start_here()

    def back(self) -> None:
        self._go_to(max(self.index - 1, 0))

    def start_here(self) -> None:
        """For a chestpiece that was slid to the next site, not lifted."""
        self._take = self._used_placement = None
        self._recent.clear()
        self._pipeline.restart_analysis()

    def note(self, index: int, text: str) -> None:
        self._store(self._add_note, index, text)

    def _mark_skipped(self, index: int) -> None:
        self.exam.records[index].skipped = True
        self.exam.save()

    def _add_note(self, index: int, text: str) -> None:
        self.exam.records[index].notes.append(text)
        self.exam.save()

    def _store(self, job: Callable[..., None], *arguments: object) -> None:
        def check(outcome: Future[None]) -> None:
            if error := outcome.exception():
                self.failure = f"NOT SAVED: {error}. What was saved before is kept."
                self._pipeline.stop()

        self._disk.submit(job, *arguments).add_done_callback(check)

    def _go_to(self, index: int) -> None:
        self.index, self._take, self._tries, self.retake_reason = index, None, 0, ""
        self._used_placement = self._placement
        self._announce()

    def _announce(self) -> None:
        text = f"Site {self.index + 1} of {len(self.exam.records)}: {self.site.name}. {self.site.hint}"
        self._tell({"type": "site", "number": self.index + 1, "site": self.site.name, "text": text})

    def _move_on(self) -> None:
        count = len(self.exam.records)
        later = ((self.index + step) % count for step in range(1, count))
        if (
            index := next((n for n in later if n not in self.outcomes and n not in self.skipped), None)
        ) is None:
            self.finished, self._take = True, None
            self._pipeline.stop()
        else:
            self._go_to(index)

    def write(self, update: Update) -> None:
        self._placement = update.status.placement
        if self._pressed:
            self._pressed.popleft()()
        elif self._take:
            self._go_on(self._take, update)
        elif not self.finished:
            self._wait_for_contact(update)

    def _wait_for_contact(self, update: Update) -> None:
        placement, recent = update.status.placement, self._recent
        if (
            update.gap_samples
            or update.mode != self.site.mode
            or (placement and placement == self._used_placement)
        ):
            recent.clear()
        if len(update.samples):
            recent.append(update)
        while recent and recent[0].time_s < update.time_s - _LOOK_BACK_S:
            recent.popleft()
        if placement != self._used_placement:
            self._used_placement = None
        if self._used_placement is not None:
            return
        if update.mode != self.site.mode:  # only now: the other mode would take the old site for a new one
            self._pipeline.mode = self.site.mode
        elif placement and recent and not self.paused:
            sound = np.concatenate([one.samples for one in recent])[
                -round((update.status.heard_s + 0.4) * self._rate) :
            ]
            self._take = _Take(placement, update.time_s - len(sound) / self._rate, [sound])
            recent.clear()

    def _go_on(self, take: _Take, update: Update) -> None:
        status = update.status
        if update.gap_samples or status.placement != take.placement:
            return self._end_take(take, _GAP if update.gap_samples else _LIFTED_EARLY)
        take.sound.append(update.samples)
        length_s = update.time_s - take.began_s
        take.good_s = min(status.heard_s, length_s)
        decided = all(finding.verdict != "unsure" for finding in status.findings.values())
        if (decided and take.good_s >= self.site.seconds) or length_s >= _PATIENCE * self.site.seconds:
            self._end_take(take)

    def _end_take(self, take: _Take, cut_short: str = "") -> None:
        """The saved sound is analysed afresh, so that the result is exactly that of its WAV."""
        sound, analyzer = np.concatenate(take.sound), Analyzer(self.site.mode, self._rate)
        analyzer.push(sound)
        summary, self._take = analyzer.summary(), None
        if not summary.placements and cut_short:  # a mere touch
            self.retake_reason = cut_short
            return
        verdicts, self._tries = {finding.verdict for finding in summary.findings.values()}, self._tries + 1
        enough = take.good_s >= 0.7 * self.site.seconds or not cut_short
        good = enough and ("unsure" not in verdicts or "present" in verdicts)
        # After the last try a poor take counts, as unsure, but never in place of an earlier result.
        counts = good or (self._tries >= MOST_TRIES and self.index not in self.outcomes)
        self._store(
            self.exam.add_take,
            self.index,
            sound,
            self._rate,
            self._pipeline.source.sample_bytes,
            summary,
            counts,
        )
        if counts:
            self._accept(summary)
        if good or self._tries >= MOST_TRIES:
            return self._move_on()
        advice = next((one for one in summary.advice if one != wording.KEEP_LISTENING), _BORDERLINE)
        self.retake_reason, self._used_placement = cut_short or advice, self._placement
        self._tell(
            {
                "type": "retake",
                "site": self.site.name,
                "reason": self.retake_reason,
                "text": f"Again, please. {self.retake_reason}",
            }
        )

    def _accept(self, summary: Summary) -> None:
        self.outcomes[self.index] = summary
        self.skipped.discard(self.index)
        heard = ", ".join(
            wording.verdict_text(name, found.verdict) for name, found in summary.findings.items()
        )
        self.last_result = f"{self.site.name}: {heard}"
        self._tell(summary.to_dict() | {"source": self.site.name, "site": self.site.name})

    def close(self) -> None:
        """A take that was under way is kept too, if it can be judged."""
        if self._take:
            self._end_take(self._take, "The examination was stopped.")
        self._disk.shutdown()
