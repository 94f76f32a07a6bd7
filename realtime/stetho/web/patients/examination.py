"""What is asked of one examination. The analyzer is imported only then, so that the app starts quickly."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from starlette.datastructures import State
from starlette.responses import HTMLResponse, Response

from stetho.records.patient import Patient
from stetho.records.rows import key_of

if TYPE_CHECKING:
    from stetho.records.visit import Visit

# The report brings its own policy for what it carries. The sandbox keeps it from the app's origin.
_REPORT_POLICY = "sandbox allow-scripts allow-modals allow-downloads; frame-ancestors 'none'"


def _visit(state: State, key: str) -> "Visit":
    from stetho.records.exam import Exam
    from stetho.records.visit import Visit

    return Visit.of_exam(Exam.open(state.library.folder_of(key)))


def visits(state: State, key: str) -> dict[str, Any]:
    from stetho.web.patients.side_by_side import side_by_side

    return side_by_side(state.library, state.library.folder_of(key))


def correct(state: State, key: str, id: str, name: str = "", age: str = "") -> dict[str, str]:
    from stetho.records import changes

    changes.correct(state.library.folder_of(key), Patient.typed(id, name, age))
    return {"key": key}


def put_in_bin(state: State, key: str) -> dict[str, str]:
    from stetho.records import changes

    return {"key": key_of(changes.put_in_bin(state.library.folder_of(key)))}


def restore(state: State, key: str) -> dict[str, str]:
    from stetho.records import changes

    return {"key": key_of(changes.restore(state.library.folder_of(key)))}


def report(state: State, key: str) -> Response:
    from stetho.web.report import report_page

    page = report_page(_visit(state, key)).encode(errors="backslashreplace")
    return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})


def exports(state: State, key: str) -> Response:
    """Every format, in one archive."""
    from stetho.records.exports import Exports

    visit, content = _visit(state, key), io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        with Exports(Path(folder)) as files:
            files.add(visit)
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name)
    return Response(content.getvalue(), media_type="application/zip")
