"""Draws a view on the whole terminal and reads keys, on a thread that the sound never waits for."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import NamedTuple

from blessed import Terminal

from stetho.terminal.paint import Painter

FRAMES_PER_S = 20
SMALLEST = (60, 20)
_CLOSE_WAIT_S = 1.0


class Key(NamedTuple):
    meaning: str
    action: Callable[[], object]


View = Callable[[Painter, int, int], list[str]]
_KEY_NAMES = {
    "KEY_LEFT": "←",
    "KEY_RIGHT": "→",
    "KEY_ENTER": "enter",
    "KEY_BACKSPACE": "backspace",
    "KEY_DELETE": "backspace",
    "KEY_ESCAPE": "escape",
    " ": "space",
}


class Keys(dict[str, Key]):
    typist: Callable[[str], None] | None = None
    """While it is set, it gets every key."""


class Screen:
    """`view(painter, width, height)` gives the rows."""

    def __init__(self, view: View, keys: Keys, on_lost: Callable[[], None]) -> None:
        self._view, self._keys, self._on_lost = view, keys, on_lost
        self._painter, self._terminal = Painter(), Terminal()
        self._closing, self._showing_help = Event(), False
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        terminal = self._terminal
        try:
            with suppress(OSError), terminal.cbreak():
                self._send(terminal.enter_fullscreen + terminal.hide_cursor)
                try:
                    self._draw_until_closed()
                finally:
                    self._send(terminal.normal + terminal.normal_cursor + terminal.exit_fullscreen)
        except Exception:
            if os.isatty(1):  # otherwise the terminal was closed, which is no fault of ours
                raise
        finally:
            self._on_lost()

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
                self._press(
                    _KEY_NAMES.get(key.name or "")
                    or _KEY_NAMES.get(key)
                    or ("" if key.is_sequence else str(key))
                )

    def _rows(self, width: int, height: int) -> list[str]:
        rows = self._view(self._painter, max(width, SMALLEST[0]), max(height, SMALLEST[1]))
        if width < SMALLEST[0] or height < SMALLEST[1]:
            text = ["Make this window larger:", f"at least {SMALLEST[0]} by {SMALLEST[1]}.", "q quits."]
        elif self._showing_help:
            text = [
                "Keys",
                "",
                *(f"{name:>8}  {key.meaning}" for name, key in self._keys.items()),
                f"{'?':>8}  close this list",
            ]
        else:
            return rows
        return [self._painter.line(f" {line}", width) for line in (text + [""] * height)[:height]]

    def _press(self, name: str) -> None:
        if typist := self._keys.typist:
            typist(name)
            return
        self._showing_help = name == "?" and not self._showing_help
        if key := self._keys.get({"=": "+"}.get(name, name.lower())):
            key.action()

    def _send(self, text: str) -> None:
        unwritten = text.encode(sys.stdout.encoding, "replace")
        while unwritten:
            unwritten = unwritten[os.write(1, unwritten) :]

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_WAIT_S)


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
