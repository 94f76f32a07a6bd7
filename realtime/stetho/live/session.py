"""A live session: a source, its analyzers and sinks. It takes named commands, and gives a view as plain data."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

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

S = TypeVar("S", bound=Sink)
_LONGEST_WAIT_S = 0.5
_GUIDE_COMMANDS = ("skip", "choose", "step", "redo", "start_here", "review", "draft", "note", "set_aside")


class Session:
    """Set it up, then `run` it. `command`, `view` and `stop` are safe from any thread."""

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
        self._guide: Guide | None = None
        self._waiting: deque[tuple[str, tuple[Any, ...]]] = deque()
        self._refusal: str | None = None
        self._modes, self._settled = list(dict.fromkeys([*MODES, mode])), Event()
        self._commands: dict[str, Callable[..., object]] = {"stop": self.stop, "mode": self._set_mode}
        if isinstance(source, Replay):
            self._commands |= {
                "pause": source.toggle_pause,
                "seek": source.seek,
                "speed": source.change_speed,
            }

    def add(self, sink: S) -> S:
        self.sinks.append(sink)
        return sink

    def watch(self) -> Watcher:
        """For a screen: from now on `view` follows the sound."""
        self._watcher = self._watcher or Watcher()
        self._watcher.guide = self._guide
        return self._watcher

    def record(self, path: Path) -> None:
        model = ", ".join(load_model(mode, self._model).identity for mode in modes_in(self.pipeline.mode))
        about = {"profile": self._profile and self._profile.name, "model": model}
        self.sinks.insert(0, Recorder(path, self.source, about, self.pipeline.summaries))

    def play(self, output: str) -> None:
        from stetho.sinks.headphones import Headphones

        headphones = self.add(Headphones(self.source, output))
        self._commands |= {"filter": headphones.choose_filter, "volume": headphones.turn}

    def examine(self, exam: Exam, tell: Callable[[dict[str, Any]], None], attended: bool) -> None:
        """The caller holds the examination's folder."""
        exam.devices += [self.source.name] * (self.source.name not in exam.devices)
        exam.save()
        self._guide = guide = Guide(exam, self.pipeline, tell, attended)
        self.sinks.insert(0, guide)
        self._commands |= {name: getattr(guide, name) for name in _GUIDE_COMMANDS}
        del self._commands["mode"]  # each site has its own

    def _set_mode(self, mode: str | None = None) -> None:
        """Without a mode, the next one."""
        following = dict(pairwise([*self._modes, self._modes[0]]))
        modes_in(mode := mode or following.get(self.pipeline.mode, self._modes[0]))
        self.pipeline.mode = mode

    def command(self, name: str, *arguments: Any) -> None:
        """It takes effect before the next block of sound."""
        if name not in self._commands:
            raise InvalidValueError(f"there is no command {name!r}; choose from {', '.join(self._commands)}")
        self._waiting.append((name, arguments))
        self._settled.clear()

    def settled_view(self) -> View:
        """Once the commands so far have taken effect, so that the next acts on what the user means."""
        self._settled.wait(_LONGEST_WAIT_S)
        return self.view()

    def _obey(self) -> None:
        while self._waiting:
            (name, arguments), self._refusal = self._waiting.popleft(), None
            try:
                self._commands[name](*arguments)
            except StethoError as error:
                self._refusal = f"Not done: {error}."

    def pass_on(self, update: Update) -> None:
        """One turn of `run`."""
        band = self._profile.band_warning(update.mode) if self._profile else None
        update.notices += tuple(filter(None, [band, self._refusal, *(sink.notice for sink in self.sinks)]))
        for sink in self.sinks:
            sink.write(update)
        self._obey()
        if self._watcher:
            self._watcher.write(update)
        if not self._waiting:
            self._settled.set()

    def run(self, duration_s: float | None = None) -> None:
        """Sinks are closed in order, and before the source, whose driver may hang."""
        with ExitStack() as closing:
            closing.callback(self.source.close)
            for sink in reversed(self.sinks):
                closing.callback(sink.close)
            closing.callback(self._obey)
            for update in self.pipeline.updates(duration_s):
                self.pass_on(update)

    def view(self) -> View:
        labels = [*(sink.label for sink in self.sinks), self.source.label, self.source.name]
        title, commands, seen = " · ".join(filter(None, labels)), list(self._commands), self._watcher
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
