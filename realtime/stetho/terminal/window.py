"""The whole terminal as rows to draw and keys to read."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TextIO

from stetho.terminal.paint import Painter

_KEY_NAMES = {
    "KEY_LEFT": "←",
    "KEY_RIGHT": "→",
    "KEY_ENTER": "enter",
    "KEY_BACKSPACE": "backspace",
    "KEY_DELETE": "backspace",
    "KEY_ESCAPE": "escape",
    " ": "space",
}


class Window(ABC):
    painter: Painter
    has_keys: bool

    @abstractmethod
    def taken_over(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def size(self) -> tuple[int, int]:
        """Columns and rows."""

    @abstractmethod
    def key(self, wait_s: float) -> str | None:
        """Its name as `Keyboard` knows it, which is empty for a key of no use. None if none was pressed."""

    @contextmanager
    def _own_output(self) -> Iterator[TextIO]:
        """A thread that is stuck inside sys.stdout would hold its lock at exit."""
        with open(1, "w", -1, sys.stdout.encoding, "replace", closefd=False) as self._output:
            yield self._output

    def _send(self, text: str) -> None:
        self._output.write(text)
        self._output.flush()

    def draw(self, rows: dict[int, str]) -> None:
        """By their number, from 0."""
        self._send("".join(f"\x1b[{n + 1};1H{row}" for n, row in rows.items()))


class UnixWindow(Window):
    def __init__(self) -> None:
        from blessed import Terminal

        # Where sound is piped in, the source has its own copy of the pipe, and the keys come from the terminal.
        if not os.isatty(0):
            with suppress(OSError), open("/dev/tty", "rb") as terminal:  # noqa: PTH123
                os.dup2(terminal.fileno(), 0)
        self.has_keys, self.painter, self._terminal = os.isatty(0), Painter(), Terminal()

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        terminal = self._terminal
        with self._own_output(), terminal.cbreak():
            self._send(terminal.enter_fullscreen + terminal.hide_cursor)
            try:
                yield
            finally:
                self._send(terminal.normal + terminal.normal_cursor + terminal.exit_fullscreen)

    def size(self) -> tuple[int, int]:
        return self._terminal.width, self._terminal.height

    def key(self, wait_s: float) -> str | None:
        if not (key := self._terminal.inkey(wait_s, esc_delay=0.02)):
            return None
        return _KEY_NAMES.get(key.name or "") or _KEY_NAMES.get(key) or ("" if key.is_sequence else str(key))


def own_window() -> Window:
    if sys.platform == "win32":
        from stetho.terminal.windows_console import WindowsConsole

        return WindowsConsole()
    return UnixWindow()
