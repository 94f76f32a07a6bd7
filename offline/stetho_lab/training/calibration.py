"""Turns a network's evidence into probabilities and thresholds, from patients that it never heard."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product, starmap

import numpy as np
from sklearn.linear_model import LogisticRegression

from stetho.analysis.verdicts import Rules
from stetho.errors import StethoError
from stetho.models.thresholds import FindingThresholds, Thresholds
from stetho.results import Verdict, combine_verdicts
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.listening import Analysis
from stetho_lab.scoring.metrics import earnings, ratio, visit_verdicts
from stetho_lab.training.recipe import Recipe

_GAPS = np.arange(0.25, 3.1, 0.25)  # log-odds between `present` and `absent`
_NOISY = np.arange(-3, 2.1, 0.25)
_WRONG, _UNJUDGEABLE = -0.5, -0.1  # what a verdict earns, where a right one earns 1


def neutral_thresholds(recipe: Recipe, findings: Sequence[str]) -> dict[str, float]:
    """With these, a probability is the raw evidence and no placement is split."""
    parts = {"scale": 1.0, "bias": 0.0, "present": 50.0, "absent": -50.0}
    neutral = {f"{name}_{part}": value for name in findings for part, value in parts.items()}
    return {**recipe.thresholds, **neutral, "noisy": 50.0}


def _rules(thresholds: dict[str, float], name: str) -> Rules:
    return Rules(Thresholds.read(thresholds), FindingThresholds.read(thresholds, name))


def _fit_finding(name: str, analyses: Sequence[Analysis], recipe: Recipe) -> dict[str, float]:
    known = [h for h in analyses if name in h.recording.findings and h.weighed]
    truth = np.array([h.recording.findings[name] for h in known])
    if len(set(truth)) < 2:
        raise StethoError(
            f"too few held-out recordings with and without {name} were judged; train on more, or for longer"
        )
    strongest = _rules(neutral_thresholds(recipe, [name]), name).strongest
    evidence = np.array([[max(strongest(one.evidence[name]) for one in h.weighed)] for h in known])
    share = recipe.prevalence or truth.mean()
    weights = np.where(truth, share / truth.mean(), (1 - share) / (1 - truth.mean()))
    fitted = LogisticRegression().fit(evidence, truth, weights)
    # A verdict that stands survives a retreat of `hold`, so the line is drawn half of that higher.
    # Here and for `absent`, no retreat may leave a verdict standing on the wrong side of even odds.
    alarms = recipe.false_alarms
    line = np.quantile(
        fitted.decision_function(evidence)[~truth], 1 - (alarms[name] if isinstance(alarms, dict) else alarms)
    )
    present = max(float(line) + recipe.thresholds["hold"] / 2, recipe.thresholds["hold"])
    return {
        f"{name}_scale": fitted.coef_.item(),
        f"{name}_bias": fitted.intercept_.item(),
        f"{name}_present": present,
    }


def _verdict(analysis: Analysis, name: str, rules: Rules) -> Verdict:
    """As the Analyzer would end up, leaving out the path that the evidence took."""
    return combine_verdicts(
        rules.verdict(evidence[name], heard, heard.noisiness > rules.shared.noisy)
        for heard, evidence in analysis.weighed
    )


def _merit(name: str, verdicts: list[tuple[Recording, Verdict]]) -> float:
    """Weighted accuracy where whole visits are labelled; else what the verdicts earn, both truths alike."""
    if all(recording.visit for recording, _ in verdicts):
        return ratio(np.array([row[1:] for row in earnings(visit_verdicts(verdicts, combine_verdicts))]))
    earned: dict[bool | None, list[float]] = defaultdict(list)
    for recording, verdict in verdicts:
        truth = recording.findings.get(name)
        worth = _UNJUDGEABLE if truth is None else 1 if (verdict == "present") == truth else _WRONG
        earned[truth].append(worth * (verdict != "unsure"))
    return sum(float(np.mean(each)) for each in earned.values())


def calibrate(
    analyses: Sequence[Analysis], findings: Sequence[str], recipe: Recipe, noisy: float | None = None
) -> dict[str, float]:
    """`analyses` must come from models with neutral thresholds. `noisy` is fitted too, unless it is given."""
    fitted = {key: value for name in findings for key, value in _fit_finding(name, analyses, recipe).items()}

    def thresholds(gap: float, noisy: float) -> dict[str, float]:
        absent = {
            f"{name}_absent": min(fitted[f"{name}_present"] - gap, -recipe.thresholds["hold"])
            for name in findings
        }
        return {
            key: round(float(v), 4)
            for key, v in {**recipe.thresholds, **fitted, **absent, "noisy": noisy}.items()
        }

    def merit(chosen: dict[str, float]) -> float:
        rules = {name: _rules(chosen, name) for name in findings}
        return sum(
            _merit(name, [(h.recording, _verdict(h, name, rules[name])) for h in analyses])
            for name in findings
        )

    return max(starmap(thresholds, product(_GAPS, _NOISY if noisy is None else [noisy])), key=merit)
