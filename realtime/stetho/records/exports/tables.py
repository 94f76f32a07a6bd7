"""Rows for spreadsheets, Audacity's label tracks and CirCor's segmentation files."""

from collections.abc import Iterator
from typing import Any

from stetho.errors import printable
from stetho.present import wording
from stetho.records.visit import SiteResult, Visit
from stetho.results import Summary

COLUMNS = {
    "summaries": (
        *(
            "file",
            "site",
            "mode",
            "duration_s",
            "quality",
            "finding",
            "verdict",
            "probability",
            "decided_at_s",
            "details",
        ),
        *(
            "heart_rate_bpm",
            "breath_rate_per_min",
            "systolic_interval_s",
            "diastolic_interval_s",
            "beat_variation_ms",
        ),
        *("advice", "notes", "patient", "model", "experimental"),
    ),
    "events": ("file", "site", "type", "start_s", "end_s", "pitch_hz"),
}
_STATES = {"S1": 1, "S2": 3}
_LONGEST_BETWEEN_S = {1: 0.6, 3: 2.0}  # a longer systole or diastole means that beats were missed


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def rows(table: str, visit: Visit, result: SiteResult) -> Iterator[dict[str, Any]]:
    """One row for each finding, or for each event."""
    summary, site = result.summary, result.site
    place: dict[str, Any] = {
        "file": summary.file if summary else "",
        "site": site.name if site.code or visit.started else "",
    }
    about = {**place, "mode": site.mode, "notes": " | ".join(result.notes), "patient": visit.patient}
    if table == "events":
        found = [place | event.to_dict() for event in summary.events] if summary else []
    elif summary:
        whole: dict[str, Any] = summary.to_dict() | about | {"advice": " ".join(summary.advice)}
        found = [
            whole | whole["findings"][name] | {"finding": name, "details": wording.details_text(finding)}
            for name, finding in summary.findings.items()
        ]
    else:
        found = [about | {"verdict": "unsure", "advice": result.missing}]
    return ({key: _cell(value) for key, value in row.items()} for row in found)


def audacity_labels(summary: Summary) -> str:
    return "".join(
        f"{event.start_s:.6f}\t{event.end_s:.6f}\t{printable(event.type)}\n" for event in summary.events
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
