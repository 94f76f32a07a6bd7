"""Calibrates a user's model as the shipped ones are, from what its folds made of the patients that they missed."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from stetho.models.card import ModelCard
from stetho_lab.scoring.listening import Analysis
from stetho_lab.training.calibration import calibrate, neutral_thresholds
from stetho_lab.training.recipe import Recipe

FEWEST_PATIENTS = 5
_FALSE_ALARMS = 0.05  # for a label that the recipe does not name
_LEAST_SCALE = 0.001


def _for_card(recipe: Recipe, card: ModelCard) -> Recipe:
    alarms = recipe.false_alarms
    alarms = dict.fromkeys(card.findings, _FALSE_ALARMS) | alarms if isinstance(alarms, dict) else alarms
    return recipe.model_copy(update={"thresholds": card.thresholds, "false_alarms": alarms})


def uncommitted(recipe: Recipe, card: ModelCard) -> dict[str, float]:
    """The thresholds with which recordings must be heard for `fitted`."""
    return neutral_thresholds(_for_card(recipe, card), card.findings)


def fitted(
    name: str, analyses: Sequence[Analysis], recipe: Recipe, card: ModelCard, fewest: int
) -> dict[str, float]:
    """One finding's thresholds, or none if `fewest` patients with it and without it were not judged."""
    judged = [h for h in analyses if h.weighed]
    if any(
        len({h.patient for h in judged if h.recording.findings[name] == side}) < fewest
        for side in (True, False)
    ):
        return {}
    # What is too noisy to judge stays as the shipped network learnt it: users' labels do not say.
    found = calibrate(judged, [name], _for_card(recipe, card), card.thresholds["noisy"])
    scale, bias, present, absent = (
        found[f"{name}_{part}"] for part in ("scale", "bias", "present", "absent")
    )
    prior = float(logit(recipe.prevalence or np.mean([h.recording.findings[name] for h in judged])))
    if scale < _LEAST_SCALE:  # it learnt nothing
        scale, bias = _LEAST_SCALE, prior
    # A verdict must rest on the sound, and not only on the finding being rare or common.
    margin = 2 * card.thresholds["hold"]
    parts = {
        "scale": scale,
        "bias": bias,
        "present": max(present, prior + margin),
        "absent": min(absent, prior - margin),
    }
    return {f"{name}_{part}": round(value, 4) for part, value in parts.items()}
