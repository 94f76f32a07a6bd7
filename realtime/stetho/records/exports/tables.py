"""Rows for spreadsheets, Audacity's label tracks and CirCor's segmentation files."""

from collections.abc import Iterator
from typing import Any

from stetho.errors import printable
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.records.spreadsheet import cell
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit
from stetho.results import Event, Summary, as_plain

_OF_A_FINDING = ("finding", "verdict", "probability", "decided_at_s", "details")
_MEASURES = (
    *(mode.rate_key for mode in MODES.values()),
    *(key for mode in MODES.values() for key in mode.measures),
)
_ABOUT = ("advice", "notes", "patient", "model", "experimental", "remarks", "channel", "take")
_COMBINED = ("site_verdict", "patient_verdict", "headline")
COLUMNS = {
    "summaries": (
        "file",
        "site",
        "mode",
        "duration_s",
        "quality",
        *_OF_A_FINDING,
        *_MEASURES,
        *_ABOUT,
        *_COMBINED,
        "age",
        "simulated",
    ),
    "events": ("file", "site", "type", "start_s", "end_s", "pitch_hz", "take"),
}
_STATES = {"S1": 1, "S2": 3}
_LONGEST_BETWEEN_S = {1: 0.6, 3: 2.0}  # a longer systole or diastole means that beats were missed


def _finding_rows(visit: Visit, result: SiteResult) -> Iterator[dict[str, Any]]:
    """One for each finding of each take, and for a site with no result, one more that says why."""
    takes = [(take, take.summary) for take in result.takes if take.summary]
    for overall in (one for one in visit.findings if one.mode == result.site.mode):
        name = overall.name
        shared = {
            "mode": result.site.mode,
            "finding": name,
            "notes": " | ".join(result.notes),
            "patient": visit.patient,
            "age": visit.age,
            "simulated": visit.simulated or "",
        }
        shared |= dict(zip(_COMBINED, (result.verdict(name), overall.verdict, overall.headline), strict=True))
        for take, summary in takes:
            if found := summary.findings.get(name):
                texts = {
                    "advice": " ".join(summary.advice),
                    "remarks": " ".join([*summary.remarks, take.fault]).strip(),
                }
                values = {key: getattr(summary, key) for key in COLUMNS["summaries"] if hasattr(summary, key)}
                own = {
                    "verdict": take.verdict(name),
                    "details": wording.details_text(name, found),
                    "take": take.standing,
                }
                yield values | as_plain(found) | texts | own | shared
        if name not in result.names or (result.missing and not (takes and result.missing == "unfinished")):
            yield shared | {
                "verdict": "unsure",
                "advice": result.missing or wording.verdict_text(name, "unsure"),
            }


def _event_rows(result: SiteResult) -> Iterator[dict[str, Any]]:
    for take in result.takes:
        if summary := take.summary:
            yield from (
                {"file": summary.file, "take": take.standing, **event.to_dict()} for event in summary.events
            )


def rows(table: str, visit: Visit) -> Iterator[dict[str, Any]]:
    for result in visit.results:
        site = {"site": result.site.name if result.site.code or visit.started else ""}
        for row in _event_rows(result) if table == "events" else _finding_rows(visit, result):
            yield {key: cell(value) for key, value in (row | site).items()}


def audacity_labels(summary: Summary) -> str:
    """A finding with no events of its own, such as a rhythm, spans the placement in which it was heard."""
    spans = [
        Event(name, placement.start_s, placement.end_s)
        for placement in summary.placements
        for name, found in placement.findings.items()
        if found.verdict == "present" and not kind_of(name).mark
    ]
    return "".join(
        f"{one.start_s:.6f}\t{one.end_s:.6f}\t{printable(one.type)}\n" for one in (*summary.events, *spans)
    )


def circor_states(summary: Summary) -> str:
    """Start, end and state, with no holes: 1 is S1, 2 systole, 3 S2, 4 diastole and 0 not segmented."""
    spans, done_s, last = [], 0.0, 0
    for event in (event for event in summary.events if event.type in _STATES):
        state, start_s = _STATES[event.type], max(event.start_s, done_s)
        follows = last not in (0, state) and start_s - done_s <= _LONGEST_BETWEEN_S[last]
        spans += [(done_s, start_s, last + 1 if follows else 0), (start_s, event.end_s, state)]
        done_s, last = max(done_s, event.end_s), state
    spans.append((done_s, summary.duration_s, 0))
    return "".join(
        f"{start_s:.3f}\t{end_s:.3f}\t{state}\n" for start_s, end_s, state in spans if end_s > start_s
    )
