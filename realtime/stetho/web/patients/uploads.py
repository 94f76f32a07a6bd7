"""Recordings that were dropped on the page."""

from datetime import datetime
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, State, UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from stetho.errors import InvalidValueError
from stetho.files import settings
from stetho.limits import MAX_RATE_HZ, MIN_RATE_HZ, STREAM_FORMATS
from stetho.records.library import Library
from stetho.records.patient import Patient
from stetho.records.rows import key_of

_FORM_BYTES = 100_000  # beside the files themselves


def plan(state: State, names: Any, size_bytes: int) -> dict[str, Any]:
    """What the files' names tell, before anything is sent."""
    from stetho.records import importing
    from stetho.records.names import known_sites

    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise InvalidValueError("the page sent the wrong kind of value for names")
    importing.check_amount(len(names), size_bytes)
    return {
        "sites": [{"name": site.name, "mode": site.mode} for site in known_sites()],
        "likely": [site and site.name for site in map(importing.likely_site, names)],
        "people": importing.count_people(state.library, names),
        "formats": list(STREAM_FORMATS) * any(map(importing.states_no_rate, names)),
        "limits": importing.LIMITS,
    }


def _check_size(size_bytes: int) -> None:
    from stetho.records.importing import check_amount

    check_amount(1, size_bytes - _FORM_BYTES)


def _import(library: Library, form: FormData) -> Path:
    from stetho.records.importing import Given, import_files

    patient = Patient.typed(*(str(form.get(name, "")) for name in Patient._fields))
    try:
        started = datetime.fromisoformat(str(form.get("started")))
    except ValueError:
        raise InvalidValueError("give the date and time of the recordings") from None
    rate = settings.number("the rate", form["rate"], MIN_RATE_HZ, MAX_RATE_HZ) if form.get("rate") else None
    stated_as = settings.choice("the format", form["format"], STREAM_FORMATS) if form.get("format") else None
    uploads = [upload for upload in form.getlist("file") if isinstance(upload, UploadFile)]
    files = [
        Given(upload.filename or "", upload.file, str(form.get(f"site-{number}")), rate, stated_as)
        for number, upload in enumerate(uploads)
    ]
    return import_files(library, patient, files, started, one_patient="one-patient" in form)


async def receive(request: Request) -> Response:
    await run_in_threadpool(_check_size, int(request.headers.get("content-length", 0)))
    async with request.form() as form:
        folder = await run_in_threadpool(_import, request.app.state.library, form)
    return JSONResponse({"key": key_of(folder)})
