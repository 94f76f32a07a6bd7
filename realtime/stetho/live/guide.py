"""Walks through an examination hands-free: starts on contact, ends a site on enough good sound, asks for retakes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from stetho.errors import StethoError
from stetho.live.take_store import TakeStore
from stetho.live.taking import LookBack, Taking
from stetho.pipeline import Pipeline
from stetho.present import wording
from stetho.records.exam import Exam
from stetho.records.protocol import ChestSite
from stetho.records.takes import Take
from stetho.results import Update
from stetho.sinks import Sink

MOST_TRIES = 3
LONGEST_NOTE = 1000
_STOPPED = "The take was stopped."


class Guide(Sink):
    """Call it only from the pipeline's thread. If `attended`, the last site leads to a review and not to the end."""

    def __init__(
        self, exam: Exam, pipeline: Pipeline, tell: Callable[[dict[str, Any]], None], attended: bool = False
    ) -> None:
        self.exam, self._pipeline, self._tell, self._attended = exam, pipeline, tell, attended
        self._store, self._look_back = (
            TakeStore(exam, pipeline.source, self._fail),
            LookBack(pipeline.source.rate),
        )
        self.wait_for_disk = self._store.wait
        self._to_do = {n for n in range(len(exam.records)) if not exam.result(n).judged}
        self.index, self.reviewing = min(self._to_do, default=0), False
        self.retake_reason = self.last_result = ""
        self.changes = 0
        """Counts what was stored, so that a view of it need not be made anew for every frame."""
        self._taking: Taking | None = None
        self._just_done: int | None = None
        self.typing: tuple[int, str] | None = None
        self._made: list[str] = []
        self._touching = self._needs_lift = self._chosen_by_hand = False
        self._tries = 0
        pipeline.mode = self.site.mode
        self._move_on(self.index)

    @property
    def site(self) -> ChestSite:
        return self.exam.protocol.sites[self.index]

    @property
    def progress(self) -> float:
        return min(taking.good_s / taking.site.seconds, 1) if (taking := self._taking) else 0.0

    @property
    def is_taking(self) -> bool:
        return self._taking is not None

    @property
    def wants_contact(self) -> bool:
        return not (self._needs_lift or self.reviewing)

    @property
    def instruction(self) -> str:
        if self.reviewing:
            return "Review the results, then finish."
        if self._taking:
            return "Listening. Hold still."
        if self._needs_lift:
            return f"Lift the chestpiece{', then place it again' if self.retake_reason else ' and move it here'}."
        return "Finish what you are typing to go on." if self.typing else "Place the chestpiece here."

    def skip(self) -> None:
        """A site that already has a result keeps it."""
        if not self.reviewing:
            self._break_off()
            self.exam.records[self.index].skipped = not self.exam.records[self.index].chosen
            self._save()
            self._to_do.discard(self.index)
            self._move_on(self.index)

    def choose(self, index: int) -> None:
        """Go to any site. The chestpiece must be lifted first, so that the last site's sound is not filed there."""
        self._check_site(index)
        self._break_off()
        self._go_to(index)

    def _check_site(self, index: int) -> None:
        if index not in range(len(self.exam.records)):
            raise StethoError(f"there is no site {index + 1}")

    def step(self, by: int) -> None:
        """To the next or the last site. In the review it only moves the selection."""
        index = min(max(self.index + by, 0), len(self.exam.records) - 1)
        if self.reviewing:
            self.index = index
        else:
            self.choose(index)

    def redo(self) -> None:
        """The site under way or just done, where the chestpiece is. In the review, the one selected."""
        on_the_spot = self._taking or self._just_done == self.index or not self.reviewing
        if (
            self._just_done is not None
            and not (self._taking or self.reviewing)
            and (self._needs_lift or not self._chosen_by_hand)
        ):
            self._go_to(self._just_done)
        elif self.reviewing:
            self._go_to(self.index)
        if on_the_spot:
            self.start_here()

    def start_here(self) -> None:
        """For a chestpiece that was slid to the site, not lifted."""
        if not self.reviewing:
            self._break_off()
            self._needs_lift, self._pipeline.mode = False, self.site.mode
            self._look_back.clear()
            self._pipeline.restart_analysis()

    def review(self) -> None:
        self._break_off()
        self.reviewing = True
        if not self._attended:
            self._pipeline.stop()

    def draft(self, index: int, text: str | None) -> None:
        """A note that is being typed. No take starts meanwhile, and it is kept however the program ends."""
        self._check_site(index)
        before, self.typing = self.typing, None if text is None else (index, text[:LONGEST_NOTE])
        if text or (before and before[1]):
            self._store.save_index(self.typing)

    def note(self, index: int, text: str) -> None:
        self._check_site(index)
        self.typing = None
        if text.strip():
            self.exam.records[index].notes.append(text.strip()[:LONGEST_NOTE])
        self._save()

    def set_aside(self, index: int, take: str, reason: str) -> None:
        self._check_site(index)
        self.typing = None
        self.exam.set_aside(index, take, reason[:LONGEST_NOTE])
        self._save()

    def _fail(self, failure: str) -> None:
        self.failure = self.farewell = self.notice = failure
        self._pipeline.stop()

    def _save(self) -> None:
        self.changes += 1
        self._store.save_index(self.typing)

    def _go_to(self, index: int, by_hand: bool = True) -> None:
        self.index, self.reviewing, self._tries, self.retake_reason = index, False, 0, ""
        self._chosen_by_hand, self._needs_lift = by_hand, self._needs_lift or self._touching
        text = f"Site {index + 1} of {len(self.exam.records)}: {self.site.name}. {self.site.hint}"
        self._tell({"type": "site", "number": index + 1, "site": self.site.name, "text": text})

    def _move_on(self, first: int) -> None:
        if self._to_do:
            self._go_to(min(self._to_do, key=lambda n: (n < first, n)), by_hand=False)
        else:
            self.review()

    def write(self, update: Update) -> None:
        taking, status = self._taking, update.status
        self._touching = not status.lifted and (self._touching or bool(status.placement))
        self._needs_lift &= self._touching
        if taking and (reason := taking.break_in(update)) is not None:
            self._end_take(taking, reason or _STOPPED)
        elif taking:
            is_over = taking.add(update)
            if taking.worth_keeping:
                self._store.write(taking.path, taking.unstored())
            if is_over:
                self._end_take(taking)
        elif not self.wants_contact:
            self._look_back.clear()
        elif update.mode != self.site.mode:  # only now: the other mode would take the old site for a new one
            self._pipeline.mode = self.site.mode
        else:
            self._look_back.add(update)
            if status.placement and len(update.samples) and not self.typing:
                sound, path = self._look_back.take(status.heard_s), self.exam.next_take(self.index)
                self._taking = Taking(self.site, path, self._pipeline.source.rate, sound, update)

    def _break_off(self) -> None:
        """A take under way is kept, for the site at which it began."""
        if taking := self._taking:
            self._keep(taking, _STOPPED)

    def _keep(self, taking: Taking, cut_short: str) -> str:
        """Returns why the site must be taken again, if it must."""
        record, summary, self._taking = self.exam.records[self.index], taking.summary(), None
        trouble, name = taking.trouble(summary, cut_short), taking.path.name
        if cut_short and not taking.worth_keeping:
            return trouble
        self._tries, self._just_done, self._chosen_by_hand = self._tries + 1, self.index, False
        self._store.write(taking.path, taking.unstored())
        self._store.finish(taking.path, summary)
        self.exam.takes[name] = Take(name, summary)
        self._made.append(name)
        record.takes.append(name)
        # After the last try a poor take counts, as unsure, but never in place of an earlier result.
        if not trouble or (self._tries >= MOST_TRIES and not cut_short and not record.chosen):
            record.chosen, record.skipped = name, False
            self._to_do.discard(self.index)
        if record.chosen == name or self.exam.takes[name].heard:
            result = self.exam.result(self.index)
            heard = ", ".join(wording.verdict_text(one, result.verdict(one)) for one in result.needed)
            self.last_result = f"{self.site.name}: {heard}"
            self._tell(summary.to_dict() | {"source": self.site.name, "site": self.site.name})
        self._save()
        return trouble

    def _end_take(self, taking: Taking, cut_short: str = "") -> None:
        trouble = self._keep(taking, cut_short)
        if not trouble or self._tries >= MOST_TRIES:
            self._to_do.discard(self.index)
            self._needs_lift = self._touching
            return self._move_on(self.index)
        self.retake_reason, self._needs_lift = trouble, self._touching and not cut_short
        self._tell(
            {"type": "retake", "site": self.site.name, "reason": trouble, "text": f"Again, please. {trouble}"}
        )

    def close(self) -> None:
        self._break_off()
        if self.typing:
            self.note(*self.typing)
        self._store.close()
        for name in set(self._made) - self._store.saved:
            self.exam.takes[name] = replace(self.exam.takes[name], fault=f"{name} could not be saved.")
