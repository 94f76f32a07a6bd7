"""Sound that arrives as bytes: from a pipe, or from a board on a serial port."""

import os
import time
from abc import abstractmethod
from collections.abc import Iterator
from queue import Empty, Full, Queue
from threading import Event, Thread

import numpy as np

from stetho.limits import TEXT_FORMAT
from stetho.sources.base import IDLE_S, WRONG_FORMAT, Block, Source
from stetho.sources.numbers import NumberReader
from stetho.sources.pace import Pace
from stetho.sources.pcm import Part, PcmReader

READ_BYTES = 65_536
_MOST_WAITING = 1024  # reads
_QUIET_AFTER_S = 1.0


class Stream(Source):
    """A thread reads the bytes and notes when they came, so that the analysis does not disturb the timing."""

    hears_the_room = True

    def __init__(self, rate: int, form: str, channels: int, channel: int | None) -> None:
        self.rate, self.channels, self.channel = rate, channels, channel
        self._reader = NumberReader(rate) if form == TEXT_FORMAT else PcmReader(form, rate, channels)
        self.sample_bytes = self._reader.sample_bytes
        self._arrivals: Queue[tuple[bytes | Exception | None, float]] = Queue(_MOST_WAITING)
        self._closed, self._thread = Event(), Thread(target=self._run, daemon=True)
        self._pace, self._position = Pace(rate), 0
        self._heard_at = self._read_at = time.monotonic()
        self._nothing = Part(0, np.zeros((channels, 0), np.float32))

    @abstractmethod
    def _read(self) -> Iterator[bytes | None]:
        """On the thread: the bytes as they come, and None where the connection broke."""

    def _run(self) -> None:
        try:
            for content in self._read():
                self._hand_over(content)
            raise EOFError
        except Exception as error:  # raised again in the reader's thread
            self._hand_over(error)

    def _hand_over(self, content: bytes | Exception | None) -> None:
        arrival = (content, time.monotonic())
        while not self._closed.is_set():
            try:
                return self._arrivals.put(arrival, timeout=IDLE_S)
            except Full:
                continue

    def _parts(self) -> Iterator[list[Part] | None]:
        """What each arrival or idle moment brings, and None where the connection broke."""
        self._thread.start()
        while True:
            try:
                content, time_s = self._arrivals.get(timeout=IDLE_S)
            except Empty:
                yield self._reader.push(b"")
                continue
            if not isinstance(content, bytes):
                yield self._reader.push(b"")
                if isinstance(content, EOFError):
                    return
                if content:
                    raise content
                self._reader.restart()
                self._pace.restart()
                yield None
                continue
            yield self._arrived(content, time_s)

    def _arrived(self, content: bytes, time_s: float) -> list[Part]:
        parts, self._heard_at = self._reader.push(content), time_s
        if self._arrivals.qsize() > _MOST_WAITING // 2 or len(content) > READ_BYTES // 2:
            self._pace.restart()  # the sender is waiting for us
        self._read_at = time.monotonic()
        self._pace.note(self._reader.frames_seen, time_s)
        return parts

    @property
    def _is_quiet(self) -> bool:
        return time.monotonic() - self._read_at > _QUIET_AFTER_S and self._arrivals.empty()

    def _block(self, part: Part, reconnected: bool = False) -> Block:
        start = self._position + part.lost
        self._position = start + part.frames.shape[1]
        fault = WRONG_FORMAT if self._reader.misread else self._pace.fault
        return Block(self.chosen(part.frames), start, self._heard_at, reconnected, fault)

    def close(self) -> None:
        self._closed.set()


class Pipe(Stream):
    name = "standard input"

    def __init__(
        self, descriptor: int, rate: int, form: str, channels: int = 1, channel: int | None = None
    ) -> None:
        super().__init__(rate, form, channels, channel)
        self._descriptor = descriptor

    def _read(self) -> Iterator[bytes]:
        while not self._closed.is_set() and (content := os.read(self._descriptor, READ_BYTES)):
            yield content

    def blocks(self) -> Iterator[Block]:
        for parts in self._parts():
            self.notice = (
                "Nothing is arriving on standard input. Check the board and its cable."
                if self._is_quiet
                else None
            )
            yield from map(self._block, parts or [self._nothing])
