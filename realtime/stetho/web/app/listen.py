"""The Listen screen's requests: choosing and checking an input, headphones, and recording."""

import re
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import State
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from stetho.errors import StethoError
from stetho.files.storage import explained
from stetho.findings import modes_in
from stetho.hardware.profiles import profile_paths
from stetho.hardware.serial_ports import list_ports
from stetho.limits import DEFAULT_BAUD, STREAM_FORMATS
from stetho.present.wording import sentence_case
from stetho.web.app.api import route
from stetho.web.app.desk import Desk, recording_news
from stetho.web.app.words import CHECKS, SIMULATED_PATIENTS, for_the_app

if TYPE_CHECKING:
    from stetho.live.inputs import Input
    from stetho.live.station import Opened

RECORDINGS_NAME = "recordings"
_CHECK_S = 4.0
_RECORDING = re.compile(r"[\w-]+\.wav")


def inputs(state: State) -> dict[str, Any]:
    from stetho.live.inputs import remembered_input

    devices, problem, last = [], "", remembered_input()
    try:
        devices = state.desk.devices("input")
    except StethoError as error:
        problem = f"{sentence_case(str(error))}."
    devices.sort(key=lambda one: (one.lasting_name != last, one.follows_system))
    return {
        "devices": [
            {
                "name": one.name,
                "channels": one.channels,
                "last": one.lasting_name == last,
                "system": one.follows_system,
            }
            for one in devices
        ],
        "problem": problem,
        "profiles": list(profile_paths()),
        "ports": [{"path": port.path, "description": port.description} for port in list_ports()],
        "formats": list(STREAM_FORMATS),
        "baud": DEFAULT_BAUD,
        "simulated": SIMULATED_PATIENTS,
    }


def _never_guess(*_: object) -> NoReturn:
    raise StethoError("choose which input is the stethoscope")


def _given(**options: Any) -> "Input":
    from stetho.live.inputs import Input

    if any(isinstance(value, int) and value < 1 for value in options.values()):
        raise StethoError("a channel, a rate and a baud rate are numbers from 1 up")
    if options.get("profile") not in (None, *profile_paths()):  # a page may name no file
        raise StethoError("that profile is no longer here")
    return Input(_never_guess, **options)


def _open_stethoscope(desk: Desk, name: str, **options: Any) -> None:
    def opening() -> "Opened":
        from stetho.live.station import Opened

        return Opened("stethoscope", name, *_given(**options).open(for_ears=True))

    desk.open(name, opening, microphone=True)


def open_device(state: State, device: str, channel: int | None = None, profile: str | None = None) -> None:
    _open_stethoscope(state.desk, device, device=device, channel=channel, profile=profile)


def open_board(state: State, port: str, baud: int, rate: int, form: str) -> None:
    _open_stethoscope(state.desk, port, serial=port, baud=baud, rate=rate, form=form)


def open_simulated(state: State, patient: str) -> None:
    state.desk.simulate(patient)


async def open_file(request: Request) -> Response:
    """The copy has no name, so that even a crash leaves no patient's sound behind."""
    with ExitStack() as on_failure:
        with explained(Path(tempfile.gettempdir())):
            file = on_failure.enter_context(tempfile.TemporaryFile())
            async for part in request.stream():
                await run_in_threadpool(file.write, part)
        await run_in_threadpool(
            request.app.state.desk.play, unquote(request.headers.get("x-name", "a file")), file
        )
        on_failure.pop_all()
    return JSONResponse(None)


def check(
    state: State, device: str, channel: int | None = None, profile: str | None = None
) -> list[dict[str, Any]]:
    """The checks of `stetho doctor`. Those of the installation are told only if they fail."""
    given = _given(device=device, channel=channel, profile=profile)
    with state.desk.taking_over(f"Checking {device}. Hold the chestpiece on a chest.", microphone=True):
        from stetho.live.checkup import Checkup

        checks = list(Checkup(given, _CHECK_S, lambda text: None).checks())
    return [
        {
            "passed": one.passed,
            "title": CHECKS.get(one.name, ("", f"There is a problem with the {one.name}"))[not one.passed],
            "finding": "" if one.passed else f"{sentence_case(for_the_app(one.finding)).rstrip('.')}.",
            "cure": for_the_app(one.cure),
        }
        for one in checks
        if one.name in CHECKS or not one.passed
    ]


def again(state: State) -> None:
    state.desk.play_again()


def close(state: State) -> None:
    state.desk.close_input()


def dismiss(state: State) -> None:
    state.desk.news = None


def set_mode(state: State, mode: str) -> None:
    modes_in(mode)
    if state.desk.station and not state.desk.station.has_ended:
        _command(state, "mode", mode)
    state.desk.mode = mode


def _command(state: State, name: str, *arguments: object) -> None:
    with state.desk.running() as station:
        station.command(name, *arguments)


def pause(state: State) -> None:
    _command(state, "pause")


def seek(state: State, by_s: int) -> None:
    with state.desk.running() as station:
        if station.opened.kind != "file":
            raise StethoError("only a file can be wound")
        station.command("seek", by_s)


def outputs(state: State) -> list[str]:
    return [device.name for device in state.desk.devices("output")]


def headphones(state: State, output: str | None) -> None:
    with state.desk.running() as station:
        station.play(output)


def choose_filter(state: State, name: str) -> None:
    from stetho.sinks.playback.tone import FILTERS_HZ

    if name not in FILTERS_HZ:
        raise StethoError(f"there is no filter {name!r}; choose from {', '.join(FILTERS_HZ)}")
    _command(state, "filter", name)


def turn_volume(state: State, steps: int) -> None:
    _command(state, "volume", steps)


def record(state: State, on: bool) -> None:
    with state.desk.running() as station:
        if on:
            state.desk.check_can_keep(station)
            station.record(state.library.folder / RECORDINGS_NAME)
        else:
            state.desk.news = recording_news(station.end_recording(), station)


def recording(state: State, name: str) -> Response:
    path = state.library.folder / RECORDINGS_NAME / name
    if not (_RECORDING.fullmatch(name) and path.is_file()) or path.is_symlink():
        raise StethoError("that recording is no longer here")
    return FileResponse(path, media_type="audio/wav")


routes = [
    route("/inputs", inputs, "GET"),
    route("/open/device", open_device),
    route("/open/board", open_board),
    route("/open/simulated", open_simulated),
    Route("/open/file", open_file, methods=["POST"]),
    route("/check", check),
    route("/again", again),
    route("/close", close),
    route("/dismiss", dismiss),
    route("/mode", set_mode),
    route("/pause", pause),
    route("/seek", seek),
    route("/outputs", outputs, "GET"),
    route("/headphones", headphones),
    route("/filter", choose_filter),
    route("/volume", turn_volume),
    route("/record", record),
    route("/recording", recording),
]
