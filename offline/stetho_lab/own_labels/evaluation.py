"""Scores any model against a user's own labels."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import onnxruntime

from stetho.errors import StethoError
from stetho.models.model import load_model, shipped_path
from stetho_lab.cache import file_digest
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.comparison import Comparison, hear_as_labelled, names_in
from stetho_lab.scoring.page import Page

HEARD_KEY = "stetho_lab.heard"


def digests_heard_by(model_path: Path) -> set[str]:
    session = onnxruntime.InferenceSession(model_path.read_bytes(), providers=["CPUExecutionProvider"])
    return set(session.get_modelmeta().custom_metadata_map.get(HEARD_KEY, "").split())


def _any_known(recordings: list[Recording], labels: Collection[str]) -> bool:
    return any(label in one.findings for one in recordings for label in labels)


def _strangers(
    recordings: list[Recording], labels: Collection[str], model_path: Path, warnings: list[str]
) -> list[Recording]:
    if not _any_known(recordings, labels):
        raise StethoError(f"{' and '.join(labels)} is unknown for every recording, so nothing can be scored")
    heard = digests_heard_by(model_path)
    known = {one.patient for one in recordings if heard and file_digest(one.path) in heard}
    if not _any_known(strangers := [one for one in recordings if one.patient not in known], labels):
        warnings.append("The model was trained on every one of these patients, so these figures flatter it.")
        return recordings
    if known:
        warnings.append(f"Left out {len(known)} of the patients, because the model was trained on them.")
    return strangers


def evaluate_labels(
    mode: str, recordings: list[Recording], model_path: Path | None, warnings: list[str]
) -> tuple[Page, Comparison]:
    """Adds its own warnings to those given. The page shows them all."""
    model, path = load_model(mode, model_path), (model_path or shipped_path(mode)).resolve()
    if not (given := sorted({label for one in recordings for label in one.findings})):
        # A table of nothing but normal recordings still shows how often each finding is raised falsely.
        given = list(model.card.findings)
        recordings = [
            replace(one, findings=dict.fromkeys(given if one.category else (), False)) for one in recordings
        ]
    if not (names := names_in(path, given)):
        raise StethoError(
            f"{model.name} reports {', '.join(model.card.findings)}, but the labels are {', '.join(given)}; "
            f"say which is which, as in --rename '{given[0]}={model.card.findings[0]}', or train a model on them"
        )
    if others := [label for label in given if label not in names]:
        warnings.append(
            f"The model does not report {', '.join(others)}. Those count as without {' or '.join(names)}, "
            f"unless you give the likes of --rename '{others[0]}={next(iter(names))}'."
        )
    analyses = hear_as_labelled(_strangers(recordings, names, path, warnings), lambda _: path, names)
    comparison = (
        Comparison.with_shipped(mode, list(names), analyses)
        if model.caveat
        else Comparison(mode, list(names), analyses, [])
    )
    page = Page(f"{model.name} on your labels", model.identity)
    for text in filter(None, [model.caveat, *warnings]):
        page.add_text(text)
    comparison.add_to(page)
    return page, comparison
