"""One self-contained page of a patient's results."""

import base64
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from stetho.errors import StethoError, printable
from stetho.findings import MODES
from stetho.present import wording
from stetho.records.visit import Visit
from stetho.results import Summary
from stetho.web.report import accuracy
from stetho.web.report.pictures import Pictures, interval_dots


def _text(value: object) -> object:
    return value if isinstance(value, Markup) or not isinstance(value, str) else printable(value)


def _pictures(summary: Summary) -> Pictures | None:
    try:
        return Pictures(summary)
    except StethoError:  # the take's fault names a file that is lost
        return None


def report_page(visit: Visit, title: str | None = None) -> str:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["base64"] = lambda content: Markup(base64.b64encode(content).decode())
    summaries = [take.summary for result in visit.results for take in result.takes if take.summary]
    return pages.get_template("page.html").render(
        visit=visit,
        title=title or visit.title,
        pictures_of=_pictures,
        modes=MODES,
        intervals=interval_dots(visit),
        models=[accuracy.measured(*model) for model in dict.fromkeys((s.mode, s.model) for s in summaries)],
        written=datetime.now(),
        wording=wording,
    )
