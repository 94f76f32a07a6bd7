"""A study's page."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import scale

from stetho.recordings import load
from stetho_lab.scoring import metrics
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.text import users_text_in_plots
from stetho_lab.studies import tables
from stetho_lab.studies.pictures import PICTURES
from stetho_lab.studies.preprocess import segments_of
from stetho_lab.studies.trial import Trial
from stetho_lab.studies.vectors import over_time, vector_names

_SMALL = (3.05, 2.7)
_TOP_FEATURES = 12
_HOW_TO_READ = (
    "The result is the balanced accuracy by patient, with one answer for each recording and a 95% interval "
    "over patients. The leaky split deals segments at random, so that a patient is on both sides: it is "
    "there only to be compared with published figures. Within devices is the mean of the devices' own "
    "balanced accuracies by patient, to which recognising the device adds nothing."
)


def _add_table(page: Page, title: str, rows: tables.Rows, note: str = "") -> None:
    if len(rows) > 1:
        page.add_table(title, rows[0], rows[1:])
        if note:
            page.add_text(note)


def _add_comparison(page: Page, trials: Sequence[Trial]) -> None:
    size = (9, 1.3 + 0.5 * len(trials))
    with page.plot(
        "Balanced accuracy under each split", size, xlim=(0, 1.33), xticks=np.linspace(0, 1, 6)
    ) as axes:
        for place, (split, name) in enumerate(tables.SPLIT_NAMES.items()):
            run = {n: tables.answers_of(t, split) for n, t in enumerate(trials) if split in t.outcomes}
            if run:
                values = [metrics.balanced_accuracy(answers.pairs) for answers in run.values()]
                axes.barh(
                    np.array(list(run)) + 0.27 * (place - 1),
                    values,
                    0.27,
                    label=name,
                    color=("0.75", "C0", "C1")[place],
                )
        axes.axvline(1 / len(trials[0].cohort.classes), color="black", linestyle=":", label="Chance")
        axes.set_yticks(range(len(trials)), [trial.name for trial in trials])
        axes.invert_yaxis()


def _add_confusion(page: Page, trial: Trial) -> None:
    classes = trial.cohort.classes
    pairs = [(classes[truth], classes[answer]) for truth, answer in trial.by_recording("patient").pairs]
    page.add_confusion(f"{trial.name}, by patient", pairs, classes)


def _add_curves(page: Page, trial: Trial) -> None:
    folds = [one.curves for one in trial.outcomes["patient"] if one.curves]
    if not folds:
        return
    step = {"cnn": "Epoch", "network": "Stage of training"}.get(
        trial.settings.classifier.kind, "Candidate of the search"
    )
    with page.plot(f"{trial.name}, each fold", (4.6, 3), xlabel=step) as axes:
        for fold, curves in enumerate(folds):
            for n, (name, values) in enumerate(curves.items()):
                axes.plot(
                    np.arange(len(values)) + 1, values, f"C{n}.-", alpha=0.6, label=None if fold else name
                )
        axes.locator_params(axis="x", integer=True)


def _add_importances(page: Page, trial: Trial) -> None:
    if folds := [one.importances for one in trial.outcomes["patient"] if one.importances]:
        losses, names = np.mean(folds, axis=0), np.array(vector_names(trial.settings.features))
        top = np.argsort(losses)[-_TOP_FEATURES:]
        with page.plot(f"{trial.name}: importance", xlabel="Balanced accuracy lost if shuffled") as axes:
            axes.barh(names[top], losses[top])
            axes.locator_params(axis="x", nbins=4)


def _add_representation(page: Page, trial: Trial) -> None:
    """Of one segment of the last class. A picture is shown as the classifier gets it."""
    settings, number = trial.settings, int(trial.cohort.labels.argmax())
    case, kind = trial.cohort.cases[number], settings.features.kind
    segments, rate = segments_of(*load(case.recording.path), settings.preprocess, case.events_s)
    if kind in PICTURES:
        picture, rows = trial.table.values[trial.table.owners == number][0, 0], "Frequency, rising"
    elif kind == "log-mel-bands":
        picture, rows = over_time(segments[:1], rate, settings.features)[0], "Mel band"
    else:
        frames = over_time(segments[:1], rate, settings.features)[0]
        picture, rows = scale(frames.astype(float), axis=1), "MFCC, standardised"
    with page.plot(f"{kind}: {case.label}", _SMALL, xlabel="Seconds", ylabel=rows) as axes:
        axes.imshow(
            picture,
            origin="lower",
            aspect="auto",
            cmap="magma",
            extent=(0, segments.shape[1] / rate, 0, len(picture)),
        )


def _add_task(page: Page, task: str, trials: Sequence[Trial]) -> None:
    _add_table(page, f"{task}: results", tables.headline(trials))
    _add_comparison(page, trials)
    _add_table(page, f"{task}: changes by patient", tables.comparisons(trials))
    _add_table(page, f"{task}: recordings (patients)", tables.recordings(trials[0].cohort))
    drawn = {t.settings.features.kind.removesuffix("-no-mfcc"): t for t in reversed(trials) if not t.streams}
    for trial in reversed(drawn.values()):
        _add_representation(page, trial)
    shown = [trial for trial in trials if not trial.settings.step_off] or trials
    _add_table(
        page, f"{task}: by patient, each recording", tables.details(trials, "patient", by_segment=False)
    )
    for trial in shown:
        _add_confusion(page, trial)
    _add_table(page, f"{task}: by patient, each segment", tables.details(trials, "patient", by_segment=True))
    _add_table(page, f"{task}: random segments (leaky)", tables.details(trials, "random", by_segment=True))
    _add_table(page, f"{task}: source left out", tables.details(trials, "source", by_segment=False))
    note = "Balanced accuracy. A star marks a device with one class, where always giving that class scores 1."
    _add_table(page, f"{task}: each device, by patient", tables.by_device(trials, "patient"), note)
    _add_table(page, f"{task}: each device, with its source left out", tables.by_device(trials, "source"))
    note = (
        "By patient, for each segment. The threshold is chosen on validation patients of each training part."
    )
    _add_table(page, f"{task}: with a threshold tuned for sensitivity", tables.tuned_thresholds(trials), note)
    note = "The other tables take the likeliest class even where a listener would be told unsure."
    _add_table(page, f"{task}: live verdicts, by patient", tables.verdicts(trials), note)
    _add_table(page, f"{task}: training", tables.choices(trials))
    for add in (_add_curves, _add_importances):
        for trial in shown:
            add(page, trial)


def study_page(title: str, remarks: Sequence[str], trials: dict[str, list[Trial]]) -> Page:
    page = Page(title)
    for text in (*remarks, _HOW_TO_READ):
        page.add_text(text)
    with users_text_in_plots():
        for task, of_task in trials.items():
            _add_task(page, task, of_task)
    return page
