"""Writes an examination as it goes on, on a thread that the sound never waits for."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.files.storage import WavWriter, explained
from stetho.records.exam import Exam, write_summary
from stetho.results import Summary
from stetho.sources.base import Source


class TakeStore:
    """A take's WAV grows as it is heard, so that even `kill -9` loses none."""

    def __init__(self, exam: Exam, source: Source, on_failure: Callable[[str], None]) -> None:
        self._exam, self._source, self._on_failure = exam, source, on_failure
        self._thread, self._failed = ThreadPoolExecutor(1), False
        self._wav: WavWriter | None = None
        self.saved: set[str] = set()

    def _later(self, path: Path, job: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                with explained(path):
                    if not self._failed:  # an index must never name a take that is not whole
                        job()
            except StethoError as error:
                self._failed = True
                self._on_failure(f"NOT SAVED: {error}. What was saved before is kept.")

        self._thread.submit(attempt)

    def write(self, path: Path, sound: Floats) -> None:
        def job() -> None:
            self._wav = self._wav or WavWriter(path, self._source.rate, self._source.sample_bytes)
            self._wav.write(sound)

        self._later(path, job)

    def finish(self, path: Path, summary: Summary) -> None:
        def job() -> None:
            self._close_wav()
            write_summary(path, summary)
            self.saved.add(path.name)

        self._later(path, job)

    def save_index(self, typing: tuple[int, str] | None) -> None:
        """A note that is still being typed is stored as it stands."""
        index = self._exam.index()
        if typing and typing[1].strip():
            index["sites"][typing[0]]["notes"].append(typing[1].strip())
        self._later(self._exam.folder, lambda: self._exam.save(index))

    def wait(self) -> None:
        """Until all that was asked for is on disk."""
        with suppress(RuntimeError):  # once closed, it is
            self._thread.submit(int).result()

    def _close_wav(self) -> None:
        if self._wav:
            self._wav.close()
            self._wav = None

    def close(self) -> None:
        self._thread.shutdown()
        self._close_wav()
