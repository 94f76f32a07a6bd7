"""A board on a serial port. Like a microphone, it may lose sound, go away and come back."""

import errno
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

import serial

from stetho.errors import ChoiceError, StethoError
from stetho.hardware.serial_ports import list_ports, path_of
from stetho.sources.base import IDLE_S, Block
from stetho.sources.losses import LossDetector
from stetho.sources.pace import TOLERANCE
from stetho.sources.pcm import SHORTEST_GAP_S, Part
from stetho.sources.stream import READ_BYTES, Stream

UNPLUGGED = "The board is unplugged. Plug it in again to go on."
SILENT = "Nothing is arriving from the board. Check that its program runs, and the baud rate."
_READ_EVERY_S, _RETRY_EVERY_S = 0.01, 0.25


def _opened(path: str, baud: int) -> serial.Serial:
    """In raw mode, and for this program alone: two readers would each get half of the bytes."""
    try:
        port = serial.Serial(path, baud, timeout=_READ_EVERY_S, exclusive=True)
        if sys.platform == "win32":  # its 4 KB last only some milliseconds
            port.set_buffer_size(rx_size=READ_BYTES)
        return port
    except (OSError, ValueError, OverflowError) as error:
        code, words = getattr(error, "errno", None), str(error)
        if code == errno.ENOENT or "FileNotFoundError" in words:  # on Windows, pyserial gives only words
            choices = ", ".join(port.path for port in list_ports())
            raise ChoiceError(
                f"there is no serial port {path}; "
                + (f"choose from {choices}" if choices else "plug the board in")
            ) from None
        cure = (
            "on Linux, join the group that owns it, usually dialout"
            if code == errno.EACCES
            else "check the port and the baud rate, and close any serial monitor"
        )
        raise StethoError(f"cannot open {path} ({words}); {cure}") from None


class SerialPort(Stream):
    def __init__(
        self, path: str, baud: int, rate: int, form: str, channels: int = 1, channel: int | None = None
    ) -> None:
        super().__init__(rate, form, channels, channel)
        self.name, self._baud, self._port = path, baud, _opened(path, baud)
        self._listed = next((port for port in list_ports() if port.path == path), None)
        self._reader.restart()
        self._losses = LossDetector(rate, TOLERANCE)
        self._held: deque[tuple[int, Part]] = deque()
        """Parts that may follow a loss, each with the count of frames that had come with it."""

    def _read(self) -> Iterator[bytes | None]:
        while not self._closed.is_set():
            with suppress(OSError), self._port:
                while not self._closed.is_set():
                    if content := self._port.read(READ_BYTES):
                        yield content
            yield None
            self._reopen()

    def _reopen(self) -> None:
        """Never another board in its place."""
        while not self._closed.wait(_RETRY_EVERY_S):
            with suppress(StethoError):
                if path := path_of(self._listed) if self._listed else self.name:
                    self._port = _opened(path, self._baud)
                    return

    def _arrived(self, content: bytes, time_s: float) -> list[Part]:
        parts, seen = super()._arrived(content, time_s), self._reader.frames_seen
        self._losses.note(seen, time_s, overflowed=False)
        return parts

    def blocks(self) -> Iterator[Block]:
        away_since: float | None = None
        for parts in self._parts():
            if parts is None:
                yield from self._release(everything=True)
                away_since, self._losses = away_since or self._heard_at, LossDetector(self.rate, TOLERANCE)
            elif parts and away_since:
                away = round(max(self._heard_at - away_since, SHORTEST_GAP_S) * self.rate)
                yield self._block(self._nothing._replace(lost=away), reconnected=True)
                away_since = None
            self._held += [(self._reader.frames_seen, part) for part in parts or []]
            self.notice = UNPLUGGED if away_since else SILENT if self._is_quiet else None
            yield from list(self._release(self._is_quiet)) or [self._block(self._nothing)]

    def _release(self, everything: bool) -> Iterator[Block]:
        losses = self._losses.losses
        while self._held and (everything or self._held[0][0] <= self._losses.cleared):
            seen, part = self._held.popleft()
            lost = losses.popleft()[1] if losses and losses[0][0] < seen else 0
            # At a wrong rate the clock always runs ahead, and nothing is lost.
            yield self._block(part._replace(lost=part.lost + lost * (not self._pace.fault)))

    def close(self) -> None:
        super().close()
        if self._thread.is_alive():
            self._thread.join(4 * IDLE_S)
        else:
            self._port.close()
