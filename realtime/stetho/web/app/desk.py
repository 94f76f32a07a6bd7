"""What all of the app's tabs share: the one input, and the news of what became of it."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import RLock
from typing import IO, TYPE_CHECKING, Any

from stetho.errors import StethoError
from stetho.findings import BOTH
from stetho.hardware import portaudio
from stetho.records.library import Library
from stetho.records.rows import key_of
from stetho.results import as_plain
from stetho.web.app.guard import log_fault
from stetho.web.app.words import SIMULATED_PATIENTS, for_the_app

if TYPE_CHECKING:
    from stetho.live.station import Opened, Station
    from stetho.sinks.recorder import Recorder


def recording_news(recorder: "Recorder", station: "Station") -> dict[str, Any]:
    saved = f"The recording is saved as {', '.join(map(str, recorder.paths))}"
    return {
        "text": " ".join(filter(None, [recorder.failure, saved])),
        "problem": bool(recorder.failure),
        "can_give": station.opened.kind == "stethoscope",
        "recordings": [path.name for path in recorder.paths],
    }


class Desk:
    """Orders are carried out one at a time. What is slow to import is loaded only once a page is showing."""

    def __init__(self, library: Library) -> None:
        self.library, self.mode = library, BOTH
        self.station: Station | None = None
        self.news: dict[str, Any] | None = None
        """It stays until it is dismissed, so that a tab opened later can tell it too."""
        self.wake: Callable[[], object] = lambda: None
        self.pages = 0
        self._file: tuple[str, IO[bytes]] | None = None
        self._lock, self._chores = RLock(), ThreadPoolExecutor(1)
        self._waiting_for: dict[str, Any] | None = None
        self._is_warm = False
        self._why_closed = ""

    def later(self, chore: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                chore()
            except Exception as fault:
                self.tell_fault(fault)

        self._chores.submit(attempt)

    def tell_fault(self, fault: BaseException) -> None:
        self.news = {"text": self._explained(fault), "problem": True}

    @staticmethod
    def _explained(fault: BaseException) -> str:
        if isinstance(fault, StethoError):
            return f"Stopped: {for_the_app(str(fault))}."
        log_fault(fault)
        return "Something went wrong inside stetho; its terminal says where."

    def prepare(self) -> None:
        """For the first page, so that its first click need not wait."""
        if not self.library.simulated:
            return self._warm_up()
        with self._lock:
            with self._waiting("Making the simulated patients…", microphone=False):
                from stetho.records.simulated import add_simulated_examinations

                add_simulated_examinations(self.library)
            if not self.station:
                self.simulate(next(iter(SIMULATED_PATIENTS)))

    def devices(self, direction: portaudio.Direction) -> list[portaudio.Device]:
        """Those that are plugged in now."""
        if sys.platform == "win32" and not self._is_warm:
            # Starting PortAudio while another thread loads ONNX Runtime can deadlock the loading of libraries.
            with self._waiting("Getting ready…", microphone=False):
                pass
        portaudio.call(portaudio.rescan_if_idle)
        return portaudio.list_devices(direction)

    def _warm_up(self) -> None:
        with self._lock:
            if not self._is_warm:
                from stetho.live.startup import warm_up
                from stetho.present.trace import Trace

                warm_up(BOTH, None, lambda text: (self._waiting_for or {}).update(text=text))
                Trace(8000)
                self._is_warm = True

    @contextmanager
    def _waiting(self, text: str, microphone: bool) -> Iterator[None]:
        """Every page says what is being waited for."""
        waiting_for = {"text": text, "microphone": microphone}
        self._waiting_for = self._waiting_for or waiting_for
        with self._lock:
            try:
                self._waiting_for = waiting_for
                self._warm_up()
                yield
            finally:
                self._waiting_for = None

    @contextmanager
    def taking_over(self, text: str, microphone: bool) -> Iterator[None]:
        """Closes the input, to make way for another."""
        with self._waiting(text, microphone):
            if (station := self.station) and station.session.guide and not station.has_ended:
                raise StethoError("an examination is under way; finish it first")
            self.news = None
            self.close_input()
            if microphone and not self.pages:
                raise StethoError("the microphone opens only while a page shows that it is open")
            yield

    def open(self, name: str, opening: "Callable[[], Opened]", microphone: bool = False) -> None:
        with self.taking_over(f"Opening {name}…", microphone):
            from stetho.live.station import Station

            self.station = station = Station(opening(), self.mode, self._on_end)
            station.watcher.wake = lambda: self.wake()
            station.start()

    def simulate(self, patient: str) -> None:
        def opening() -> "Opened":
            from stetho.live.station import Opened

            return Opened.simulated(patient, f"Simulated: {SIMULATED_PATIENTS.get(patient, '').lower()}")

        self.open("a simulated patient", opening)

    def play(self, name: str, file: IO[bytes]) -> None:
        """The desk closes the file, once another input takes its place."""

        def opening() -> "Opened":
            from stetho.live.station import Opened

            return Opened.file(name, file)

        with self._lock:
            self.open(name, opening)
            self._file = name, file

    def play_again(self) -> None:
        with self._lock:
            playing, self._file = self._file, None
            if not playing:
                raise StethoError("no file is open; choose it again")
            self.play(*playing)

    @contextmanager
    def running(self) -> "Iterator[Station]":
        with self._lock:
            if not self.station or self.station.has_ended:
                raise StethoError("no stethoscope is open; choose one first")
            yield self.station

    def check_can_keep(self, station: "Station") -> None:
        if self.library.simulated and station.opened.kind == "stethoscope":
            raise StethoError("the demonstration keeps nothing; to record a real patient, start `stetho app`")

    def close_input(self, why: str = "") -> None:
        with self._lock:
            if station := self.station:
                self._why_closed = (
                    why if station.opened.kind == "stethoscope" or station.session.guide else ""
                )
                station.close()
                self.station, self._why_closed = None, ""
            if self._file:
                self._file[1].close()
                self._file = None

    def _on_end(self, station: "Station") -> None:
        news: dict[str, Any] = (
            recording_news(station.recorder, station) if station.recorder else {"text": "", "problem": False}
        )
        said = [self._why_closed, news["text"]]
        if station.fault:
            news["problem"] = True
            said.insert(0, self._explained(station.fault))
        if guide := station.session.guide:
            news |= {"problem": news["problem"] or bool(guide.failure), "exam": key_of(guide.exam.folder)}
            said.append(guide.failure or "The examination is saved, with every take and note so far.")
        if any(said):
            self.news = news | {"text": " ".join(filter(None, said))}

    def close(self) -> None:
        self._chores.shutdown(cancel_futures=True)
        self.close_input()

    def state(self) -> dict[str, Any]:
        """All that a page shows of the input, but for its sound."""
        state = {
            "waiting": self._waiting_for and dict(self._waiting_for),
            "news": self.news,
            "mode": self.mode,
        }
        station = self.station
        if not station or (station.has_ended and (station.fault or station.opened.kind != "file")):
            return state
        session, opened, view = station.session, station.opened, as_plain(station.view())
        for part, key in ((view, "notices"), *((organ, "advice") for organ in view["organs"])):
            part[key] = list(map(for_the_app, part[key]))
        guide, headphones = session.guide, session.headphones
        if exam := guide and view["exam"]:
            about = guide.exam
            exam |= {"key": key_of(about.folder), "protocol": about.protocol.name, "patient": about.patient}
            exam |= {
                "name": about.name,
                "age": about.age,
                "retake_reason": for_the_app(exam["retake_reason"]),
            }
        return state | {
            "input": {"kind": opened.kind, "name": opened.name, "ended": station.has_ended},
            "view": view | {"exam": exam},
            "fault": opened.kind == "stethoscope"
            and not station.watcher.is_flowing
            and for_the_app(opened.source.notice or "No sound is arriving."),
            "paused": getattr(opened.source, "paused", False),
            "recording": bool(station.recorder and not station.recorder.failure),
            "headphones": headphones and {"filter": headphones.filter, "volume_db": headphones.volume_db},
        }
