"""Plays recordings to the Analyzer and keeps what it said."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stetho.analysis.analyzer import Analyzer
from stetho.analysis.placement import Weighed
from stetho.findings import kind_of
from stetho.recordings import load
from stetho.results import Event, Summary, Verdict
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.runs import cached_model
from stetho_lab.synthesis.distortions import Sound
from stetho_lab.workers import in_parallel

Prepare = Callable[[Recording], Sound]


@dataclass(frozen=True)
class Analysis:
    recording: Recording
    summary: Summary
    probabilities: list[dict[str, float]]
    """After each block."""
    shown_at_s: dict[Event, float]
    ever_judged: bool
    weighed: list[Weighed] = field(default_factory=list)

    @property
    def patient(self) -> str:
        return self.recording.patient

    def verdict(self, finding: str) -> Verdict:
        return self.summary.findings[finding].verdict


def hear(recording: Recording, model_path: Path, prepare: Prepare, block_s: float) -> Analysis:
    (samples, rate), model = prepare(recording), cached_model(model_path)
    analyzer, block = Analyzer(model.card.mode, rate, model), round(min(block_s, 1e5) * rate)
    updates = [analyzer.push(samples[start : start + block]) for start in range(0, len(samples), block)]
    return Analysis(
        recording,
        analyzer.summary(str(recording.path)),
        [{name: found.probability for name, found in update.findings.items()} for update in updates],
        {event: update.time_s for update in updates for event in update.events},
        any(found.verdict != "unsure" for update in updates for found in update.findings.values()),
        analyzer.weighed(),
    )


def whole(recording: Recording) -> Sound:
    return load(recording.path)


def hear_each(
    cases: Iterable[tuple[Recording, Path | None, Prepare]], block_s: float = np.inf
) -> list[Analysis]:
    """Recordings that no model is a stranger to are left out."""
    return in_parallel(
        "Listening", hear, [(one, path, prepare, block_s) for one, path, prepare in cases if path]
    )


def hear_all(
    recordings: Iterable[Recording],
    model_for: Callable[[Recording], Path | None],
    prepare: Prepare = whole,
    block_s: float = np.inf,
) -> list[Analysis]:
    return hear_each(((one, model_for(one), prepare) for one in recordings), block_s)


def scored(analyses: Iterable[Analysis], finding: str) -> list[tuple[str, bool, float]]:
    """(patient, truth, probability) wherever the truth is known."""
    known = (h for h in analyses if finding in h.recording.findings)
    return [
        (h.patient, h.recording.findings[finding], h.summary.findings[finding].probability) for h in known
    ]


def called(analyses: Iterable[Analysis], finding: str, truth: bool, verdict: str) -> list[tuple[str, bool]]:
    """Whether each recording with that truth got that verdict."""
    chosen = (h for h in analyses if h.recording.findings.get(finding) == truth)
    return [(h.patient, h.summary.findings[finding].verdict == verdict) for h in chosen]


def verdict_figures(title: str, analyses: Sequence[Analysis], finding: str) -> list[Figure]:
    """An unsure verdict counts as wrong in the first two."""
    return [
        *figure(f"{title}: sensitivity", called(analyses, finding, True, "present")),
        *figure(f"{title}: specificity", called(analyses, finding, False, "absent")),
        *figure(f"{title}: false alarms", called(analyses, finding, False, "present")),
    ]


def time_to_verdict(analyses: Iterable[Analysis]) -> list[tuple[str, float]]:
    findings = (
        (h.patient, found)
        for h in analyses
        for name, found in h.summary.findings.items()
        if not kind_of(name).optional
    )
    return [(patient, found.decided_at_s) for patient, found in findings if found.decided_at_s is not None]


def share(name: str, analyses: Iterable[Analysis], holds: Callable[[Analysis], object]) -> list[Figure]:
    return figure(name, [(analysis.patient, bool(holds(analysis))) for analysis in analyses], unit="%")


def verdict_shares(names: dict[Verdict, str], analyses: Sequence[Analysis], finding: str) -> list[Figure]:
    """The share of the analyses that got each of those verdicts, under its name."""
    judged = [analysis for analysis in analyses if finding in analysis.summary.findings]
    rows = {
        name: [(h.patient, h.verdict(finding) == verdict) for h in judged] for verdict, name in names.items()
    }
    return [one for name, each in rows.items() for one in figure(name, each, unit="%")]
