"""How accurate the shipped models are, from the figures that `stetho-lab evaluate --json` gave for them."""

import json
from typing import NamedTuple

from stetho.models.model import load_model, shipped_path

# The figures that a report quotes, and its words for them.
QUOTED = {
    "heart": {
        "Murmur, recordings: sensitivity": "Children's recordings with a murmur in which it was heard",
        "Murmur recordings called absent": "… in which it said that none was heard",
        "Murmur-free recordings called present": "Children's recordings without a murmur in which it reported one",
        "Adult murmur, unseen source: sensitivity": "Adults with valve disease in whom it heard a murmur",
    },
    "lung": {
        "SPRSound recordings, wheeze: sensitivity": "Children's recordings with a wheeze in which it was heard",
        "SPRSound recordings, wheeze: specificity": "… without a wheeze in which it said that none was heard",
        "SPRSound recordings, crackles: sensitivity": "Children's recordings with crackles in which they were heard",
        "SPRSound recordings, crackles: specificity": "… without crackles in which it said that none were heard",
        "Unseen hospital (KAUH), wheeze: sensitivity": "Wheezes heard in another hospital's patients, mostly adults",
        "Unseen hospital (KAUH), crackles: sensitivity": "Crackles heard in those patients",
    },
}


class Accuracy(NamedTuple):
    mode: str
    model: str
    rows: list[tuple[str, str]]
    """Empty for a model other than today's."""


def measured(mode: str, model: str) -> Accuracy:
    if model != load_model(mode).identity:
        return Accuracy(mode, model, [])
    lines = shipped_path(mode).with_suffix(".jsonl").read_text("utf-8").splitlines()
    figures = {
        figure["name"]: figure for figure in map(json.loads, reversed(lines))
    }  # the first table counts
    shares = ((words, figures[name]) for name, words in QUOTED[mode].items())
    return Accuracy(
        mode, model, [(words, "{value:.0%} ({low:.0%} to {high:.0%})".format_map(f)) for words, f in shares]
    )
