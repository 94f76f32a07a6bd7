"""Results as pandas DataFrames. A figure that was not measured is NaN."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from stetho.arguments import wrong
from stetho.errors import InvalidValueError, StethoError, needing_extra
from stetho.findings import MODES
from stetho.results import Event, Summary

if TYPE_CHECKING:
    from pandas import DataFrame

Results = Summary | Mapping[str, Summary] | Iterable[Summary | Mapping[str, Summary] | StethoError]
_SAME_S = 0.003  # times are rounded to a millisecond
_LONGEST_SYSTOLE_S = 0.6
_BEAT_TIMES = (
    "s1_start_s",
    "s1_end_s",
    "s2_start_s",
    "s2_end_s",
    "systole_s",
    "diastole_s",
    "interval_s",
    "rate_bpm",
)


def _frame(rows: Iterable[dict[str, Any]], types: dict[str, Any]) -> "DataFrame":
    """`types` gives the columns that it has even with no rows."""
    with needing_extra("notebook"):
        from pandas import DataFrame

    frame = DataFrame(list(rows))
    columns = dict.fromkeys([*types, *frame.columns])
    return frame.reindex(columns=list(columns)).astype({name: kind for name, kind in types.items() if kind})


def _flat(results: Any) -> Iterator[Summary | StethoError]:
    if isinstance(results, Summary | StethoError):
        yield results
    elif isinstance(results, Iterable) and not isinstance(results, str | bytes):
        for result in results.values() if isinstance(results, Mapping) else results:
            yield from _flat(result)
    else:
        raise wrong("each result", "a Summary, from stetho.analyze or stetho.analyze_many", results)


def _summary_row(result: Summary | StethoError) -> dict[str, Any]:
    if isinstance(result, StethoError):
        return {"file": vars(result).get("file"), "error": str(result)}
    mode, row = MODES[result.mode], dict[str, Any]()
    for name, found in result.findings.items():
        row |= {f"{name}_verdict": found.verdict, f"{name}_probability": found.probability}
        row |= {f"{name}_{detail}": value for detail, value in found.details.items()}
    for name in (mode.rate_key, *mode.measures):
        row[name] = math.nan if (value := getattr(result, name)) is None else value
    plain = ("file", "mode", "duration_s", "quality", "channel", "model", "experimental")
    texts = {"advice": " ".join(result.advice), "remarks": " ".join(result.remarks)}
    return row | texts | {name: getattr(result, name) for name in plain}


def summary_table(results: Results) -> "DataFrame":
    """A DataFrame with a row for each Summary: its file, quality, rates, and each finding's verdict and probability.

    It takes what `analyze` or `analyze_many` gives. A file that could not be read gets a row with its `error`.
    """
    return _frame(
        map(_summary_row, _flat(results)), {"file": None, "mode": None, "duration_s": float, "quality": None}
    )


def event_table(results: Results) -> "DataFrame":
    """A DataFrame with a row for each marked sound of a Summary, or of many: its file, type, times and pitch."""
    summaries = (result for result in _flat(results) if isinstance(result, Summary))
    rows = (
        {
            "file": one.file,
            "mode": one.mode,
            "duration_s": round(event.end_s - event.start_s, 3),
            **event._asdict(),
        }
        for one in summaries
        for event in one.events
    )
    numbers = dict.fromkeys(("start_s", "end_s", "duration_s", "pitch_hz"), float)
    return _frame(rows, dict.fromkeys(("file", "mode", "type")) | numbers)


def _beat_rows(summary: Summary) -> Iterator[dict[str, Any]]:
    sounds: list[Event | None] = [event for event in summary.events if event.type in ("S1", "S2")]
    murmurs_s = [(event.start_s + event.end_s) / 2 for event in summary.events if event.type == "murmur"]
    sure_lengths_s = chain.from_iterable(summary.beat_intervals_s)
    awaited_s = next(sure_lengths_s, math.nan)
    for first, second, following in zip(sounds, [*sounds[1:], None], [*sounds[2:], None, None], strict=False):
        if not first or first.type != "S1":
            continue
        row: dict[str, Any] = {"s1_start_s": first.start_s, "s1_end_s": first.end_s}
        if second and second.type == "S2" and second.start_s - first.start_s < _LONGEST_SYSTOLE_S:
            row |= {"s2_start_s": second.start_s, "s2_end_s": second.end_s}
        end_s = row.get("s2_end_s", first.end_s)
        # The summary lists the lengths of the sure beats in order, from the middle of one S1 to that of the next.
        if following and "s2_end_s" in row:
            length_s = (following.start_s + following.end_s - first.start_s - first.end_s) / 2
            if abs(length_s - awaited_s) < _SAME_S:
                systole_s, end_s = round(row["s2_start_s"] - first.start_s, 3), following.start_s
                row |= {"systole_s": systole_s, "diastole_s": round(awaited_s - systole_s, 3)}
                row |= {"interval_s": awaited_s, "rate_bpm": round(60 / awaited_s, 1)}
                awaited_s = next(sure_lengths_s, math.nan)
        yield row | {"murmur_marked": bisect_left(murmurs_s, first.start_s) < bisect_left(murmurs_s, end_s)}


def beat_table(summary: Summary) -> "DataFrame":
    if not MODES[summary.mode].has_beats:
        raise InvalidValueError(
            f'a {summary.mode} summary has no beats; analyse with mode="heart", or use stetho.event_table'
        )
    return _frame(_beat_rows(summary), dict.fromkeys(_BEAT_TIMES, float) | {"murmur_marked": bool})
