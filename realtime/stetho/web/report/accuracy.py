"""How accurate the shipped models are, from the figures that `stetho-lab evaluate --json` gave for them."""

import json
from typing import NamedTuple

from stetho.findings import MODES
from stetho.models.model import shipped_path


class Accuracy(NamedTuple):
    mode: str
    model: str
    rows: list[tuple[str, str]]
    """Empty for a model other than today's."""


def measured(mode: str, model: str) -> Accuracy:
    lines = shipped_path(mode).with_suffix(".jsonl").read_text("utf-8").splitlines()
    figures = {
        figure["name"]: figure for figure in map(json.loads, reversed(lines))
    }  # the first table counts
    if any(figure["model"] != model for figure in figures.values()):
        return Accuracy(mode, model, [])
    shares = ((words, figures[name]) for name, words in MODES[mode].quoted.items())
    return Accuracy(
        mode, model, [(words, "{value:.0%} ({low:.0%} to {high:.0%})".format_map(f)) for words, f in shares]
    )
