"""The list of examinations, and the folders that it is made from."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from starlette.datastructures import State
from starlette.responses import Response

from stetho.errors import StethoError, printable
from stetho.present import wording
from stetho.records.library import Library
from stetho.records.rows import VERDICT_OF, Query, Row, rows_as_csv

_FIRST_WAIT_S, _LATER_WAIT_S = 0.4, 2.0  # then the page shows what has been read, and asks again
_MOST_DAYS = 10_000


def shown(row: Row) -> dict[str, Any]:
    texts = ("patient", "name", "age", "protocol", "findings", "notes", "listeners", "folder")
    return {name: printable(getattr(row, name)) for name in texts} | {
        "key": row.key,
        "started": row.started.isoformat(),
        "result": row.result,
        "verdict": VERDICT_OF[row.result],
        "sign": wording.SIGNS[VERDICT_OF[row.result]],
        **{name: getattr(row, name) for name in ("readable", "complete", "simulated", "binned")},
    }


def _shelves(library: Library, rows: list[Row]) -> dict[str, list[Row]]:
    real = not library.simulated
    return {
        "records": library.shelf(rows),
        "bin": library.shelf(rows, binned=True),
        "simulated": library.shelf(rows, simulated=True) * real,
        "simulated-bin": library.shelf(rows, simulated=True, binned=True) * real,
    }


def _query(text: str, results: str, days: int) -> Query:
    """`results` are joined by commas."""
    return Query(text, [result for result in results.split(",") if result], min(max(days, 0), _MOST_DAYS))


def page_of_rows(
    state: State,
    shelf: str = "records",
    text: str = "",
    results: str = "",
    days: int = 0,
    most: int = 100,
    afresh: bool = True,
    waiting: bool = False,
) -> dict[str, Any]:
    """While the user types, the folders are not looked at `afresh` for each letter."""
    library, query = state.library, _query(text, results, days)
    listing = library.refresh(_LATER_WAIT_S if waiting else _FIRST_WAIT_S) if afresh else library.listing()
    shelves = _shelves(library, listing.rows)
    of_any_result = replace(query, results=()).of(shelves.get(shelf, ()))
    found = Query(results=query.results).of(of_any_result)
    counts = {result: len(Query(results=[result]).of(of_any_result)) for result in VERDICT_OF}
    return {
        "rows": [shown(row) for row in found[:most]],
        "found": len(found),
        "results": [
            {"result": result, "verdict": verdict, "sign": wording.SIGNS[verdict], "count": counts[result]}
            for result, verdict in VERDICT_OF.items()
        ],
        "shelves": {name: len(rows) for name, rows in shelves.items()},
        "unread": listing.unread,
        "problems": list(map(printable, listing.problems)),
        "caveat": wording.DOES_NOT_RULE_OUT,
        "demo": library.simulated,
    }


def as_csv(
    state: State, shelf: str = "records", text: str = "", results: str = "", days: int = 0
) -> Response:
    rows = _shelves(state.library, state.library.refresh().rows).get(shelf, ())
    return Response(rows_as_csv(_query(text, results, days).of(rows)), media_type="text/csv")


def known_patients(state: State) -> list[dict[str, str]]:
    return [{"id": printable(one.id), "name": printable(one.name)} for one in state.library.patients()]


def folders(state: State) -> dict[str, Any]:
    others = [
        {"folder": printable(place.folder), "found": place.folder.is_dir()}
        for place in state.library.other_places()
    ]
    return {"own": printable(state.library.folder), "others": others}


def add_folder(state: State, folder: str) -> dict[str, Any]:
    """Windows puts quotes around a path that is copied."""
    try:
        path = Path(folder.strip().strip("\"'")).expanduser()
    except RuntimeError:  # an unknown user's home
        path = Path()
    if not path.is_absolute():
        raise StethoError(f"give the folder's whole path, such as {Path.home() / 'recordings'}")
    state.library.add_folder(path)
    return folders(state)


def forget_folder(state: State, folder: str) -> dict[str, Any]:
    for place in state.library.other_places():
        if printable(place.folder) == folder:
            state.library.forget_folder(place.folder)
    return folders(state)
