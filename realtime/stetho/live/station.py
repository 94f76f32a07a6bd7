"""One input that stays open all morning, while headphones, recordings and examinations come and go."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Thread
from typing import IO, BinaryIO, cast

from stetho.errors import StethoError
from stetho.files.storage import timestamp, unused_sibling
from stetho.hardware.profiles import Profile
from stetho.live.practice import PracticePatient
from stetho.live.session import Session
from stetho.present.view import OrganView, View
from stetho.records.exam import Exam, held
from stetho.sinks.recorder import Recorder
from stetho.sources.base import Source
from stetho.sources.file import FileSource
from stetho.sources.replay import Replay


@dataclass
class Opened:
    """An input. Its `kind` is stethoscope, simulated or file."""

    kind: str
    name: str
    source: Source
    profile: Profile | None = None
    practice: PracticePatient | None = None

    @classmethod
    def simulated(cls, patient: str, name: str) -> "Opened":
        practice = PracticePatient(patient)
        return cls("simulated", name, Replay(lambda: practice), practice=practice)

    @classmethod
    def file(cls, name: str, file: IO[bytes]) -> "Opened":
        try:
            return cls("file", name, Replay(lambda: FileSource(cast(BinaryIO, file))))
        except StethoError as error:  # the open file does not know the user's name for it
            raise StethoError(f"{name}: {str(error).partition(': ')[2]}") from None


@dataclass
class Station:
    """Runs a Session on a thread of its own. Give it one order at a time; `view` may be asked for at any time."""

    opened: Opened
    first_mode: str
    on_end: Callable[["Station"], None]
    """Called on that thread, once all is closed and stored."""
    recorder: Recorder | None = None
    fault: Exception | None = None
    _held: ExitStack = field(default_factory=ExitStack)
    _last_view: View | None = None

    def __post_init__(self) -> None:
        self.session = Session(self.opened.source, self.first_mode, profile=self.opened.profile)
        self.watcher, self._listening_mode = self.session.watch(), self.first_mode
        self.has_ended = False
        if self.opened.practice:
            self.opened.practice.current_guide = lambda: self.session.guide
        self._thread = Thread(target=self._run, name="session", daemon=True)
        self.start = self._thread.start

    def _run(self) -> None:
        try:
            with self._held:
                self.session.run()
            if self.opened.kind == "file":
                summaries = self.session.pipeline.summaries()
                summaries.sort(key=lambda one: -sum(placement.heard_s for placement in one.placements))
                remarks = list(dict.fromkeys(remark for one in summaries for remark in one.remarks))
                organs = list(map(OrganView.of_summary, summaries))
                self._last_view = replace(self.session.view(), organs=organs, notices=remarks, commands=[])
        except Exception as error:
            self.fault = error
        self.has_ended = True
        self.on_end(self)

    def close(self) -> None:
        """A take, a recording or a note that is under way is kept."""
        self.session.stop()
        self._thread.join()

    def view(self) -> View:
        return self._last_view or self.session.view()

    def command(self, name: str, *arguments: object) -> None:
        """Returns once it is done and, in an examination, stored."""
        guide = self.session.guide
        self.session.between_blocks(lambda: self.session.command_named(name)(*arguments))
        if guide:
            guide.wait_for_disk()
            if guide.failure:
                raise StethoError(guide.failure)

    def play(self, output: str | None) -> None:
        """None is for no headphones."""
        if headphones := self.session.headphones:
            self.session.between_blocks(lambda: self.session.remove(headphones))
        if output is not None:
            self.session.between_blocks(lambda: self.session.play(output))

    def _check_free(self) -> None:
        if self.recorder and self.recorder.failure:
            self.end_recording()
        if self.session.guide or self.recorder:
            busy = "an examination" if self.session.guide else "a recording"
            raise StethoError(f"{busy} is under way; finish it first")
        if self.opened.kind == "file":
            raise StethoError(
                "a file is playing; choose a stethoscope, or give the file to a patient in Patients"
            )

    def record(self, folder: Path) -> None:
        self._check_free()
        name = f"{'simulated_' * (self.opened.kind == 'simulated')}{timestamp()}.wav"
        path = unused_sibling(folder / name, ".json")
        self.recorder = self.session.between_blocks(lambda: self.session.record(path))

    def end_recording(self) -> Recorder:
        if not (recorder := self.recorder):
            raise StethoError("nothing is being recorded")
        self.session.between_blocks(lambda: self.session.remove(recorder))
        self.recorder = None
        return recorder

    def examine(self, folder: Path, read: Callable[[], Exam]) -> None:
        """`read` is called once nobody else can change the folder."""
        self._check_free()
        with ExitStack() as holding:
            holding.enter_context(held(folder))
            exam = read()
            if exam.simulated != (self.opened.kind == "simulated"):
                needed = "the simulated patient" if exam.simulated else "a stethoscope"
                raise StethoError(
                    f"this examination needs {needed}: real and simulated sound are never mixed"
                )
            for number in range(len(exam.records)):
                exam.result(number)  # read now, so that the sound does not wait for it

            def begin() -> None:
                self._listening_mode = self.session.pipeline.mode
                self.session.examine(exam, lambda message: None, attended=True)
                self._held.push(holding.pop_all())

            self.session.between_blocks(begin)

    def end_examination(self) -> None:
        guide = self.session.guide
        assert guide

        def end() -> None:
            with self._held.pop_all():
                self.session.remove(guide)
            self.session.pipeline.mode = self._listening_mode
            self.session.pipeline.restart_analysis()

        self.session.between_blocks(end)
        if guide.failure:
            raise StethoError(guide.failure)
