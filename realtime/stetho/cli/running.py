"""What the live commands share: the choice of input, signals, and a screen or lines of text."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import click

from stetho.cli.group import STOP_SIGNALS, say
from stetho.errors import ChoiceError
from stetho.hardware import portaudio
from stetho.hardware.portaudio import Device
from stetho.live.session import Session
from stetho.sinks.lines import Lines, Message, json_line, plain_line
from stetho.terminal.screen import Screen, has_screen
from stetho.terminal.window import own_window

_LAST_WORDS_WAIT_S, _PATIENCE_S = 2.0, 5.0


def ask_for_input(devices: list[Device], missing: str) -> Device:
    """Even if there is only one: it may be the room's microphone."""
    if missing:
        say(f"The input that you chose before, {missing}, is not here.")
    if not devices:
        raise ChoiceError("no audio input was found; plug the stethoscope in, or try `stetho demo`")
    for device in devices:
        say(f"{device.number:4}  {device.name}")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise ChoiceError("say which of these inputs is the stethoscope, with --device NAME")
    while True:
        try:
            return portaudio.find_device(
                click.prompt("Which input is the stethoscope? Type its number", err=True), devices
            )
        except ChoiceError as error:
            say(error)


class Run:
    def __init__(self, session: Session, as_json: bool, play: str | None) -> None:
        self._session, self._interrupted_at = session, 0.0
        self.on_screen = not as_json and has_screen()
        self._window = own_window() if self.on_screen else None
        self.has_keys = bool(self._window and self._window.has_keys)
        self.lines = Lines(
            sys.stdout, json_line if as_json else plain_line, session.source.rate, self._on_output_lost
        )
        self.is_storing = False
        self.failures: list[str] = []
        if play is not None:
            session.play(play)

    def _on_output_lost(self) -> None:
        """A closed pipe means that the reader has had enough. Any other failure must not cost a recording."""
        if not (self.lines.failure and self.is_storing):
            self._session.stop()

    @contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        def stop(*_: object) -> None:
            self._interrupted_at = self._interrupted_at or time.monotonic()
            if time.monotonic() > self._interrupted_at + _PATIENCE_S:  # asked again, while a disk hangs
                raise KeyboardInterrupt
            self._session.stop()

        before = {number: signal.signal(number, stop) for number in STOP_SIGNALS}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def go(self, duration_s: float | None = None) -> None:
        with self._stopping_on_signals(), ExitStack() as closing:
            if self._window:
                closing.callback(Screen(self._session, self._window).close)
            else:
                self._session.add(self.lines)
            self._session.run(duration_s)

    def finish(self, messages: list[Message]) -> None:
        """Results go to standard output. After Ctrl-C, a reader that has stalled is not waited for."""
        for message in messages:
            self.lines.send(message)
        self.lines.finish(_LAST_WORDS_WAIT_S if self._interrupted_at else None)
        sinks = dict.fromkeys([*self._session.sinks, self.lines])
        with suppress(OSError):  # the terminal may be gone
            for farewell in filter(None, [*(sink.farewell for sink in sinks), *self.failures]):
                say(farewell)
        if self.failures or any(sink.failure for sink in sinks):
            raise SystemExit(1)

    def monitor(self, duration_s: float | None, file: str | None = None) -> None:
        self.go(duration_s)
        source, summaries = self._session.source, self._session.pipeline.summaries(file)
        self.finish([summary.to_dict() | {"source": source.name} for summary in summaries])
