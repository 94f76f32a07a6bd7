"""Columns of numbers, as a serial monitor, a script or a spreadsheet saves them."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np

from stetho.arrays import Doubles, Floats
from stetho.errors import ChoiceError, StethoError
from stetho.limits import MAX_RATE_HZ, MAX_TABLE_BYTES, MIN_RATE_HZ
from stetho.sources.decoders import Decoded, in_turn
from stetho.sources.numbers import NUMBER, at_full_scale
from stetho.sources.pcm import SHORTEST_GAP_S

_LONGEST_GAP_S = 60
_ABSURD = 1e19  # more than any clock counts
_FEWEST_ROWS = 200  # a table of labels or results is shorter
_MOST_TITLE_LINES, _ALIKE_ROWS = 500, 20
_DELIMITERS = ("\t", ";", "|", ",", " ")
_CELL = re.compile(NUMBER.replace(r"\.", "[.,]"))
_UNITS_S = {"ns|nanos?(ec(ond)?s?)?": 1e-9, "[uµμ]s(ec)?|micros?(ec(ond)?s?)?": 1e-6}
_UNITS_S |= {"ms(ec)?|millis?(ec(ond)?s?)?": 1e-3, "s|sec(ond)?s?": 1.0}
_NO_SOUND = f"it holds no column of {_FEWEST_ROWS} or more samples; it may be labels or notes"


class _Layout(NamedTuple):
    first_line: int
    delimiter: str
    columns: list[int]
    """Those that hold numbers."""
    names: list[str]


def _cells(line: str, delimiter: str) -> list[str]:
    cells = line.split() if delimiter == " " else next(csv.reader([line[:10_000]], delimiter=delimiter), [])
    return [cell.strip() for cell in cells]


def _numeric(line: str, delimiter: str) -> list[int]:
    return [n for n, cell in enumerate(_cells(line, delimiter)) if _CELL.fullmatch(cell)]


def _layout(lines: list[str]) -> _Layout:
    """The table starts where many lines in a row have numbers in the same places."""
    body = lines[min(_MOST_TITLE_LINES, len(lines) // 2) :][:_ALIKE_ROWS]
    if all(map(_CELL.fullmatch, (line.strip(' "') for line in body))) and any(
        re.match(r'\s*"?(-0,|.*,0\d)|\s*"', line) for line in lines[len(lines) // 2 :][:_FEWEST_ROWS]
    ):
        delimiter = ";"  # one column with decimal commas: no whole number is written -0 or 05
    else:
        delimiter = next((one for one in _DELIMITERS if all(one in line for line in body)), " ")
    columns = max((_numeric(line, delimiter) for line in body), key=len)
    shapes = [_numeric(line, delimiter) == columns for line in lines[: _MOST_TITLE_LINES + _ALIKE_ROWS]]
    first = next((n for n in range(len(shapes)) if all(shapes[n : n + _ALIKE_ROWS])), None)
    if not columns or first is None:
        raise StethoError(_NO_SOUND)
    width = len(_cells(lines[first], delimiter))
    above = (_cells(line, delimiter) for line in lines[max(first - 2, 0) : first])  # names, and perhaps units
    headers = [cells for cells in above if len(cells) == width]
    return _Layout(first, delimiter, columns, [" ".join(row[n] for row in headers) for n in columns])


def _table(text: str) -> tuple[Doubles, list[str]]:
    """Of shape (columns, rows), and the columns' names."""
    lines = [line for line in text.splitlines() if line.strip(' \t;,|"\0\x1a')]
    if len(lines) < _FEWEST_ROWS:
        raise StethoError(_NO_SOUND)
    first, delimiter, columns, names = _layout(lines)
    for _ in range(_ALIKE_ROWS):  # a capture ends in the middle of a line, or with a few words
        if _numeric(lines[-1], delimiter) != columns:
            lines.pop()
    try:
        table = np.loadtxt(
            lines[first:] if delimiter == "," else (line.replace(",", ".") for line in lines[first:]),
            delimiter=None if delimiter == " " else delimiter,
            usecols=columns,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        odd = next((line for line in lines[first:] if _numeric(line, delimiter) != columns), lines[first])
        place = text.splitlines().index(odd) + 1
        raise StethoError(f"line {place}, {odd[:40]!r}, is not a row of numbers; mend or delete it") from None
    return np.where(np.abs(table) < _ABSURD, table, np.nan).T, names


def _counts_up(column: Doubles) -> bool:
    """As a time or a row number does. A board's clock may wrap, and a coarse one repeats itself."""
    steps = np.diff(column)
    return bool(np.count_nonzero(steps < 0) < np.count_nonzero(steps > 0) / 50)


def _unit_s(name: str, times: Doubles) -> float | None:
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    named = (unit_s for unit, unit_s in _UNITS_S.items() if any(re.fullmatch(unit, word) for word in words))
    return next(named, 1.0 if np.median(np.diff(times)) < 0.01 and (times % 1).any() else None)


def _timing(times_s: Doubles) -> tuple[float, dict[int, float]]:
    """The rate, and how many seconds are missing before each row at which the time jumps."""
    steps_s = np.diff(times_s)
    usual_s = np.median(steps_s[steps_s > 0])
    jumps = (steps_s < 0) | (steps_s > max(4 * usual_s, SHORTEST_GAP_S))
    gaps_s = {
        int(row) + 1: float(steps_s[row].clip(SHORTEST_GAP_S, _LONGEST_GAP_S))
        for row in np.flatnonzero(jumps)
    }
    return float(1 / steps_s[~jumps].mean()), gaps_s


def _with_gaps(frames: Floats, rate: int, gaps_s: dict[int, float]) -> Iterator[Floats]:
    for start, end in pairwise([0, *gaps_s, frames.shape[1]]):
        yield np.zeros((len(frames), round(gaps_s.get(start, 0) * rate)), np.float32)
        yield frames[:, start:end]


def columns(file: BinaryIO, rate: int | None) -> Decoded:
    """Each column that is neither a count nor a constant is a channel. A time column gives the rate."""
    if file.seek(0, 2) > MAX_TABLE_BYTES:
        raise StethoError(f"larger than the limit for text, {MAX_TABLE_BYTES // 2**20} MiB; split it")
    file.seek(0)
    content = file.read()
    table, names = _table(content.decode(json.detect_encoding(content), "replace"))
    counts = [n for n, column in enumerate(table) if _counts_up(column)]
    sound = [column for n, column in enumerate(table) if n not in counts and (column != column[0]).any()]
    if not sound:
        raise StethoError(_NO_SOUND)
    whole_counts = (n for n in counts if np.isfinite(table[n]).all())
    clocks = [table[n] * unit_s for n in whole_counts if (unit_s := _unit_s(names[n], table[n]))]
    timed_hz, gaps_s = _timing(clocks[0]) if clocks else (0.0, {})
    remarks = [f"Its time column jumps, so the sound has gaps: {len(gaps_s)}."] * bool(gaps_s)
    if clocks and not MIN_RATE_HZ <= round(timed_hz) <= MAX_RATE_HZ:
        raise StethoError(
            f"by its time column it has {timed_hz:.4g} rows a second, and sound needs "
            f"{MIN_RATE_HZ} to {MAX_RATE_HZ}; if that column is wrong, delete it and give --rate"
        )
    if clocks and not (rate and abs(rate / timed_hz - 1) < 0.02):
        rate = round(timed_hz)
    if not rate:
        raise ChoiceError("it has no time column in known units, so give its sample rate with --rate HZ")
    frames = at_full_scale(np.array(sound))
    length_s = frames.shape[1] / rate + sum(gaps_s.values())
    return Decoded(rate, len(frames), length_s, in_turn(_with_gaps(frames, rate, gaps_s)), remarks)
