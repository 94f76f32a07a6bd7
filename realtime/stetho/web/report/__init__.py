"""One self-contained page of a patient's results."""

import base64
import hashlib
from datetime import datetime
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from stetho.analysis.irregularity import LONGEST
from stetho.errors import printable
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.records.visit import Visit
from stetho.web.report import accuracy, standing, takes
from stetho.web.viewer import viewer_code


def _text(value: object) -> object:
    return value if isinstance(value, Markup) or not isinstance(value, str) else printable(value)


def _css_string(text: str) -> Markup:
    return Markup('"{}"'.format("".join(f"\\{ord(character):06x} " for character in printable(text))))


def _interval_dots(visit: Visit) -> list[float]:
    """The lengths of the beats that the rhythm was judged from."""
    runs = [run for summary in standing.kept_summaries(visit.results) for run in summary.beat_intervals_s]
    dots: list[float] = []
    room = LONGEST
    for run in reversed(runs):
        if room > 0:
            dots[:0] = run[-room:]
        room -= len(run) + 1
    return dots


@cache
def _template() -> Template:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["css_string"] = _css_string
    script_hash = base64.b64encode(hashlib.sha256(viewer_code().encode()).digest()).decode()
    pages.globals |= {"modes": MODES, "kind_of": kind_of, "wording": wording, "standing": standing}
    pages.globals |= {"shown_of": takes.shown, "script": viewer_code(), "script_hash": script_hash}
    return pages.get_template("report/page.html")


def report_page(visit: Visit, title: str | None = None) -> str:
    summaries = [take.summary for result in visit.results for take in result.takes if take.summary]
    return _template().render(
        visit=visit,
        title=title or visit.title,
        intervals=_interval_dots(visit),
        models=[accuracy.measured(*model) for model in dict.fromkeys((s.mode, s.model) for s in summaries)],
        written=datetime.now(),
    )
