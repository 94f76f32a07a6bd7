"""What the rows of one recording say was heard in it: merged where they agree, and named where they do not."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from stetho.errors import StethoError, printable
from stetho_lab.datasets.record import Span
from stetho_lab.own_labels.sheet import Row
from stetho_lab.own_labels.words import (
    ANSWERS,
    UNKNOWN,
    Renames,
    denied,
    key,
    means_nothing_heard,
    our_finding,
)

LONGEST_LABEL = 40
_SLIP_S = 0.05  # neighbouring stretches that were marked by hand overlap by this much


class Claim(NamedTuple):
    row: Row
    label: str
    heard: bool | None
    """If not, `label` is the likes of `normal` or `no wheeze`. None is for a finding that is not known, or for all."""
    times_s: tuple[float, float] | None


def _seconds(text: str) -> float:
    """Such as 1.5, 1,5 or 0:01.5."""
    if not text:
        raise StethoError("an event needs both a start and an end")
    if not (
        match := re.fullmatch(
            r"(?:(?:(\d+):)?(\d+):)?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?) ?s?",
            unicodedata.normalize("NFKC", text),
        )
    ):
        raise StethoError(f"{text!r} is not a time in seconds")
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3].replace(",", "."))


def claims_of(row: Row, renamed: Renames) -> list[Claim]:
    cells = row.cells
    times_s = (_seconds(cells["start"]), _seconds(cells["end"])) if cells["start"] or cells["end"] else None
    if times_s and times_s[0] >= times_s[1]:
        raise StethoError("the event does not end after it starts")
    claims = [
        Claim(row, name, None if key(name) in UNKNOWN else not means_nothing_heard(name), times_s)
        for name in renamed.labels_in(cells["label"])
    ]
    for name, answer in row.answers.items():
        if key(answer) not in ANSWERS:
            raise StethoError(
                f"{name} is {answer!r}, and not yes, no or unknown; say which it means, as in --rename '{answer}=yes'"
            )
        heard = ANSWERS[key(answer)]
        claims.append(Claim(row, f"no {name}" if heard is False else name, heard, times_s))
    if any(len(claim.label) > LONGEST_LABEL or printable(claim.label) != claim.label for claim in claims):
        raise StethoError(f"a label must be at most {LONGEST_LABEL} printable characters")
    return claims


def merged_spans(claims: Sequence[Claim]) -> tuple[Span, ...]:
    """Stretches of one label that repeat, overlap or touch are one."""
    spans: list[Span] = []
    for label, (start_s, end_s) in sorted((c.label, c.times_s) for c in claims if c.heard and c.times_s):
        if spans and spans[-1].label == label and start_s <= spans[-1].end_s:
            spans[-1] = spans[-1]._replace(end_s=max(end_s, spans[-1].end_s))
        else:
            spans.append(Span(start_s, end_s, label))
    return tuple(sorted(spans))


def _denies(claim: Claim, finding: str) -> bool:
    """`no wheeze` denies a wheeze, and `normal` any finding."""
    named = denied(claim.label)
    return claim.heard is False and (not named or key(our_finding(named) or named) == key(finding))


def _overlapping(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Each stretch with the furthest-reaching earlier one of the other kind, if they overlap by more than a slip."""
    furthest: dict[bool | None, tuple[float, Claim]] = {}
    for (start_s, end_s), claim in sorted(
        ((c.times_s, c) for c in claims if c.times_s), key=lambda pair: pair[0]
    ):
        reach_s, other = furthest.get(not claim.heard, (start_s, claim))
        if min(reach_s, end_s) - start_s > min(_SLIP_S, (end_s - start_s) / 2):
            yield other, claim
        if end_s > furthest.get(claim.heard, (0.0, claim))[0]:
            furthest[claim.heard] = end_s, claim


def contradictions(claims: Sequence[Claim], findings: Sequence[str]) -> Iterator[tuple[Claim, Claim]]:
    for finding in sorted({claim.label for claim in claims if claim.heard}.intersection(findings)):
        having = [claim for claim in claims if claim.heard and claim.label == finding]
        lacking = [claim for claim in claims if _denies(claim, finding)]
        yield from ((having[0], claim) for claim in lacking if not claim.times_s)
        yield from _overlapping([*having, *lacking])


def described(claim: Claim) -> str:
    return claim.label + (" from {:g} to {:g} s".format(*claim.times_s) if claim.times_s else "")


def places(rows: Sequence[Row]) -> str:
    """Such as "labels.csv, rows 2, 6"."""
    parts = []
    for origin, same in groupby(sorted({(row.origin, row.number) for row in rows}), lambda place: place[0]):
        numbers = [str(number) for _, number in same]
        parts.append(f"{origin}, row{'s' * (len(numbers) > 1)} {', '.join(numbers)}")
    return " and ".join(parts)
