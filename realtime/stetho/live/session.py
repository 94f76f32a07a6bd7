"""A live session: a source, its analyzers and sinks. It takes named commands, and gives a view as plain data."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

from stetho.errors import InvalidValueError, StethoError
from stetho.findings import DEFAULT_MODE, MODES, modes_in
from stetho.hardware.profiles import Profile
from stetho.live.guide import Guide
from stetho.live.watcher import Watcher
from stetho.models.model import Model, load_model
from stetho.pipeline import Pipeline
from stetho.present.view import OrganView, View
from stetho.records.exam import Exam
from stetho.results import Update
from stetho.sinks import Sink
from stetho.sinks.recorder import Recorder
from stetho.sources.base import Source
from stetho.sources.replay import Replay

if TYPE_CHECKING:
    from stetho.sinks.headphones import Headphones

S = TypeVar("S", bound=Sink)
T = TypeVar("T")
_LONGEST_WAIT_S = 0.5
_GUIDE_COMMANDS = ("skip", "choose", "step", "redo", "start_here", "review", "draft", "note", "set_aside")


class Session:
    """Set it up, then `run` it. `command`, `between_blocks`, `view` and `stop` are safe from any thread."""

    def __init__(
        self,
        source: Source,
        mode: str = DEFAULT_MODE,
        model: Model | None = None,
        profile: Profile | None = None,
    ) -> None:
        self.source, self._model, self._profile = source, model, profile
        self.pipeline = Pipeline(source, mode, model)
        self.stop = self.pipeline.stop
        self.sinks: list[Sink] = []
        self._watcher: Watcher | None = None
        self.guide: Guide | None = None
        self.headphones: Headphones | None = None
        self._waiting: deque[tuple[str, tuple[Any, ...]]] = deque()
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._ended: Future[None] = Future()
        self._refusal: str | None = None
        self._modes, self._settled = list(dict.fromkeys([*MODES, mode])), Event()

    @property
    def commands(self) -> dict[str, Callable[..., object]]:
        """Those that can be given now. In an examination, each site has its own mode."""
        source, guide, headphones = self.source, self.guide, self.headphones
        commands: dict[str, Callable[..., object]] = {"stop": self.stop}
        if not guide:
            commands["mode"] = self._set_mode
        if isinstance(source, Replay):
            commands |= {"pause": source.toggle_pause, "seek": source.seek, "speed": source.change_speed}
        if headphones:
            commands |= {"filter": headphones.choose_filter, "volume": headphones.turn}
        return commands | {name: getattr(guide, name) for name in _GUIDE_COMMANDS if guide}

    def add(self, sink: S) -> S:
        self.sinks.append(sink)
        return sink

    def remove(self, sink: Sink) -> None:
        """Closes it, while the source stays open."""
        self.sinks = [other for other in self.sinks if other is not sink]
        if sink is self.guide:
            self.guide = None
        if sink is self.headphones:
            self.headphones = None
        sink.close()

    def watch(self) -> Watcher:
        """For a screen: from now on `view` follows the sound."""
        self._watcher = self._watcher or Watcher()
        return self._watcher

    def record(self, path: Path) -> Recorder:
        """The analysis starts afresh, so that the results stored are those of the sound stored."""
        model = ", ".join(load_model(mode, self._model).identity for mode in modes_in(self.pipeline.mode))
        about = {"profile": self._profile and self._profile.name, "model": model}
        self.sinks.insert(0, recorder := Recorder(path, self.source, about, self.pipeline.summaries))
        self.pipeline.restart_clock()
        return recorder

    def play(self, output: str) -> None:
        from stetho.sinks.headphones import Headphones

        self.headphones = self.add(Headphones(self.source, output))

    def examine(self, exam: Exam, tell: Callable[[dict[str, Any]], None], attended: bool) -> Guide:
        """The caller holds the examination's folder. Nothing heard before counts: it may be another patient's."""
        exam.devices += [self.source.name] * (self.source.name not in exam.devices)
        exam.save()
        self.pipeline.restart_analysis()
        self.guide = Guide(exam, self.pipeline, tell, attended)
        self.sinks.insert(0, self.guide)
        return self.guide

    def _set_mode(self, mode: str | None = None) -> None:
        """Without a mode, the next one."""
        following = dict(pairwise([*self._modes, self._modes[0]]))
        modes_in(mode := mode or following.get(self.pipeline.mode, self._modes[0]))
        self.pipeline.mode = mode

    def command(self, name: str, *arguments: Any) -> None:
        """It takes effect before the next block of sound."""
        self.command_named(name)
        self._waiting.append((name, arguments))
        self._settled.clear()

    def command_named(self, name: str) -> Callable[..., object]:
        if name not in (commands := self.commands):
            raise InvalidValueError(f"there is no command {name!r}; choose from {', '.join(commands)}")
        return commands[name]

    def between_blocks(self, job: Callable[[], T]) -> T:
        """Has the running loop do the job, and waits for its outcome."""
        outcome: Future[Any] = Future()
        self._jobs.append((job, outcome))
        wait([outcome, self._ended], return_when=FIRST_COMPLETED)
        if not outcome.done():
            raise StethoError("the sound has stopped")
        return outcome.result()

    def settled_view(self) -> View:
        """Once the commands so far have taken effect, so that the next acts on what the user means."""
        self._settled.wait(_LONGEST_WAIT_S)
        return self.view()

    def _obey(self) -> None:
        while self._waiting:
            (name, arguments), self._refusal = self._waiting.popleft(), None
            try:
                self.command_named(name)(*arguments)
            except StethoError as error:
                self._refusal = f"Not done: {error}."
        while self._jobs:
            job, outcome = self._jobs.popleft()
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

    def pass_on(self, update: Update) -> None:
        """One turn of `run`."""
        band = self._profile.band_warning(update.mode) if self._profile else None
        update.notices += tuple(filter(None, [band, self._refusal, *(sink.notice for sink in self.sinks)]))
        for sink in self.sinks:
            sink.write(update)
        self._obey()
        if self._watcher:
            self._watcher.write(update, self.guide)
        elif not self.headphones:
            self.pipeline.save_power()
        if not self._waiting:
            self._settled.set()

    def run(self, duration_s: float | None = None) -> None:
        """Sinks are closed in order, and before the source, whose driver may hang."""
        with ExitStack() as closing:
            closing.callback(self._ended.set_result, None)
            closing.callback(self.source.close)
            closing.callback(self._close_sinks)
            closing.callback(self._obey)
            for update in self.pipeline.updates(duration_s):
                self.pass_on(update)

    def _close_sinks(self) -> None:
        with ExitStack() as closing:
            for sink in reversed(self.sinks):
                closing.callback(sink.close)

    def view(self) -> View:
        labels = [*(sink.label for sink in self.sinks), self.source.label, self.source.name]
        title, commands, seen = " · ".join(filter(None, labels)), list(self.commands), self._watcher
        if not (seen and (update := seen.latest)):
            return View(title, commands)
        organs = [OrganView.of(one) for one in (update, *update.beside)]
        return View(
            title,
            commands,
            update.time_s,
            organs,
            list(update.notices),
            seen.level_db,
            seen.latency_s,
            seen.lost_samples,
            seen.exam,
        )
