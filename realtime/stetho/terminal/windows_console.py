"""Windows's console. Its keys are read as events, which hold any script and never block."""

import msvcrt
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from jinxed import win32
from rich.console import Console
from rich.control import Control
from rich.text import Text

from stetho.terminal.paint import Painter
from stetho.terminal.window import Window

assert sys.platform == "win32"

_KEY_NAMES = {0x08: "backspace", 0x0D: "enter", 0x1B: "escape", 0x20: "space", 0x25: "←", 0x27: "→"}
_KEY_NAMES |= {0x2E: "backspace"}


class WindowsConsole(Window):
    """The legacy console, and Wine's, print escape sequences as text. There Rich draws, by system calls."""

    has_keys = True

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        with ExitStack() as closing:
            output, handle = closing.enter_context(self._own_output()), msvcrt.get_osfhandle(1)
            keys = os.open("CONIN$", os.O_RDWR)  # standard input may be a pipe of sound
            closing.callback(os.close, keys)
            self._keys = win32.ConsoleInput(keys)
            closing.callback(win32.set_console_mode, handle, mode := win32.get_console_mode(handle))
            win32.flush_and_set_console(1, mode | win32.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
            self._send("\r\x1b[m")
            self._is_legacy = win32.get_csbi(handle).dwCursorPosition.X > 0
            self._console = console = Console(
                file=output,
                force_terminal=True,
                legacy_windows=self._is_legacy,
                color_system="windows" if self._is_legacy else "truecolor",
            )
            self.painter = Painter(console)
            if self._is_legacy:
                self._send("\r   " + "\n" * self.size()[1])
                self._top = win32.get_csbi(handle).srWindow.Top
                closing.callback(self._leave_legacy)
            closing.callback(console.set_alt_screen, not console.set_alt_screen(True))
            closing.callback(console.show_cursor, True)
            console.show_cursor(False)
            yield

    def _leave_legacy(self) -> None:
        self.draw(dict.fromkeys(reversed(range(self.size()[1])), " " * self.size()[0]))
        self._send("\r")

    def size(self) -> tuple[int, int]:
        columns, rows = os.get_terminal_size(1)
        return columns - self._is_legacy, rows  # there, a character in the last column scrolls the window

    def draw(self, rows: dict[int, str]) -> None:
        if not self._is_legacy:
            return super().draw(rows)
        for n, row in rows.items():
            self._console.control(Control.move_to(1, self._top + n + 1))  # Rich counts these from 1
            self._console.print(Text.from_ansi(row), end="", soft_wrap=True)

    def key(self, wait_s: float) -> str | None:
        due = time.monotonic() + wait_s
        while self._keys.wait(due - time.monotonic()) and (event := self._keys.read()):
            key = event.Event.KeyEvent
            if event.EventType == win32.KEY_EVENT and key.bKeyDown:
                character = key.uChar
                if name := _KEY_NAMES.get(key.wVirtualKeyCode) or character * character.isprintable():
                    return str(name)
        return None
