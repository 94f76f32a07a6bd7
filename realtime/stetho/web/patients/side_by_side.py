"""An examination beside the same patient's others, site by site, as plain data."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from stetho.errors import StethoError, printable
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.records.exam import Exam
from stetho.records.library import Library
from stetho.records.patient import same_for_one_patient
from stetho.records.reading import read_row, row_of_visit, said_of
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit
from stetho.web.patients.listing import shown

MOST_VISITS = 24
_PATIENCE_S = 2.0


def _finding(result: SiteResult, name: str) -> dict[str, str]:
    verdict, details = result.verdict(name), ""
    for take in result.takes:
        if verdict == take.verdict(name) == "present" and take.summary:
            found = take.summary.findings[name]
            details = "; ".join(
                filter(None, [wording.strength_text(name, found), wording.details_text(name, found)])
            )
    text = wording.sentence_case(wording.verdict_text(name, verdict))
    return {
        "verdict": verdict,
        "sign": wording.SIGNS[verdict],
        "text": printable(text),
        "details": printable(details),
    }


def _site(folder: Path, number: int, result: SiteResult) -> dict[str, Any]:
    names = [name for name in result.names if not kind_of(name).optional or result.verdict(name) == "present"]
    summary, mode = result.summary, MODES[result.site.mode]
    remarks = [
        *(summary.advice if summary and not result.judged else ()),
        *(summary.remarks if summary else ()),
        *(take.fault for take in result.takes if take.fault),
        *(f"A take was {take.standing}" for take in result.takes if take.set_aside),
    ]
    rate = summary and summary.rate_per_min and wording.rate_text(result.site.mode, summary.rate_per_min)
    return {
        "number": number,
        "missing": wording.sentence_case(result.missing),
        "findings": [_finding(result, name) for name in names if summary],
        "rate": f"{mode.rate_name} {rate}" if rate else "",
        "remarks": list(map(printable, remarks)),
        "notes": list(map(printable, result.notes)),
        "listeners": [printable(said.text) for said in said_of(folder, result)],
        "playable": any(take.summary for take in result.takes),
    }


def _by_site(visits: dict[Path, Visit]) -> list[dict[str, Any]]:
    """Sites of one name and organ share a line. A protocol that visits a site twice gets two."""
    lines: dict[tuple[str, str, int], list[dict[str, Any] | None]] = {}
    for column, (folder, visit) in enumerate(visits.items()):
        seen: Counter[tuple[str, str]] = Counter()
        for number, result in enumerate(visit.results):
            seen[site := (result.site.name, result.site.mode)] += 1
            lines.setdefault((*site, seen[site]), [None] * len(visits))[column] = _site(
                folder, number, result
            )
    in_order = sorted(lines.items(), key=lambda line: list(MODES).index(line[0][1]))
    return [{"site": printable(name), "mode": mode, "visits": cells} for (name, mode, _), cells in in_order]


def side_by_side(library: Library, folder: Path) -> dict[str, Any]:
    """All that is shown is read from the folders now. The index only says which they are."""
    row = read_row(folder)
    page = {"examination": shown(row), "demo": library.simulated}
    if not row.readable:
        return page
    unread = library.refresh(_PATIENCE_S).unread
    exam, everyone = Exam.open(folder), library.visits(row)
    first = max(min(everyone.index(row) - MOST_VISITS // 2, len(everyone) - MOST_VISITS), 0)
    visits = {}
    for one in everyone[first : first + MOST_VISITS]:
        with suppress(StethoError):  # it was moved meanwhile
            visits[Path(one.folder)] = Visit.of_exam(Exam.open(Path(one.folder)))
    visit = Visit.of_exam(exam)
    names = {same_for_one_patient(one.name): printable(one.name) for one in everyone if one.name}
    return page | {
        "headlines": [
            {"verdict": one.verdict, "sign": wording.SIGNS[one.verdict]}
            | {"lead": printable(one.lead), "where": printable(one.where)}
            for one in visit.findings
            if not kind_of(one.name).optional or one.verdict == "present"
        ],
        "caveat": wording.DOES_NOT_RULE_OUT * any(one.any_absent for one in visits.values()),
        "devices": list(map(printable, visit.devices)),
        "corrections": [{key: printable(text) for key, text in one.items()} for one in exam.corrections],
        "names": list(names.values()),
        "visits": [shown(row_of_visit(*one)) for one in visits.items()],
        "visitCount": len(everyone),
        "unread": unread,
        "sites": _by_site(visits),
    }
