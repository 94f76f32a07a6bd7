"""A summary as Jupyter shows it: the words of `stetho analyze`, and the report's viewer."""

from html import escape

from stetho.errors import StethoError, printable
from stetho.present import wording
from stetho.results import Summary
from stetho.web.viewer import viewer_html, viewer_script

_LONGEST_S = 60  # the sound is saved in the notebook


def _viewer(summary: Summary) -> str:
    try:
        return viewer_html(summary, summary.sound, longest_s=_LONGEST_S) + viewer_script()
    except StethoError:
        return "<p><em>Its sound is not at hand, so it cannot be drawn.</em></p>"


def summary_html(summary: Summary) -> str:
    lines = wording.summary_lines(summary.to_dict() | {"file": summary.file or "Sound"})
    title, *told = (escape(printable(line.strip())) for line in lines)
    items = "".join(f"<li>{line}</li>" for line in told)
    return (
        f"<div><p><strong>{title}</strong></p><ul>{items}</ul>{_viewer(summary)}"
        f"<p><small>{wording.NOT_A_MEDICAL_DEVICE}</small></p></div>"
    )
