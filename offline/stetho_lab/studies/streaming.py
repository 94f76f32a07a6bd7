"""Our own streaming network as a row of a study. It is scored through the Analyzer that users run."""

from collections import ChainMap
from pathlib import Path

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.models.model import Model, load_model
from stetho.recordings import analyze
from stetho_lab.cache import key_of, remembered
from stetho_lab.datasets.audio import load_sounds
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.calibration import FEWEST_PATIENTS, fitted, uncommitted
from stetho_lab.own_labels.comparison import Comparison, hear_as_labelled
from stetho_lab.own_labels.evaluation import digests_heard_by
from stetho_lab.own_labels.export import beside_shipped, label_card, with_history, with_thresholds
from stetho_lab.own_labels.training import label_recipe, start_path, train_labels
from stetho_lab.scoring.listening import hear_all
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.fitted import Fitted, scores_of_findings
from stetho_lab.studies.settings import Experiment
from stetho_lab.studies.trial import Live
from stetho_lab.synthesis.basics import RATE

_CURVE_POINTS = 40


def ingredients(settings: Experiment) -> list[object]:
    """What a fit depends on besides the study's settings."""
    how = settings.network
    starts = [start_path(how.mode, how.start_from)] if how.start_from else []
    models = [load_model(how.mode, path).version for path in (None, *starts)]
    return [label_recipe(how.mode, settings.seed, how.recipe).model_dump(mode="json"), models]


def sounds_of(settings: Experiment, cohort: Cohort) -> dict[Recording, Floats]:
    """Refuses labels that a model cannot carry before it decodes anything."""
    label_card(settings.network.mode, cohort.findings)
    return load_sounds([case.recording for case in cohort.cases], RATE)


def fit(settings: Experiment, cohort: Cohort, cases: Integers) -> Fitted:
    how, findings, sounds = settings.network, cohort.findings, sounds_of(settings, cohort)
    labelled = {cohort.labelled[n]: sounds[cohort.cases[n].recording] for n in cases}
    losses: list[float] = []
    network = train_labels(
        label_recipe(how.mode, settings.seed, how.recipe),
        labelled,
        findings,
        how.colour_jitter_db,
        how.start_from,
        losses.append,
    )
    curve = [float(part.mean()) for part in np.array_split(np.array(losses), min(_CURVE_POINTS, len(losses)))]
    return Fitted(beside_shipped(network, label_card(how.mode, findings)), {"training loss": curve})


def _heard_before(settings: Experiment) -> set[str]:
    how = settings.network
    return digests_heard_by(start_path(how.mode, how.start_from)) if how.start_from else set()


def finished(graph: bytes, settings: Experiment, cohort: Cohort, live: Live) -> bytes:
    heard = {case.digest for case in cohort.cases} | _heard_before(settings)
    return with_history(with_thresholds(graph, live.thresholds), live.comparison.score_text, heard)


def listen(graph: bytes, cohort: Cohort, cases: Integers) -> Doubles:
    """Each recording's class scores."""
    model = Model(graph)
    found = [analyze(cohort.cases[n].recording.path, model.card.mode, model).findings for n in cases]
    probabilities = np.array([[one[name].probability for name in cohort.findings] for one in found])
    return scores_of_findings(probabilities, cohort.members)


def _with(thresholds: dict[str, float], path: Path) -> Path:
    """A fold's model with those thresholds, beside it in the cache."""
    changed = path.with_stem(key_of(path.stem, thresholds))
    remembered(changed, lambda: with_thresholds(path.read_bytes(), thresholds))
    return changed


def play_live(settings: Experiment, cohort: Cohort, folds: dict[Path, Integers]) -> Live:
    """`folds` gives each fold's model and the cases that it left out."""
    how, findings = settings.network, cohort.findings
    recipe, card = label_recipe(how.mode, settings.seed, how.recipe), label_card(how.mode, findings)
    fold_of = {cohort.labelled[n]: path for path, cases in folds.items() for n in cases}
    # The weights that every fold began with may have learnt from some of these patients.
    before = _heard_before(settings)
    known = {case.patient for case in cohort.cases if case.digest in before}
    strangers = [one for one in cohort.labelled if one in fold_of and one.patient_key not in known]
    recordings = strangers or [one for one in cohort.labelled if one in fold_of]
    neutral = {path: _with(uncommitted(recipe, card), path) for path in folds}
    heard = hear_all(recordings, lambda one: neutral[fold_of[one]])
    final = {name: fitted(name, heard, recipe, card, FEWEST_PATIENTS) for name in findings}

    # A fold's model is scored on that fold, so its thresholds come from the others.
    calibrated = {}
    for path in folds:
        others = [h for h, one in zip(heard, recordings, strict=True) if fold_of[one] != path]
        own = [fitted(name, others, recipe, card, 1) for name in findings if final[name]]
        calibrated[path] = _with(dict(ChainMap(*own)), path)
    analyses = hear_as_labelled(recordings, lambda one: calibrated[fold_of[one]], {n: n for n in findings})
    remarks = [
        f"{name} is not calibrated: that takes {FEWEST_PATIENTS} judged patients with it and as many without."
        for name in findings
        if not final[name]
    ]
    if known:
        effect = "they are not scored" if strangers else "these figures flatter it"
        remarks.append(
            f"The model that it started from was trained on {len(known)} of the patients, so {effect}."
        )
    return Live(
        Comparison.with_shipped(how.mode, findings, analyses), dict(ChainMap(*final.values())), remarks
    )
