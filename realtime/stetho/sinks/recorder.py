"""Records exactly the samples that were analysed, with a JSON sidecar beside each WAV."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np

from stetho.arrays import Floats
from stetho.files.storage import (
    WavWriter,
    check_unused,
    create_private,
    explained,
    replace_file,
    timestamp,
    unused_sibling,
)
from stetho.results import Event, Summary, Update
from stetho.sinks import Sink
from stetho.sources.base import Source

SIDECAR_VERSION = 1
DEFAULT_FOLDER = Path("recordings")
LARGEST_WAV_BYTES = 2**32 - 2**16
_SIDECAR_ROOM = 8192  # bytes, claimed at the start for what must be said if the disk fills
_SLOW_AFTER_S, _GIVE_UP_AFTER_S = 2, 300


def recording_path(given: str) -> Path:
    """The file that `--record` names. A folder, or nothing, gets a file named by the time."""
    path = Path(given or DEFAULT_FOLDER)
    if not given or path.is_dir() or given.endswith(("/", "\\")):
        path /= f"{timestamp()}.wav"
    elif path.suffix.lower() != ".wav":
        path = path.with_name(f"{path.name}.wav")
    check_unused(check_unused(path).with_suffix(".json"))
    return path


def read_sidecar(recording: Path) -> dict[str, Any]:
    """Empty unless stetho made the recording."""
    try:
        stored = dict(json.loads(recording.with_suffix(".json").read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}
    return stored if stored.get("format") == "stetho-recording" else {}


@dataclass
class _Part:
    wav: WavWriter
    start_sample: int
    gaps: list[dict[str, float]] = field(default_factory=list)
    started: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))


class Recorder(Sink):
    """A gap is written as zeros. After a reconnection, or at WAV's size limit, it goes on in a numbered sibling."""

    def __init__(
        self, path: Path, source: Source, about: dict[str, Any], summaries: Callable[[], list[Summary]]
    ) -> None:
        self._path, self._rate, self._sample_bytes = path, source.rate, source.sample_bytes
        self._about, self._summaries = {"device": source.name, **about}, summaries
        self._parts: list[_Part] = []
        self._events: list[Event] = []
        self._position = 0
        self._waiting_since: float | None = None
        """When the sound that is being stored was queued. A pipe can bring minutes of it in a moment."""
        self.label = "● recording"
        with explained(path):
            self._begin_part(path)
        self._waiting: SimpleQueue[tuple[Update, float] | None] = SimpleQueue()
        self._thread = Thread(target=self._store, daemon=True)
        self._thread.start()

    @property
    def paths(self) -> list[Path]:
        return [part.wav.path for part in self._parts]

    def write(self, update: Update) -> None:
        now = time.monotonic()
        behind_s = now - (self._waiting_since or now)
        if behind_s > _GIVE_UP_AFTER_S and update.captured_at and not self.failure:
            self.failure = "NOT RECORDING: the disk stopped answering. What was written is kept."
        slow = "THE DISK IS SLOW: the recording is waiting in memory." if behind_s > _SLOW_AFTER_S else None
        self.notice, self.label = self.failure or slow, None if self.failure else self.label
        if not self.failure and (len(update.samples) or update.gap_samples):
            self._waiting.put((update, now))

    def _store(self) -> None:
        try:
            while queued := self._waiting.get():
                update, self._waiting_since = queued
                self._events += [event for one in (update, *update.beside) for event in one.events]
                if update.gap_samples:
                    self._store_gap(update.gap_samples, update.reconnected)
                self._store_samples(update.samples)
                self._waiting_since = None
        except OSError as error:
            self.failure = f"NOT RECORDING: {error.strerror}. What was written is kept."
            with suppress(OSError):
                self._write_sidecar(self._parts[-1], [])
        self._parts[-1].wav.close()

    def _store_gap(self, samples: int, reconnected: bool) -> None:
        part = self._parts[-1]
        start_s = part.wav.frames / self._rate
        part.gaps.append({"start_s": round(start_s, 4), "end_s": round(start_s + samples / self._rate, 4)})
        if reconnected:
            self._position += samples
            self._next_part()
        else:
            for done in range(0, samples, self._rate):
                self._store_samples(np.zeros(min(self._rate, samples - done), np.float32))

    def _store_samples(self, samples: Floats) -> None:
        while len(samples):
            wav = self._parts[-1].wav
            if room := LARGEST_WAV_BYTES // self._sample_bytes - wav.frames:
                wav.write(samples[:room])
                self._position += len(samples[:room])
                samples = samples[room:]
            else:
                self._next_part()

    def _next_part(self) -> None:
        finished = self._parts[-1]
        finished.wav.close()
        self._begin_part(unused_sibling(self._path, ".json"))
        self._write_sidecar(finished, [])

    def _begin_part(self, path: Path) -> None:
        self._parts.append(_Part(WavWriter(path, self._rate, self._sample_bytes), self._position))
        create_private(path.with_suffix(".json")).close()
        self._write_sidecar(self._parts[-1], [])

    def _write_sidecar(self, part: _Part, summaries: list[dict[str, Any]]) -> None:
        start_s, length_s = part.start_sample / self._rate, part.wav.frames / self._rate
        events = [
            event.to_dict()
            | {"start_s": round(event.start_s - start_s, 3), "end_s": round(event.end_s - start_s, 3)}
            for event in self._events
            if 0 <= event.start_s - start_s < length_s
        ]
        content = {
            "format": "stetho-recording",
            "version": SIDECAR_VERSION,
            "started": part.started,
            **self._about,
        }
        content |= {
            "rate_hz": self._rate,
            "start_s": round(start_s, 4),
            "parts": [path.name for path in self.paths],
        }
        content |= {"gaps": part.gaps, "events": events, "summary": summaries[-1] if summaries else None}
        content |= {"other_summaries": summaries[:-1], "fault": self.failure}
        path = part.wav.path.with_suffix(".json")
        try:
            replace_file(
                path, json.dumps(content, indent=1).encode().ljust(0 if summaries else _SIDECAR_ROOM)
            )
        except OSError as error:
            # On a full disk, only the room that the sidecar already has is left.
            content |= {
                "events": [],
                "fault": self.failure or f"The sidecar is not complete: {error.strerror}.",
            }
            forms = map(json.dumps, (content, content | {"summary": None, "other_summaries": [], "gaps": []}))
            with path.open("r+b") as file:
                room = len(file.read())
                file.seek(0)
                file.write(next((form.ljust(room) for form in forms if len(form) <= room), "").encode())
            if not self.failure:
                raise

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        whole = self._summaries()
        self._events, summaries = (
            [event for one in whole for event in one.events],
            [one.to_dict() for one in whole],
        )
        for summary in summaries:
            del summary["events"]
        try:
            for part in self._parts:
                self._write_sidecar(part, summaries)
        except OSError as error:
            self.failure = (
                self.failure or f"The sound is saved, but its JSON sidecar is not complete: {error.strerror}."
            )
        self.farewell = " ".join(filter(None, [self.failure, f"Saved {', '.join(map(str, self.paths))}"]))
