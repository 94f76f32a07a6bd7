"""Draws a view on the whole terminal and reads keys, on a thread that the sound never waits for."""

import os
import sys
import time
from contextlib import suppress
from threading import Event, Thread

from stetho.live.session import Session
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.keys import Keyboard, keys_for
from stetho.terminal.window import Window

FRAMES_PER_S = 20
SMALLEST = (60, 20)
_CLOSE_WAIT_S = 2.0


class Screen:
    def __init__(self, session: Session, window: Window) -> None:
        self._session, self._watcher, self._window = session, session.watch(), window
        self._dashboard, self._keyboard = Dashboard(session.source.rate), Keyboard(session.command)
        self._closing = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            with suppress(OSError), self._window.taken_over():
                self._draw_until_closed()
        except Exception:
            if os.isatty(1):  # otherwise the terminal was closed, which is no fault of ours
                raise
        finally:
            self._session.stop()

    def _draw_until_closed(self) -> None:
        shown: list[str] = []
        size = None
        while not self._closing.is_set():
            due = time.monotonic() + 1 / FRAMES_PER_S
            if size != (size := self._window.size()):
                shown = []
            rows = self._rows(*size)
            self._window.draw({n: row for n, row in enumerate(rows) if shown[n : n + 1] != [row]})
            shown = rows
            while (name := self._window.key(max(0, due - time.monotonic()))) is not None:
                self._keyboard.press(name, self._session.settled_view())

    def _rows(self, width: int, height: int) -> list[str]:
        view, keyboard, painter = self._session.view(), self._keyboard, self._window.painter
        self._dashboard.add(self._watcher.fresh_updates())
        if width < SMALLEST[0] or height < SMALLEST[1]:
            text = ["Make this window larger:", f"at least {SMALLEST[0]} by {SMALLEST[1]}.", "Ctrl-C quits."]
        elif keyboard.showing_help:
            meanings = {name: key.meaning for name, key in keys_for(view).items()} | {"?": "close this list"}
            text = ["Keys", *(f"{name:>6}  {meaning}" for name, meaning in meanings.items())]
        else:
            return self._dashboard.rows(
                painter, view, (width, height), self._window.has_keys, keyboard.prompt
            )
        return [painter.line(f" {line}", width) for line in (text + [""] * height)[:height]]

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_WAIT_S)


def has_screen() -> bool:
    try:
        os.get_terminal_size(sys.stdout.fileno())  # not isatty, which is also true of Windows's NUL
    except (OSError, ValueError):
        return False
    return os.environ.get("TERM") != "dumb"
