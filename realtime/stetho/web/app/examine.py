"""The Examine screen's requests. The Session's guide decides everything, as it does in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from starlette.datastructures import State

from stetho.errors import StethoError
from stetho.records.patient import Patient
from stetho.records.protocol import find_protocol
from stetho.records.rows import key_of
from stetho.web.app.api import route
from stetho.web.patients.listing import shown

if TYPE_CHECKING:
    from stetho.live.station import Station

_SHIPPED = {"heart": "Heart", "lungs": "Lungs", "both": "Heart and lungs"}
_MOST_UNFINISHED = 8


def _protocols(state: State) -> dict[str, str]:
    """The shipped ones, then the user's own."""
    own = sorted((state.library.folder / "protocols").glob("*.yaml"))
    return {name: name for name in _SHIPPED} | {path.name: str(path) for path in own}


def choices(state: State) -> dict[str, Any]:
    protocols, problems = [], []
    for key, name in _protocols(state).items():
        try:
            protocol = find_protocol(name)
        except StethoError as error:
            problems.append(f"{error}.")
        else:
            sites = [site.name for site in protocol.sites]
            protocols.append({"key": key, "name": _SHIPPED.get(key, protocol.name), "sites": sites})
    return {"protocols": protocols, "problems": problems}


def known(state: State, simulated: bool) -> dict[str, Any]:
    unfinished = state.library.unfinished(simulated=simulated)[:_MOST_UNFINISHED]
    return {
        "patients": [patient._asdict() for patient in state.library.patients(simulated=simulated)],
        "unfinished": [
            shown(row) | {"sites": row.sites, "sites_judged": row.sites_judged} for row in unfinished
        ],
    }


def about(state: State, key: str) -> dict[str, Any]:
    from stetho.records.reading import read_row

    return shown(read_row(state.library.folder_of(key)))


def begin(state: State, id: str, name: str, age: str, protocol: str) -> None:
    patient = Patient.typed(id, name, age)
    if not (found := _protocols(state).get(protocol)):
        raise StethoError("that protocol is no longer here; choose another")
    with state.desk.running() as station:
        state.desk.check_can_keep(station)
        exam = state.library.plan(find_protocol(found), patient, simulated=station.opened.kind == "simulated")
        station.examine(exam.folder, lambda: exam)
    state.desk.news = None


def resume(state: State, key: str) -> None:
    from stetho.records.exam import Exam

    folder = state.library.folder_of(key)
    with state.desk.running() as station:
        station.examine(folder, lambda: Exam.open(folder))
    state.desk.news = None


@contextmanager
def _examining(state: State, key: str) -> "Iterator[Station]":
    """Each order names its examination, so that a tab which is behind cannot change the next patient's."""
    with state.desk.running() as station:
        if not station.session.guide or key_of(station.session.guide.exam.folder) != key:
            raise StethoError("that examination is no longer open")
        yield station


def move(state: State, key: str, command: str) -> None:
    if command not in ("skip", "redo", "start_here", "review"):
        raise StethoError(f"there is no command {command!r}")
    with _examining(state, key) as station:
        station.command(command)


def choose(state: State, key: str, site: int) -> None:
    with _examining(state, key) as station:
        station.command("choose", site)


def draft(state: State, key: str, site: int, text: str | None) -> None:
    with _examining(state, key) as station:
        station.command("draft", site, text)


def note(state: State, key: str, site: int, text: str) -> None:
    with _examining(state, key) as station:
        station.command("note", site, text)


def set_aside(state: State, key: str, site: int, take: str, reason: str) -> None:
    with _examining(state, key) as station:
        station.command("set_aside", site, take, reason)


def finish(state: State, key: str) -> dict[str, Any]:
    """The stethoscope stays open. The result is read back from the disk."""
    with _examining(state, key) as station:
        station.end_examination()
    return about(state, key)


routes = [
    route(f"/{function.__name__}", function)
    for function in (choices, known, about, begin, resume, move, choose, draft, note, set_aside, finish)
]
