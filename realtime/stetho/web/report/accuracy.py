"""How accurate the shipped models are, from the figures that `stetho-lab evaluate --json` gave for them."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from stetho.findings import MODES, kind_of
from stetho.models.model import shipped_path
from stetho.present.wording import probability_text

Figure = dict[str, Any]
_SMALLEST_GROUP = 20  # recordings; the share of fewer says little
# The title of each finding's main test, and what the titles of its groups end with.
_TESTS = {
    "murmur": ("Murmur, recordings", ""),
    "wheeze": ("SPRSound recordings, wheeze", ", wheeze"),
    "crackles": ("SPRSound recordings, crackles", ", crackles"),
}
_RHYTHM = ("Fibrillation's intervals flagged, in 20 s", "Children flagged as irregular")
_GROUP_WORDS = {
    "device": "one kind of stethoscope",
    "adult|physionet": "some adults",
    "infant|neonate": "babies",
    r"\bI/VI": "the softest murmurs",
    "ICBHI|KAUH|RRuJO": "people recorded elsewhere",
}


class Accuracy(NamedTuple):
    mode: str
    model: str
    rows: list[tuple[str, str]]
    """Empty for a model other than today's."""


def _figures(mode: str, model: str) -> dict[str, Figure]:
    """By name, and none for a model other than today's."""
    lines = shipped_path(mode).with_suffix(".jsonl").read_text("utf-8").splitlines()
    figures = {
        figure["name"]: figure for figure in map(json.loads, reversed(lines))
    }  # the first table counts
    return figures if all(figure["model"] == model for figure in figures.values()) else {}


def measured(mode: str, model: str) -> Accuracy:
    figures = _figures(mode, model)
    shares = ((words, figures[name]) for name, words in MODES[mode].quoted.items() if figures)
    return Accuracy(
        mode, model, [(words, "{value:.0%} ({low:.0%} to {high:.0%})".format_map(f)) for words, f in shares]
    )


def _wrong_share(figure: Figure) -> float:
    counts_the_right = figure["name"].endswith(("sensitivity", "specificity"))
    return 1 - figure["value"] if counts_the_right else figure["value"]


def _share_text(figure: Figure) -> str:
    return probability_text(_wrong_share(figure))


def _worst(figures: Iterable[Figure], *endings: str) -> str:
    groups = (one for one in figures if one["name"].endswith(endings) and one["count"] >= _SMALLEST_GROUP)
    worst = max(groups, key=_wrong_share)
    title = f"{worst['table']} {worst['name']}"
    known = (words for pattern, words in _GROUP_WORDS.items() if re.search(pattern, title, re.IGNORECASE))
    return _share_text(worst) + next((f" ({words})" for words in known), "")


def trust_sentence(name: str, mode: str, model: str) -> str:
    """How often that model misses the finding, and how often it reports one that is not there."""
    figures, words = _figures(mode, model), kind_of(name).words
    if not figures:
        return f"An earlier model listened for {words}, and how often it is wrong is not at hand."
    if name == "irregular_rhythm":
        heard, flagged = (figures[title]["value"] for title in _RHYTHM)
        return (
            f"It missed {probability_text(1 - heard)} of simulated irregular rhythms, "
            f"and reported one in {probability_text(flagged)} of children's recordings."
        )
    if name not in _TESTS:
        return f"How often it is wrong about {words} has not been measured."
    title, ending = _TESTS[name]
    # Specificity counts an unsure verdict as wrong, so it is no rate of false alarms.
    measure, erred = "false alarms", "raised a false alarm"
    if f"{title}: {measure}" not in figures:
        measure, erred = "specificity", "raised a false alarm or was unsure"
    missed, alarmed = (_share_text(figures[f"{title}: {one}"]) for one in ("sensitivity", measure))
    most_missed = _worst(figures.values(), f"{ending}: sensitivity")
    most_alarmed = _worst(figures.values(), f"{ending}: {measure}", f": called {name}")
    return (
        f"In children, it missed {missed} of recordings with {words}, and {erred} in {alarmed} of the others. "
        f"In its worst groups that was {most_missed} and {most_alarmed}."
    )
