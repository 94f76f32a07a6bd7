"""Plays recordings to the Analyzer and keeps what it said."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stetho.analysis.analyzer import Analyzer
from stetho.arrays import Floats
from stetho.recordings import load
from stetho.results import Event, Summary
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.runs import Run, cached_model
from stetho_lab.synthesis import noise as synthetic
from stetho_lab.synthesis.distortions import DISTORTIONS, Sound
from stetho_lab.workers import in_parallel

NOISE_S = 30
_TICK_S = 0.2


@dataclass(frozen=True)
class Hearing:
    recording: Recording
    summary: Summary
    probabilities: list[dict[str, float]]
    """After each block."""
    shown_at_s: dict[Event, float]
    ever_judged: bool

    @property
    def patient(self) -> str:
        return self.recording.patient


def hear(
    recording: Recording, model_path: Path, prepare: Callable[[Recording], Sound], block_s: float
) -> Hearing:
    (samples, rate), model = prepare(recording), cached_model(model_path)
    analyzer, block = Analyzer(model.card.mode, rate, model), round(min(block_s, 1e5) * rate)
    updates = [analyzer.push(samples[start : start + block]) for start in range(0, len(samples), block)]
    return Hearing(
        recording,
        analyzer.summary(str(recording.path)),
        [{name: found.probability for name, found in update.findings.items()} for update in updates],
        {event: update.time_s for update in updates for event in update.events},
        any(found.verdict != "unsure" for update in updates for found in update.findings.values()),
    )


def whole(recording: Recording) -> Sound:
    return load(recording.path)


def annotated_span(recording: Recording) -> Sound:
    samples, rate = whole(recording)
    return samples[round(recording.spans[0].start_s * rate) : round(recording.spans[-1].end_s * rate)], rate


def hear_all(
    recordings: Iterable[Recording],
    model_for: Callable[[Recording], Path | None],
    prepare: Callable[[Recording], Sound] = whole,
    block_s: float = np.inf,
) -> list[Hearing]:
    """Recordings that no model is a stranger to are left out."""
    tasks = [(r, path, prepare, block_s) for r in recordings if (path := model_for(r))]
    return in_parallel("Listening", hear, tasks)


def _noise(recording: Recording) -> Sound:
    if recording.source == "synthetic":
        rng, length = np.random.default_rng([99, int(recording.facts["seed"])]), NOISE_S * synthetic.RATE
        kind = recording.facts["kind"]
        return np.zeros(length, "f4") if kind == "silence" else synthetic.synthesize(
            kind, rng, length
        ), synthetic.RATE
    clips = [load(path) for path in recording.facts.get("joined", str(recording.path)).split("\n")]
    joined: Floats = np.concatenate([samples for samples, _ in clips])
    return np.resize(joined, NOISE_S * clips[0][1]), clips[0][1]


def hear_noise(recordings: Sequence[Recording], run: Run) -> list[Hearing]:
    """Each clip looped to 30 s, spoken digits joined twenty at a time, and synthetic sound from fresh seeds."""
    clips: list[Recording] = []
    speech: dict[str, list[Recording]] = defaultdict(list)
    for recording in (r for r in recordings if r.dataset == "noise"):
        (speech[recording.patient] if recording.source == "speech" else clips).append(recording)
    for speaker, words in speech.items():
        for first in range(groups := -(-len(words) // 20)):
            facts = {"kind": "Speech", "joined": "\n".join(str(word.path) for word in words[first::groups])}
            clips.append(Recording("noise", words[first].path, speaker, "speech", facts=facts))
    for seed, kind in enumerate(["silence", *list(synthetic.KINDS) * 10]):
        clips.append(
            Recording(
                "noise", Path(kind), f"seed-{seed}", "synthetic", facts={"kind": kind, "seed": str(seed)}
            )
        )
    return hear_all(clips, run.stranger_to_patient, _noise, _TICK_S)


def false_verdicts(hearings: Sequence[Hearing]) -> list[Figure]:
    def rows(is_synthetic: bool, went_wrong: Callable[[Hearing], object]) -> list[tuple[str, bool]]:
        chosen = (h for h in hearings if (h.recording.source == "synthetic") == is_synthetic)
        return [(h.recording.path.name + h.patient, bool(went_wrong(h))) for h in chosen]

    return [
        *figure(
            "False verdicts on recorded noise and speech", rows(False, lambda h: h.ever_judged), unit="%"
        ),
        *figure(
            "False verdicts on synthetic hum, music, rubbing and silence",
            rows(True, lambda h: h.ever_judged),
            unit="%",
        ),
        *figure(
            "Recorded noise and speech given any event", rows(False, lambda h: h.summary.events), unit="%"
        ),
    ]


def _distorted(recording: Recording) -> Sound:
    return DISTORTIONS[distortion_of(recording)](*whole(recording))


def distortion_of(recording: Recording) -> str:
    return list(DISTORTIONS)[sum(recording.path.stem.encode()) % len(DISTORTIONS)]


def hear_distorted(hearings: Sequence[Hearing], run: Run) -> list[Hearing]:
    """The same recordings again, each through one of the distortions."""
    return hear_all([hearing.recording for hearing in hearings], run.stranger_to_patient, _distorted)


def changed_verdicts(clean: Sequence[Hearing], distorted: Sequence[Hearing]) -> list[Figure]:
    pairs = [
        (
            before.patient,
            distortion_of(before.recording),
            {found.verdict, after.summary.findings[name].verdict},
        )
        for before, after in zip(clean, distorted, strict=True)
        for name, found in before.summary.findings.items()
    ]
    name = "Verdicts changed by a filter, codec or gain"
    figures = figure(name, [(patient, len(both) > 1) for patient, _, both in pairs], unit="%")
    figures += figure(
        "… between present and absent", [(p, both == {"present", "absent"}) for p, _, both in pairs], unit="%"
    )
    for kind in DISTORTIONS:
        figures += figure(
            f"… by {kind}", [(p, len(both) > 1) for p, used, both in pairs if used == kind], unit="%"
        )
    return figures


def scored(hearings: Iterable[Hearing], finding: str) -> list[tuple[str, bool, float]]:
    """(patient, truth, probability) wherever the truth is known."""
    known = (h for h in hearings if finding in h.recording.findings)
    return [
        (h.patient, h.recording.findings[finding], h.summary.findings[finding].probability) for h in known
    ]


def called(hearings: Iterable[Hearing], finding: str, truth: bool, verdict: str) -> list[tuple[str, bool]]:
    """Whether each recording with that truth got that verdict."""
    chosen = (h for h in hearings if h.recording.findings.get(finding) == truth)
    return [(h.patient, h.summary.findings[finding].verdict == verdict) for h in chosen]


def verdict_figures(title: str, hearings: Sequence[Hearing], finding: str) -> list[Figure]:
    """An unsure verdict counts as wrong in both."""
    return [
        *figure(f"{title}: sensitivity", called(hearings, finding, True, "present")),
        *figure(f"{title}: specificity", called(hearings, finding, False, "absent")),
    ]


def time_to_verdict(hearings: Iterable[Hearing]) -> list[tuple[str, float]]:
    findings = ((h.patient, found) for h in hearings for found in h.summary.findings.values())
    return [(patient, found.decided_at_s) for patient, found in findings if found.decided_at_s is not None]
