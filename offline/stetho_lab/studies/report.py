"""A study's page."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import scale

from stetho.notebook.colours import theme_colours
from stetho.recordings import load
from stetho_lab.scoring import metrics, plots
from stetho_lab.scoring.page import PHONE_WIDTH_IN, UNSURE_IS_WRONG, Marks, Page, lowest
from stetho_lab.studies import tables
from stetho_lab.studies.config import Study
from stetho_lab.studies.pictures import PICTURES
from stetho_lab.studies.preprocess import segments_of
from stetho_lab.studies.trial import Trial
from stetho_lab.studies.vectors import over_time, vector_names

_TOP_FEATURES = 12
_HOW_TO_READ = (
    "The result is the balanced accuracy by patient, with one answer for each recording and a 95% interval "
    "over patients. Each row must give its likeliest class and is never unsure, so these figures cannot be set "
    "beside those of stetho-lab evaluate; only those under “live verdicts” can, where unsure counts as wrong. "
    "The leaky split deals segments at random, so that a patient is on both sides: it is "
    "there only to be compared with published figures. Within devices is the mean of the devices' own "
    "balanced accuracies by patient, to which recognising the device adds nothing."
)
_HOW_FOLDS_SCORE = "Each patient is heard by a model that was neither trained nor calibrated on them."


def _add_table(page: Page, title: str, rows: tables.Rows, note: str = "", marks: Marks | None = None) -> None:
    if len(rows) > 1:
        page.add_table(title, rows[0], rows[1:], note, marks)


def _worst_in_each_row(rows: tables.Rows) -> Marks:
    marks: dict = {}
    for row, (_, *cells) in enumerate(rows[1:]):
        values = {
            column: float(cell.rstrip("*")) for column, cell in enumerate(cells, 1) if cell[0].isdigit()
        }
        marks |= {(row, column): "worst" for column in lowest(values)}
    return marks


def _add_comparison(page: Page, trials: Sequence[Trial]) -> None:
    size, colours = (PHONE_WIDTH_IN, 1.1 + 0.42 * len(trials)), ("0.8", theme_colours()["ink"], "0.5")
    with page.plot("Each row under each split", "Balanced accuracy", "Row", size, xlim=(0, 1)) as axes:
        for place, (split, name) in enumerate(tables.SPLIT_NAMES.items()):
            run = {n: tables.answers_of(t, split) for n, t in enumerate(trials) if split in t.outcomes}
            if run:
                values = [metrics.balanced_accuracy(answers.pairs) for answers in run.values()]
                axes.barh(
                    np.array(list(run)) + 0.27 * (place - 1), values, 0.27, label=name, color=colours[place]
                )
        axes.axvline(1 / len(trials[0].cohort.classes), color="black", linestyle=":", label="Chance")
        axes.set_yticks(range(len(trials)), [trial.name for trial in trials])
        axes.invert_yaxis()


def _add_confusion(page: Page, trial: Trial) -> None:
    classes = trial.cohort.classes
    pairs = [(classes[truth], classes[answer]) for truth, answer in trial.by_recording("patient").pairs]
    plots.add_confusion(page, f"{trial.name}, by patient", pairs, classes)


def _add_curves(page: Page, trial: Trial) -> None:
    folds = [one.curves for one in trial.outcomes["patient"] if one.curves]
    if not folds:
        return
    step = {"cnn": "Epoch", "network": "Stage of training"}.get(
        trial.settings.classifier.kind, "Candidate of the search"
    )
    with page.plot(
        f"{trial.name}, each fold", step, "Loss" if trial.streams else "Value, as in the key"
    ) as axes:
        for fold, curves in enumerate(folds):
            for n, (name, values) in enumerate(curves.items()):
                axes.plot(
                    np.arange(len(values)) + 1,
                    values,
                    ".-",
                    color=("0.1", "0.55", "C9", "C8")[n % 4],
                    alpha=0.6,
                    label=None if fold else name,
                )
        axes.locator_params(axis="x", integer=True)


def _add_importances(page: Page, trial: Trial) -> None:
    if folds := [one.importances for one in trial.outcomes["patient"] if one.importances]:
        losses, names = np.mean(folds, axis=0), np.array(vector_names(trial.settings.features))
        top = np.argsort(losses)[-_TOP_FEATURES:]
        with page.plot(f"{trial.name}: importance", "Balanced accuracy lost\nif shuffled", "Feature") as axes:
            axes.barh(names[top], losses[top], color=theme_colours()["absent"])
            axes.locator_params(axis="x", nbins=4)


def _add_representation(page: Page, trial: Trial) -> None:
    """Of one segment of the last class. A picture is shown as the classifier gets it."""
    settings, number = trial.settings, int(trial.cohort.labels.argmax())
    case, kind = trial.cohort.cases[number], settings.features.kind
    segments, rate = segments_of(*load(case.recording.path), settings.preprocess, case.events_s)
    if kind in PICTURES:
        picture = trial.table.values[trial.table.owners == number][0, 0]
        rows, shown = "Frequency, in rows of the picture", "Level, from least to most"
    elif kind == "log-mel-bands":
        picture, rows, shown = over_time(segments[:1], rate, settings.features)[0], "Mel band", "Level (dB)"
    else:
        frames = over_time(segments[:1], rate, settings.features)[0]
        picture, rows, shown = scale(frames.astype(float), axis=1), "MFCC", "Standard deviations"
    with page.plot(f"{kind}: {case.label}", "Seconds", rows) as axes:
        image = axes.imshow(
            picture,
            origin="lower",
            aspect="auto",
            cmap="magma",
            extent=(0, segments.shape[1] / rate, 0, len(picture)),
        )
        axes.figure.colorbar(image, label=shown)


def _plotted(trials: Sequence[Trial]) -> Sequence[Trial]:
    return [trial for trial in trials if not trial.settings.step_off] or trials


def _add_guesses(page: Page, task: str, trials: Sequence[Trial]) -> None:
    top = max(trial.score for trial in trials)
    best: Marks = {(row, 0): "best" for row, one in enumerate(trials) if one.score == top and len(trials) > 1}
    _add_table(page, f"{task}: results", tables.headline(trials), marks=best)
    _add_comparison(page, trials)
    _add_table(page, f"{task}: changes by patient", tables.comparisons(trials))
    _add_table(page, f"{task}: recordings (patients)", tables.recordings(trials[0].cohort))
    drawn = {t.settings.features.kind.removesuffix("-no-mfcc"): t for t in reversed(trials) if not t.streams}
    for trial in reversed(drawn.values()):
        _add_representation(page, trial)
    _add_table(
        page, f"{task}: by patient, each recording", tables.details(trials, "patient", by_segment=False)
    )
    for trial in _plotted(trials):
        _add_confusion(page, trial)
    _add_table(page, f"{task}: by patient, each segment", tables.details(trials, "patient", by_segment=True))
    _add_table(page, f"{task}: random segments (leaky)", tables.details(trials, "random", by_segment=True))
    _add_table(page, f"{task}: source left out", tables.details(trials, "source", by_segment=False))
    note = "Balanced accuracy. A star marks a device with one class, where always giving that class scores 1."
    for title, rows in (
        ("by patient", tables.by_device(trials, "patient")),
        ("with its source left out", tables.by_device(trials, "source")),
    ):
        _add_table(page, f"{task}: each device, {title}", rows, note, _worst_in_each_row(rows))
    note = (
        "By patient, for each segment. The threshold is chosen on validation patients of each training part."
    )
    _add_table(page, f"{task}: with a threshold tuned for sensitivity", tables.tuned_thresholds(trials), note)


def _add_training(page: Page, task: str, trials: Sequence[Trial]) -> None:
    if len(choices := tables.choices(trials)) > 1:
        _add_table(page, f"{task}: training", choices)
    elif any(one.curves or one.importances for trial in trials for one in trial.outcomes["patient"]):
        page.add_heading(f"{task}: training")
    for add in (_add_curves, _add_importances):
        for trial in _plotted(trials):
            add(page, trial)


def study_page(study: Study, remarks: Sequence[str], trials: dict[str, list[Trial]]) -> Page:
    rows = ", ".join(dict.fromkeys(trial.name for of_task in trials.values() for trial in of_task))
    how_to_read = _HOW_TO_READ if study.guesses else f"{_HOW_FOLDS_SCORE} {UNSURE_IS_WRONG}"
    page = Page(study.title, f"{rows}, trained in this run", how_to_read)
    for text in remarks:
        page.add_text(text)
    for task, of_task in trials.items():
        if study.guesses:
            _add_guesses(page, task, of_task)
        for trial in of_task:
            if trial.live:
                trial.live.comparison.add_to(page, f"{task}, {trial.name}, live verdicts: " * study.guesses)
        _add_training(page, task, of_task)
    return page
