"""Draws a view on the whole terminal and reads keys, on a thread that the sound never waits for."""

import os
import sys
import time
from contextlib import suppress
from threading import Event, Thread

from blessed import Terminal

from stetho.live.session import Session
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.keys import Keyboard, keys_for
from stetho.terminal.paint import Painter

FRAMES_PER_S = 20
SMALLEST = (60, 20)
_CLOSE_WAIT_S = 1.0


_KEY_NAMES = {
    "KEY_LEFT": "←",
    "KEY_RIGHT": "→",
    "KEY_ENTER": "enter",
    "KEY_BACKSPACE": "backspace",
    "KEY_DELETE": "backspace",
    "KEY_ESCAPE": "escape",
    " ": "space",
}


class Screen:
    def __init__(self, session: Session, has_keys: bool) -> None:
        self._session, self._watcher, self._has_keys = session, session.watch(), has_keys
        self._painter, self._terminal = Painter(), Terminal()
        self._dashboard, self._keyboard = Dashboard(session.source.rate), Keyboard(session.command)
        self._closing = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        terminal = self._terminal
        try:
            # A stream of its own: a thread stuck inside sys.stdout would hold its lock at exit.
            with (
                suppress(OSError),
                open(1, "w", -1, sys.stdout.encoding, "replace", closefd=False) as self._output,
                terminal.cbreak(),
            ):
                self._send(terminal.enter_fullscreen + terminal.hide_cursor)
                try:
                    self._draw_until_closed()
                finally:
                    self._send(terminal.normal + terminal.normal_cursor + terminal.exit_fullscreen)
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
            if size != (size := (self._terminal.width, self._terminal.height)):
                shown = []
            rows = self._rows(*size)
            changed = (f"\x1b[{n + 1};1H{row}" for n, row in enumerate(rows) if shown[n : n + 1] != [row])
            self._send("".join(changed))
            shown = rows
            while key := self._terminal.inkey(max(0, due - time.monotonic()), esc_delay=0.02):
                name = (
                    _KEY_NAMES.get(key.name or "")
                    or _KEY_NAMES.get(key)
                    or ("" if key.is_sequence else str(key))
                )
                self._keyboard.press(name, self._session.settled_view())

    def _rows(self, width: int, height: int) -> list[str]:
        view, keyboard = self._session.view(), self._keyboard
        self._dashboard.add(self._watcher.fresh_updates())
        if width < SMALLEST[0] or height < SMALLEST[1]:
            text = ["Make this window larger:", f"at least {SMALLEST[0]} by {SMALLEST[1]}.", "Ctrl-C quits."]
        elif keyboard.showing_help:
            meanings = {name: key.meaning for name, key in keys_for(view).items()} | {"?": "close this list"}
            text = ["Keys", *(f"{name:>6}  {meaning}" for name, meaning in meanings.items())]
        else:
            return self._dashboard.rows(self._painter, view, (width, height), self._has_keys, keyboard.prompt)
        return [self._painter.line(f" {line}", width) for line in (text + [""] * height)[:height]]

    def _send(self, text: str) -> None:
        self._output.write(text)
        self._output.flush()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_WAIT_S)


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
