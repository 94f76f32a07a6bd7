"""Our own streaming network as a row of a study. It is scored through the Analyzer that users run."""

from dataclasses import replace

import numpy as np

from stetho.arrays import Doubles, Floats, Integers
from stetho.models.model import Model, load_model
from stetho.recordings import analyze
from stetho_lab.datasets.audio import load_sounds
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.evaluation import digests_heard_by
from stetho_lab.own_labels.export import beside_shipped, label_card, with_history
from stetho_lab.own_labels.training import label_recipe, start_path, train_labels
from stetho_lab.studies.cohort import Cohort
from stetho_lab.studies.fitted import Fitted, scores_of_findings
from stetho_lab.studies.settings import Experiment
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
    labelled = {
        replace(case.recording, findings={name: name in case.findings for name in findings}): sounds[
            case.recording
        ]
        for case in (cohort.cases[n] for n in cases)
    }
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


def finished(graph: bytes, settings: Experiment, cohort: Cohort, score: str) -> bytes:
    how, heard = settings.network, {case.digest for case in cohort.cases}
    if how.start_from:
        heard |= digests_heard_by(start_path(how.mode, how.start_from))
    return with_history(graph, score, heard)


def listen(graph: bytes, cohort: Cohort, cases: Integers) -> tuple[Doubles, list[bool]]:
    """Each recording's class scores, and whether it got any verdict."""
    model = Model(graph)
    found = [analyze(cohort.cases[n].recording.path, model.card.mode, model).findings for n in cases]
    probabilities = np.array([[one[name].probability for name in cohort.findings] for one in found])
    of_class = {case.label: case.findings for case in cohort.cases}
    members = np.array(
        [[name in of_class[label] for name in cohort.findings] for label in cohort.classes], float
    )
    judged = [any(finding.verdict != "unsure" for finding in one.values()) for one in found]
    return scores_of_findings(probabilities, members), judged
