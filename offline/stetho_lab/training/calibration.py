"""Turns a network's evidence into probabilities and thresholds, from patients that it never heard."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from stetho.analysis.pools import Judge
from stetho.errors import StethoError
from stetho.results import Placement, Verdict, combine_verdicts
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.listening import Hearing
from stetho_lab.training.recipe import Recipe

Merit = Callable[[list[tuple[Recording, dict[str, Verdict]]]], float]
_GAPS = np.arange(0.5, 3.1, 0.25)  # log-odds between `present` and `absent`
_NOISY = np.arange(-3, 2.1, 0.25)


def neutral_thresholds(recipe: Recipe, findings: Sequence[str]) -> dict[str, float]:
    """With these, a probability is the raw evidence and no placement is split."""
    parts = {"scale": 1.0, "bias": 0.0, "present": 50.0, "absent": -50.0}
    neutral = {f"{name}_{part}": value for name in findings for part, value in parts.items()}
    return {**recipe.thresholds, **neutral, "noisy": 50.0}


def _log_odds(probability: float) -> float:
    return float(logit(min(max(probability, 1e-4), 1 - 1e-4)))


def _fit_finding(name: str, hearings: Sequence[Hearing], recipe: Recipe) -> dict[str, float]:
    known = [h for h in hearings if name in h.recording.findings and h.summary.placements]
    truth = np.array([h.recording.findings[name] for h in known])
    if len(set(truth)) < 2:
        raise StethoError(
            f"too few held-out recordings with and without {name} were judged; train on more, or for longer"
        )
    evidence = np.array([[_log_odds(h.summary.findings[name].probability)] for h in known])
    share = recipe.prevalence or truth.mean()
    weights = np.where(truth, share / truth.mean(), (1 - share) / (1 - truth.mean()))
    fitted = LogisticRegression().fit(evidence, truth, weights)
    # A verdict that stands survives a retreat of `hold`, so the line is drawn half of that higher.
    # Here and for `absent`, no retreat may leave a verdict standing on the wrong side of even odds.
    line = np.quantile(fitted.decision_function(evidence)[~truth], 1 - recipe.false_alarms)
    present = max(float(line) + recipe.thresholds["hold"] / 2, recipe.thresholds["hold"])
    return {
        f"{name}_scale": fitted.coef_.item(),
        f"{name}_bias": fitted.intercept_.item(),
        f"{name}_present": present,
    }


def _verdict(name: str, placements: list[Placement], judge: Judge, noisy_above: float) -> Verdict:
    """As the Analyzer would end up, leaving out the path that the evidence took."""
    return combine_verdicts(
        judge.verdict(
            judge.log_odds(_log_odds(site.findings[name].probability)),
            site.heard_s,
            _log_odds(site.noisiness) > noisy_above,
            "unsure",
        )
        for site in placements
    )


def calibrate(
    hearings: Sequence[Hearing], findings: Sequence[str], recipe: Recipe, merit: Merit
) -> dict[str, float]:
    """`hearings` must come from models with neutral thresholds."""
    fitted = {key: value for name in findings for key, value in _fit_finding(name, hearings, recipe).items()}

    def thresholds(gap: float, noisy: float) -> dict[str, float]:
        absent = {
            f"{name}_absent": min(fitted[f"{name}_present"] - gap, -recipe.thresholds["hold"])
            for name in findings
        }
        return {
            key: round(float(v), 4)
            for key, v in {**recipe.thresholds, **fitted, **absent, "noisy": noisy}.items()
        }

    def merit_of(chosen: dict[str, float]) -> float:
        judges = {name: Judge(name, chosen) for name in findings}
        return merit(
            [
                (
                    h.recording,
                    {
                        n: _verdict(n, h.summary.placements, judge, chosen["noisy"])
                        for n, judge in judges.items()
                    },
                )
                for h in hearings
            ]
        )

    return max((thresholds(gap, noisy) for gap, noisy in product(_GAPS, _NOISY)), key=merit_of)
