"""Updates as lines of text, plain or JSON, for a reader that may stall or go away."""

import json
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from threading import Thread
from typing import Any, TextIO

from stetho.errors import printable, reader_has_gone
from stetho.findings import MODES
from stetho.present import wording
from stetho.results import Finding, Update
from stetho.sinks import Sink

Message = dict[str, Any]
_MOST_WAITING_LINES = 10_000
_STATUS_EVERY_S = 1.0


def json_line(message: Message) -> str:
    return json.dumps(message, allow_nan=False)


def plain_line(message: Message) -> str:
    kind = message["type"]
    if kind == "summary":
        return "\n".join(map(printable, wording.summary_lines(message)))
    if "text" in message:
        return "\n".join(map(printable, message["text"].split("\n")))
    if kind == "status":
        mode = message["mode"]
        findings = (
            wording.finding_text(name, Finding(**found)) for name, found in message["findings"].items()
        )
        rate = wording.rate_text(mode, message[MODES[mode].rate_key])
        parts = [f"{MODES[mode].rate_name.lower()} {rate}", *findings, *message["advice"]]
        text = " | ".join([f"quality {wording.QUALITY_NAMES[message['quality']]}", *parts])
    elif kind == "notice":
        text = f"WARNING: {message['message']}"
    else:
        text = f"{kind}, {message['end_s'] - message['start_s']:.2f} s long"
    return f"{message.get('start_s', message.get('time_s')):8.2f} s  {printable(text)}"


class Lines(Sink):
    """If the reader stalls, lines are dropped and counted; the summary still holds every event."""

    def __init__(
        self, stream: TextIO, form: Callable[[Message], str], rate: int, on_closed: Callable[[], None]
    ) -> None:
        self._form, self._rate, self._on_closed = form, rate, on_closed
        self._waiting: SimpleQueue[str | None] = SimpleQueue()
        self.shows_sound = True
        """False leaves out events and status."""
        self._dropped = 0
        self._notices: tuple[str, ...] = ()
        self._states: dict[str, object] = {}
        self._status_at_s: dict[str, float] = {}
        self._thread = Thread(target=self._print, args=[stream], daemon=True)
        self._thread.start()

    def _messages(self, update: Update) -> Iterator[Message]:
        time_s = round(update.time_s, 3)
        if update.gap_samples:
            end_s = update.time_s - len(update.samples) / self._rate
            start_s = end_s - update.gap_samples / self._rate
            yield {
                "type": "gap",
                "start_s": round(start_s, 3),
                "end_s": round(end_s, 3),
                "samples": update.gap_samples,
            }
        yield from (
            {"type": "notice", "time_s": time_s, "message": n}
            for n in update.notices
            if n not in self._notices
        )
        self._notices = update.notices
        for one in (*update.beside, update) if self.shows_sound else ():
            yield from (event.to_dict() for event in one.events)
            state = (
                one.status.quality,
                one.status.advice,
                [found.verdict for found in one.findings.values()],
            )
            if state != self._states.get(one.mode) or time_s >= self._status_at_s[one.mode] + _STATUS_EVERY_S:
                yield one.status_dict()
                self._states[one.mode], self._status_at_s[one.mode] = state, time_s

    def write(self, update: Update) -> None:
        for message in self._messages(update):
            if self._waiting.qsize() >= _MOST_WAITING_LINES:
                self._dropped += 1
                continue
            if self._dropped:
                text = f"{self._dropped} lines were left out because their reader stalled."
                self._waiting.put(
                    self._form({"type": "notice", "time_s": round(update.time_s, 3), "message": text})
                )
                self._dropped = 0
            self._waiting.put(self._form(message))

    def send(self, message: Message) -> None:
        """A line that is never dropped."""
        self._waiting.put(self._form(message))

    def _print(self, stream: TextIO) -> None:
        try:
            # A stream of its own: a thread stuck inside sys.stdout would hold its lock at exit.
            with open(stream.fileno(), "w", 1, stream.encoding, "replace", closefd=False) as ours:
                while (line := self._waiting.get()) is not None:
                    ours.write(f"{line}\n")
        except OSError as error:
            if not reader_has_gone(error):
                self.failure = self.farewell = f"The results could not be printed: {error.strerror}."
            self._on_closed()

    def close(self) -> None:
        """It stays open for the last words, until `finish`."""

    def finish(self, wait_s: float | None) -> None:
        self._waiting.put(None)
        self._thread.join(wait_s)
