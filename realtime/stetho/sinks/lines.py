"""Updates as lines of text, plain or JSON, for a reader that may stall or go away."""

import json
import os
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from threading import Thread
from typing import Any, TextIO

from stetho.errors import printable
from stetho.present import wording
from stetho.results import Finding, Update, as_plain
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
        rate = wording.rate_text(mode, message[wording.RATE_KEYS[mode]])
        parts = [f"{wording.RATE_NAMES[mode][0].lower()} {rate}", *findings, *message["advice"]]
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
        self._state: object = None
        self._status_at_s = 0.0
        self._thread = Thread(target=self._print, args=(stream.fileno(), stream.encoding), daemon=True)
        self._thread.start()

    def _messages(self, update: Update) -> Iterator[Message]:
        status, time_s = update.status, round(update.time_s, 3)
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
        if not self.shows_sound:
            return
        yield from (event.to_dict() for event in update.events)
        state = (
            update.mode,
            status.quality,
            status.advice,
            [found.verdict for found in status.findings.values()],
        )
        if state != self._state or time_s >= self._status_at_s + _STATUS_EVERY_S:
            fields = {
                wording.RATE_KEYS[update.mode] if k == "rate_per_min" else k: v
                for k, v in as_plain(status).items()
            }
            yield {"type": "status", "time_s": time_s, "mode": update.mode, **fields}
            self._status_at_s = time_s
        self._state = state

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

    def _print(self, descriptor: int, encoding: str) -> None:
        # Straight to the descriptor: a thread stuck inside sys.stdout would hold its lock at exit.
        try:
            while (line := self._waiting.get()) is not None:
                unwritten = f"{line}\n".encode(encoding, "replace")
                while unwritten:
                    unwritten = unwritten[os.write(descriptor, unwritten) :]
        except OSError:
            self._on_closed()

    def close(self, wait_s: float | None = None) -> None:
        self._waiting.put(None)
        self._thread.join(wait_s)
