"""The Review screen: one recording at a time, from an examination or from a lab run's errors."""

import json
from typing import Any

from starlette.datastructures import State
from starlette.responses import Response

from stetho.errors import InvalidValueError
from stetho.records.opinions import Opinion, save_opinion
from stetho.web.app.api import route
from stetho.web.review import labels
from stetho.web.review.cases import RUN, Case, exam_case, exam_contents, run_case, run_contents

LONGEST_REVIEWED_S = 2 * 3600
_RECENT = 12


def _case(state: State, key: str, item: str) -> Case:
    return run_case(state.review, item) if key == RUN else exam_case(state.library, key, item)


def _start(state: State) -> dict[str, Any]:
    recent = [row for row in state.library.rows() if row.readable][:_RECENT]
    return {
        "recent": [row.to_dict() | {"key": row.key} for row in recent],
        "run": state.review and run_contents(state.review),
    }


def _contents(state: State, key: str) -> dict[str, Any]:
    return run_contents(state.review) if key == RUN else exam_contents(state.library, key)


def _sound(state: State, key: str, item: str) -> Response:
    """A WAV, and after it what the viewer is told of it, so that the file is read once."""
    from stetho.web.viewer import carried, labelled_marks

    case = _case(state, key, item)
    recording, wav = carried(
        case.summary, label=case.name, longest_s=LONGEST_REVIEWED_S, given=labelled_marks(case.spans)
    )
    return Response(wav + json.dumps(recording).encode(), media_type="application/octet-stream")


def _describe(state: State, key: str, item: str) -> dict[str, Any]:
    return _case(state, key, item).to_dict()


def _save(state: State, key: str, item: str, opinion: dict[str, Any]) -> dict[str, Any]:
    case, given = _case(state, key, item), Opinion.from_dict(opinion)
    if not {*given.verdicts, *(mark.type for mark in given.marks)} <= case.mark_types.keys() | case.names:
        raise InvalidValueError("that is not a finding or a sound of this recording")
    if any(mark.start_s >= case.summary.duration_s for mark in given.marks):
        raise InvalidValueError("a mark lies past the end of the recording")
    return {"saved": save_opinion(case.opinions_path, given).saved}


def _tables(state: State) -> list[dict[str, Any]]:
    return [table.to_dict() for table in labels.tables(state.library, state.review)]


def _table(state: State, key: str) -> Response:
    for table in labels.tables(state.library, state.review):
        if table.key == key:
            return Response(table.csv(), media_type="text/csv")
    raise InvalidValueError("those labels are no longer here; reload the page")


routes = [
    route("/start", _start, "GET"),
    route("/tables", _tables, "GET"),
    route("/tables/{key}", _table, "GET"),
    route("/{key}", _contents, "GET"),
    route("/{key}/{item}", _describe, "GET"),
    route("/{key}/{item}/sound", _sound, "GET"),
    route("/{key}/{item}/opinion", _save),
]
