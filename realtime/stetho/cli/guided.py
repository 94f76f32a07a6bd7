"""Joins an examination's guide to a live session, its screen and its keys."""

from stetho.cli.session import Session
from stetho.live.guide import Guide
from stetho.records.exam import Exam
from stetho.results import Update
from stetho.terminal.chest import exam_panels
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.paint import Painter
from stetho.terminal.screen import Key

_LONGEST_NOTE = 1000


class GuidedSession:
    def __init__(self, session: Session, exam: Exam) -> None:
        self._session, self._note_site = session, 0
        self._note: str | None = None
        session.lines.shows_sound = False
        tell = (lambda message: None) if session.on_screen else session.lines.send
        self.guide = guide = Guide(exam, session.pipeline, tell)
        session.sinks.insert(0, guide)
        session.keys |= {
            "s": Key("skip this site", lambda: guide.press(guide.skip)),
            "r": Key("redo this site, or the one just done", lambda: guide.press(guide.redo)),
            "←": Key("go back one site", lambda: guide.press(guide.back)),
            "n": Key("add a note to this site", self._begin_note),
            "enter": Key("start here, without lifting the chestpiece", lambda: guide.press(guide.start_here)),
            "q": Key("stop; you can resume later", session.pipeline.stop),
        }
        self._dashboard = Dashboard(
            session.pipeline.source.rate, session.title, "s skip  q stop", self._panels
        )
        if session.on_screen:
            session.add(self._dashboard)

    def _panels(self, painter: Painter, update: Update, width: int) -> list[str]:
        return exam_panels(painter, self.guide, update, width, self._note)

    def _begin_note(self) -> None:
        self._note, self._note_site, self._session.keys.typist = "", self.guide.index, self._type
        self.guide.paused = True

    def _type(self, key: str) -> None:
        note = self._note or ""
        if key in ("enter", "escape"):
            if key == "enter" and note.strip():
                self.guide.note(self._note_site, note.strip())
            self._note, self._session.keys.typist, self.guide.paused = None, None, False
        elif key == "backspace":
            self._note = note[:-1]
        elif key not in "←→":
            self._note = (note + (" " if key == "space" else key))[:_LONGEST_NOTE]

    def run(self) -> None:
        self._session.run(self._dashboard.rows)
        if self._note and self._note.strip():  # the examination ended while it was being typed
            self.guide.exam.records[self._note_site].notes.append(self._note.strip())
            self.guide.exam.save()
