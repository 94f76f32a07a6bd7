"""A prediction for every file, saved beside the page, and the worst errors on it to see and play."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from stetho.files.predictions import SUFFIX, Answer, Prediction, Predictions
from stetho.present import wording
from stetho.recordings import analyze
from stetho.records.spreadsheet import csv_text
from stetho.results import Summary
from stetho.web.viewer import viewer_html, viewer_script
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.listening import Analysis
from stetho_lab.scoring.page import Page, shown

_SHOWN, _SHOWN_S = 12, 20
_COLUMNS = ("file", "patient", "device", "finding", "label", "verdict", "probability", "right", "model")


def prediction(
    recording: Recording, data: Path, mode: str, answers: dict[str, Answer], summary: Summary | None = None
) -> Prediction:
    heard = [name for name, present in recording.findings.items() if present]
    return Prediction(
        recording.path.relative_to(data).as_posix(),
        recording.patient if recording.dataset.role == "own" else recording.patient_key,
        recording.dataset.device or recording.source,
        mode,
        recording.findings,
        [(a, b, name) for a, b, label in recording.spans for name in heard if label in (name, "both")],
        answers,
        summary,
    )


def predictions_of(analyses: Iterable[Analysis], data: Path) -> list[Prediction]:
    return [
        prediction(
            h.recording,
            data,
            h.summary.mode,
            {name: Answer(found.verdict, found.probability) for name, found in h.summary.findings.items()},
            h.summary,
        )
        for h in analyses
    ]


def stamped(model: str, data: Path, tables: Sequence[Path], files: list[Prediction]) -> Predictions:
    written = datetime.now().isoformat(timespec="seconds")
    return Predictions(model, written, data, [str(path.resolve()) for path in tables], files)


def _rows(by_model: Mapping[str, Sequence[Prediction]]) -> Iterator[dict[str, object]]:
    for model, files in by_model.items():
        for one in files:
            for name, answer in one.answers.items():
                label = {True: "present", False: "absent", None: ""}[one.labels.get(name)]
                right = name not in one.misjudged if label else ""
                yield (
                    vars(one)
                    | answer._asdict()
                    | {"finding": name, "label": label, "right": right, "model": model}
                )


def paths_beside(stem: Path) -> tuple[Path, Path]:
    """The file that the app opens, and the table."""
    return (path := stem.with_name(stem.name + SUFFIX)), path.with_suffix(".csv")


def files_of(stem: Path, main: Predictions, others: Mapping[str, Sequence[Prediction]]) -> dict[Path, str]:
    """The table also holds the predictions of the models that it was compared with."""
    texts = (main.to_json(), csv_text(_COLUMNS, _rows({main.model: main.files, **others})))
    return dict(zip(paths_beside(stem), texts, strict=True))


def _error_html(one: Prediction, data: Path) -> str:
    lines = (
        f"Labelled {'with' if one.labels[name] else 'without'} {name}; the model: "
        f"{wording.verdict_text(name, one.answers[name].verdict)}, at {one.answers[name].probability:.2f}."
        for name in one.misjudged
    )
    summary = one.summary or analyze(data / one.file, one.mode)
    notes = [f"Patient {one.patient}.", one.device and f"Device: {one.device}."]
    return (
        f'<article class="card"><h3>{shown(one.file)}</h3><p>{shown(" ".join(lines))}</p>'
        f'<p class="quiet">{shown(" ".join(filter(None, [*notes, *summary.advice])))}</p>'
        f"{viewer_html(summary, label=one.file, longest_s=_SHOWN_S, labelled=one.spans)}</article>"
    )


def add_worst_errors(page: Page, predictions: Predictions, stem: Path, title: str = "Worst errors") -> None:
    errors, (review, table) = predictions.errors, paths_beside(stem)
    labelled = sum(bool(one.labels.keys() & one.answers.keys()) for one in predictions.files)
    page.add_heading(title)
    page.add_text(
        f"{predictions.model}: {len(errors)} of {labelled} labelled recordings were misjudged or left unsure. "
        f"{table.name} has the answer for each file."
    )
    if not errors:
        return
    page.add_text(
        f"Below are the worst {min(_SHOWN, len(errors))}, with wrong verdicts before unsure ones. "
        "Some may be wrong labels. To hear them all and correct the labels, run this in the page's folder:"
    )
    page.add_html(f'<code>stetho app --review "{shown(review.name)}"</code>')
    if not errors[0].summary:
        page.add_text("This model marks no sounds, so the marks are the shipped model's.")
    page.add_html("".join(_error_html(one, predictions.data) for one in errors[:_SHOWN]) + viewer_script())
