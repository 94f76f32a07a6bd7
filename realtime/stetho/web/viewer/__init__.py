"""The one viewer of a recording, for pages that have no server: the report, a notebook and the lab's pages."""

import base64
import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from markupsafe import Markup

from stetho.arrays import Floats
from stetho.records.excerpt import LONGEST_EXCERPT_S
from stetho.records.opinions import Opinion
from stetho.results import Summary
from stetho.web.viewer.recording import carried, labelled_marks, listeners_marks

_IMPORT = re.compile(r'^import .* from "\./(.*)";\n', re.MULTILINE)
_ELEMENT = Markup(
    "<stetho-viewer data-recording='{}'>"
    '<audio controls preload="none" aria-label="{}" src="data:audio/wav;base64,{}"></audio>'
    '<div slot="beside">{}</div></stetho-viewer>'
)


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def theme_css() -> Markup:
    """The colours, type and spacing that the app uses."""
    return Markup(_text("theme.css"))


@cache
def viewer_code() -> Markup:
    """The viewer's modules as one, each after those that it imports. So no two may declare the same name."""
    modules = {"styles.js": f"const STYLES = {json.dumps([_text('theme.css'), _text('viewer.css')])};\n"}

    def add(name: str) -> None:
        if name not in modules:
            for imported in _IMPORT.findall(code := _text(name)):
                add(imported)
            modules[name] = _IMPORT.sub("", code)

    add("viewer.js")
    return Markup("".join(modules.values()))


def viewer_script() -> str:
    """A page needs it once, and more do no harm."""
    return f'<script type="module">{viewer_code()}</script>'


def viewer_html(
    summary: Summary,
    sound: tuple[Floats, int] | None = None,
    *,
    label: str = "",
    longest_s: int = LONGEST_EXCERPT_S,
    labelled: Sequence[tuple[float, float, str]] = (),
    opinions: Sequence[Opinion] = (),
    beside: str = "",
) -> str:
    """One element that carries up to `longest_s` of the sound. Where no script runs, it is a plain player.

    `sound` is the samples and their rate, for a summary with no file. `labelled` gives start, end and label.
    `beside` is text, or Markup, to stand by the averaged beat.
    """
    given = [*labelled_marks(labelled), *map(listeners_marks, opinions)]
    recording, wav = carried(summary, sound, label=label, longest_s=longest_s, given=given)
    # In single quotes, the JSON's own need no escape, which would double its size.
    described = json.dumps(recording, separators=(",", ":"))
    quoted = Markup(re.sub("[&'<>]", lambda match: f"\\u{ord(match[0]):04x}", described))
    encoded = Markup(base64.b64encode(wav).decode())
    return str(_ELEMENT.format(quoted, f"Sound of {recording['label']}", encoded, beside))
