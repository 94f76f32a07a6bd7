"""What the report shows of one take."""

from typing import NamedTuple

from markupsafe import Markup

from stetho.errors import StethoError
from stetho.findings import kind_of
from stetho.records.excerpt import LONGEST_EXCERPT_S, chosen_spans
from stetho.records.opinions import Opinion, opinions_path, read_opinions
from stetho.results import Summary
from stetho.web.viewer import viewer_html

_MOST_NAMED = 24


class Shown(NamedTuple):
    viewer: Markup
    """With the take's facts, or those alone if its sound is lost."""
    opinions: list[Opinion]
    notes: list[str]


def _clock(time_s: float) -> str:
    hours, rest = divmod(round(time_s), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def _listed(spans: list[tuple[float, float]]) -> str:
    more = f" and {len(spans) - _MOST_NAMED} more" * (len(spans) > _MOST_NAMED)
    return ", ".join(f"{_clock(start_s)} to {_clock(end_s)}" for start_s, end_s in spans[:_MOST_NAMED]) + more


def _whereabouts(summary: Summary) -> list[str]:
    """For a recording that is too long to carry whole."""
    if summary.duration_s <= LONGEST_EXCERPT_S:
        return []
    spans = chosen_spans(summary, LONGEST_EXCERPT_S)
    carried = _listed([(start_s, min(end_s, summary.duration_s)) for start_s, end_s in spans])
    notes = [f"This page carries {carried}. The results are for all {_clock(summary.duration_s)}."]
    for name in summary.findings:
        placements = (one for one in summary.placements if name in one.findings)
        if heard := [
            (one.start_s, one.end_s) for one in placements if one.findings[name].verdict == "present"
        ]:
            notes.append(f"{kind_of(name).words.capitalize()} heard within {_listed(heard)}.")
    return notes


def opinions_of(summary: Summary) -> tuple[list[Opinion], list[str]]:
    """With a note if they cannot be read."""
    try:
        return read_opinions(opinions_path(summary.file)) if summary.file else [], []
    except StethoError as error:
        return [], [f"Listeners' opinions are left out: {error}."]


def shown(summary: Summary, site: str, facts: Markup) -> Shown:
    opinions, notes = opinions_of(summary)
    try:
        viewer = Markup(viewer_html(summary, label=site, opinions=opinions, beside=facts))
    except StethoError:  # the take's fault names a file that is lost
        return Shown(facts, opinions, notes)
    return Shown(viewer, opinions, notes + _whereabouts(summary))
