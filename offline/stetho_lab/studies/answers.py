"""Each row's answer for every recording, from the fold that left its patient out."""

from collections.abc import Sequence
from pathlib import Path

from stetho.files.predictions import Answer, Prediction
from stetho_lab.scoring.errors import prediction, predictions_of
from stetho_lab.studies.trial import Trial


def _guessed(trial: Trial, data: Path) -> list[Prediction]:
    """A finding is present if the likeliest class has it. Its probability is the score of all classes that do."""
    cohort, predictions = trial.cohort, []
    for case, _, scores in zip(*trial.by_recording("patient"), strict=True):
        recording = cohort.labelled[case]
        found = zip(cohort.findings, cohort.members[scores.argmax()], scores @ cohort.members, strict=True)
        answers = {
            name: Answer("present" if heard else "absent", round(float(p), 4)) for name, heard, p in found
        }
        mode = recording.dataset.organ or trial.settings.network.mode
        predictions.append(prediction(recording, data, mode, answers))
    return predictions


def predictions_by_row(trials: Sequence[Trial], data: Path) -> dict[str, list[Prediction]]:
    """The best row comes first."""
    found = {}
    for trial in sorted(trials, key=lambda trial: -trial.score):
        if not trial.live:
            found[trial.name] = _guessed(trial, data)
            continue
        comparison = trial.live.comparison
        found[trial.name] = predictions_of(comparison.own, data)
        if comparison.shipped:
            found[comparison.shipped_name] = predictions_of(comparison.shipped, data)
    return found
