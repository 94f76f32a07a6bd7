"""A live session: a source, the pipeline and its sinks, from start to a clean end."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from stetho.cli.group import say
from stetho.models.model import Model
from stetho.pipeline import Pipeline
from stetho.sinks import Sink
from stetho.sinks.lines import Lines, Message, json_line, plain_line
from stetho.sources.base import Source
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.screen import Key, Keys, Screen, View, has_screen

S = TypeVar("S", bound=Sink)
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_LAST_WORDS_WAIT_S, _PATIENCE_S = 2.0, 5.0


class Session:
    """Sinks are closed in the order in which they were added, and before the source, whose driver may hang."""

    def __init__(self, source: Source, model: Model, as_json: bool) -> None:
        self.pipeline = Pipeline(source, model.card.mode, model)
        self.on_screen = not as_json and has_screen()
        self.keys = Keys(q=Key("quit", self.pipeline.stop))
        self.sinks: list[Sink] = []
        self._interrupted_at = 0.0
        self.lines = Lines(sys.stdout, json_line if as_json else plain_line, source.rate, self.pipeline.stop)

    def add(self, sink: S) -> S:
        self.sinks.append(sink)
        return sink

    def play(self, output: str | None) -> None:
        if output is not None:
            from stetho.sinks.headphones import Headphones

            headphones = self.add(Headphones(self.pipeline.source, output))
            for name in ("bell", "diaphragm", "wide"):
                self.keys[name[0]] = Key(f"{name} filter", lambda name=name: headphones.choose_filter(name))  # type: ignore[misc]
            self.keys["+"] = Key("louder", lambda: headphones.turn(1))
            self.keys["-"] = Key("quieter", lambda: headphones.turn(-1))

    def title(self) -> str:
        source = self.pipeline.source
        return " · ".join(filter(None, [*(sink.label for sink in self.sinks), source.label, source.name]))

    @contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        def stop(*_: object) -> None:
            self._interrupted_at = self._interrupted_at or time.monotonic()
            if time.monotonic() > self._interrupted_at + _PATIENCE_S:  # asked again, while a disk hangs
                raise KeyboardInterrupt
            self.pipeline.stop()

        before = {number: signal.signal(number, stop) for number in _STOP_SIGNALS}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def run(self, view: View, duration_s: float | None = None) -> None:
        with self._stopping_on_signals(), ExitStack() as closing:
            closing.callback(self.pipeline.source.close)
            if self.on_screen:
                closing.callback(Screen(view, self.keys, self.pipeline.stop).close)
            for sink in reversed(self.sinks):
                closing.callback(sink.close)
            self.pipeline.run(self.sinks if self.on_screen else [*self.sinks, self.lines], duration_s)

    def finish(self, messages: list[Message], notes: list[str]) -> None:
        """Results go to standard output. After Ctrl-C, a reader that has stalled is not waited for."""
        for message in messages:
            self.lines.send(message)
        self.lines.close(_LAST_WORDS_WAIT_S if self._interrupted_at else None)
        with suppress(OSError):  # the terminal may be gone
            for note in notes:
                say(note)


def monitor(
    source: Source,
    model: Model,
    as_json: bool,
    duration_s: float | None,
    play: str | None,
    prepare: Callable[[Session], object] = lambda session: None,
    file: str | None = None,
) -> None:
    """What `listen`, `replay` and `demo` share. `prepare` adds their own sinks and keys."""
    session = Session(source, model, as_json)
    pipeline, dashboard = session.pipeline, Dashboard(source.rate, session.title, "q quit  m heart/lung")
    session.keys["m"] = Key("switch between heart and lung", pipeline.switch_mode)
    session.play(play)
    prepare(session)
    if session.on_screen:
        session.add(dashboard)
    session.run(dashboard.rows, duration_s)
    summaries = [summary.to_dict() | {"source": source.name} for summary in pipeline.summaries(file)]
    session.finish(summaries, [sink.farewell for sink in session.sinks if sink.farewell])
    if any(sink.failure for sink in session.sinks):
        raise SystemExit(1)
