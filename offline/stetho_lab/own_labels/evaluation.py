"""Scores any model against a user's own labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnxruntime

from stetho.errors import StethoError
from stetho.findings import kind_of
from stetho.models.model import load_model, shipped_path
from stetho_lab.cache import file_digest
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import Analysis, hear_all, scored, verdict_figures
from stetho_lab.scoring.metrics import auroc
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.text import users_text_in_plots

HEARD_KEY = "stetho_lab.heard"
_VERDICTS = ("present", "absent", "unsure")


def digests_heard_by(model_path: Path) -> set[str]:
    session = onnxruntime.InferenceSession(model_path.read_bytes(), providers=["CPUExecutionProvider"])
    return set(session.get_modelmeta().custom_metadata_map.get(HEARD_KEY, "").split())


def _strangers(recordings: list[Recording], model_path: Path, warnings: list[str]) -> list[Recording]:
    heard = digests_heard_by(model_path)
    known = {one.patient for one in recordings if heard and file_digest(one.path) in heard}
    strangers = [one for one in recordings if one.patient not in known]
    if known and strangers:
        warnings.append(f"Left out {len(known)} of the patients, because the model was trained on them.")
    elif known:
        warnings.append("The model was trained on every one of these patients, so these figures flatter it.")
    return strangers or recordings


def _figures(name: str, analyses: Sequence[Analysis]) -> list[Figure]:
    unsure = [(h.patient, h.summary.findings[name].verdict == "unsure") for h in analyses]
    return [
        *figure(f"{name}: AUROC", scored(analyses, name), auroc),
        *verdict_figures(name, analyses, name),
        *figure(f"{name}: unsure", unsure, unit="%"),
    ]


def _marked_events(name: str, analyses: Sequence[Analysis]) -> list[Figure]:
    rows = [
        (h.patient, any(e.type == name and e.start_s < end_s and start_s < e.end_s for e in h.summary.events))
        for h in analyses
        for start_s, end_s, label in h.recording.spans
        if label.casefold() == name
    ]
    return figure(f"{name}: marked events that the model also marks", rows, unit="%")


def evaluate_labels(
    mode: str, recordings: list[Recording], model_path: Path | None, warnings: list[str]
) -> Page:
    """Adds its own warnings to those given. The page shows them all."""
    model, path = load_model(mode, model_path), (model_path or shipped_path(mode)).resolve()
    given = {label.casefold(): label for label in recordings[0].findings}
    # A file of nothing but normal recordings still shows how often each finding is raised falsely.
    names = [name for name in model.card.findings if name.casefold() in given or not given]
    if not names:
        raise StethoError(
            f"{model.name} reports {', '.join(model.card.findings)}, "
            f"but the labels are {', '.join(given.values())}; "
            "rename them to match, or train a model on them"
        )
    if others := [label for key, label in given.items() if key not in map(str.casefold, names)]:
        warnings.append(
            f"The model does not report {', '.join(others)}. Those count as without {' or '.join(names)}."
        )
    relabelled = [
        replace(
            one, findings={name: one.findings.get(given.get(name.casefold(), ""), False) for name in names}
        )
        for one in _strangers(recordings, path, warnings)
    ]
    analyses = hear_all(relabelled, lambda recording: path)

    page = Page(f"{model.name} on your labels")
    for text in filter(None, [model.caveat, *warnings]):
        page.add_text(text)
    page.add_text(
        f"{len(analyses)} recordings of {len({h.patient for h in analyses})} patients. "
        "An unsure verdict counts as wrong in sensitivity and specificity."
    )
    timed = [name for name in names if kind_of(name, mode).mark]
    page.add_figures(
        "All recordings",
        [one for name in names for one in _figures(name, analyses)]
        + [one for name in timed for one in _marked_events(name, analyses)],
    )
    with users_text_in_plots():
        page.add_roc({name: scored(analyses, name) for name in names})
        for name in names:
            pairs = [
                (_VERDICTS[not h.recording.findings[name]], h.summary.findings[name].verdict)
                for h in analyses
            ]
            page.add_confusion(name, pairs, _VERDICTS)
    devices = sorted({one.source for one in relabelled})
    for device in devices if len(devices) > 1 else ():
        some = [h for h in analyses if h.recording.source == device]
        page.add_figures(
            f"Device {device or 'not given'}", [one for name in names for one in _figures(name, some)]
        )
    return page
