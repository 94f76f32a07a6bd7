"""The lung model's figures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stetho.results import Verdict
from stetho.sources import simulator
from stetho_lab.datasets.record import Recording, Span
from stetho_lab.evaluation import breaths
from stetho_lab.scoring import listening
from stetho_lab.scoring.figures import Figure, auroc, figure, median
from stetho_lab.scoring.listening import Hearing, hear_all, scored, verdict_figures
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis.distortions import Sound

DATASETS = ("icbhi2017", "sprsound", "kauh", "noise")
CALIBRATION_DATASETS = ("sprsound",)
FINDINGS = ("wheeze", "crackles")
_SIMULATED_S = 20
_SETTLED_S = 3.0  # nothing is shown until breathing is confirmed, so earlier onsets are not timed


def merit(verdicts: list[tuple[Recording, dict[str, Verdict]]]) -> float:
    """A right verdict earns 1 and a wrong one costs a half, with both truths weighed alike."""
    earned: dict[tuple[str, bool | None], list[float]] = defaultdict(list)
    for recording, given in verdicts:
        for name, verdict in given.items():
            if name in recording.findings:
                truth = recording.findings[name]
                earned[name, truth].append(
                    0 if verdict == "unsure" else 1 if (verdict == "present") == truth else -0.5
                )
            else:
                earned[name, None].append(-0.1 * (verdict != "unsure"))
    return sum(float(np.mean(each)) for each in earned.values())


def _finding_figures(title: str, hearings: Sequence[Hearing]) -> list[Figure]:
    return [
        one
        for name in FINDINGS
        for one in figure(f"{title}, {name}: AUROC", scored(hearings, name), auroc)
        + verdict_figures(f"{title}, {name}", hearings, name)
    ]


def _rate_figures(hearings: Sequence[Hearing]) -> list[Figure]:
    def annotated(hearing: Hearing) -> float:
        return 60 / float(np.median([span.end_s - span.start_s for span in hearing.recording.spans]))

    errors = [
        (h.patient, abs(ours - annotated(h))) for h in hearings if (ours := h.summary.breath_rate_per_min)
    ]
    given = [(h.patient, h.summary.breath_rate_per_min is not None) for h in hearings]
    return [
        *figure("Breath rate error, ICBHI: mean", errors, unit="a minute"),
        *figure("… median", errors, median, "a minute"),
        *figure("… recordings given a rate", given, unit="%"),
    ]


def _onset_figures(title: str, hearings: Iterable[Hearing], kind: str) -> list[Figure]:
    delays_ms, found = [], []
    for hearing in hearings:
        for span in (s for s in hearing.recording.spans if s.label == kind and s.start_s > _SETTLED_S):
            shown = [
                at_s
                for e, at_s in hearing.shown_at_s.items()
                if e.type == kind and e.start_s < span.end_s and e.end_s > span.start_s
            ]
            delays_ms += [(hearing.patient, 1000 * (min(shown) - span.start_s))] if shown else []
            found.append((hearing.patient, bool(shown)))
    return [
        *figure(f"Onset to display, {title}: median", delays_ms, median, "ms"),
        *figure("… shown at all", found, unit="%"),
    ]


def _simulated(seed: int) -> tuple[Sound, tuple[Span, ...]]:
    sound, truth = simulator.lung_sound(
        np.random.default_rng([99, seed]), "crackles", _SIMULATED_S, 12 + seed
    )
    return (sound.astype(np.float32), simulator.RATE), tuple(
        Span(a, b, kind) for kind, a, b in truth if b < _SIMULATED_S
    )


def _simulated_sound(recording: Recording) -> Sound:
    return _simulated(int(recording.patient))[0]


def figures(
    recordings: Sequence[Recording], run: Run, on_test: bool = True
) -> tuple[list[Figure], dict[str, list[Hearing]]]:
    """With `on_test` off, the held-out training patients stand in for the test sets, to compare recipes blind."""

    def tested(recording: Recording) -> bool:
        return (
            recording.facts.get("part", "test") in ("test", "inter") if on_test else not recording.test_only
        )

    sets = {name: [r for r in recordings if r.dataset == name] for name in DATASETS}
    stranger = run.stranger_to_patient
    heard = {name: hear_all(filter(tested, sets[name]), stranger, block_s=1) for name in DATASETS[:3]}
    icbhi, sprsound = (breaths.hear_breaths(sets[name], run) for name in DATASETS[:2])
    wheezy = [h.recording for h in heard["sprsound"] if h.recording.findings.get("wheeze")]
    simulated = [
        Recording("simulated", Path("crackles"), str(seed), spans=_simulated(seed)[1]) for seed in range(15)
    ]
    usable = [h for some in heard.values() for h in some if not h.recording.unjudgeable]
    judged = [(h.patient, found.verdict != "unsure") for h in usable for found in h.summary.findings.values()]
    noise = [r for r in sets["noise"] if (run.fold_of(r) is None) == on_test]
    return [
        *breaths.task_figure("ICBHI, four classes", breaths.four_classes, icbhi, tested),
        *breaths.task_figure("ICBHI, two classes", breaths.two_classes, icbhi, tested),
        *breaths.task_figure("SPRSound task 1-1", breaths.sprsound_score, sprsound, tested),
        *_finding_figures("SPRSound recordings", heard["sprsound"]),
        *_finding_figures("ICBHI recordings", heard["icbhi2017"]),
        *_finding_figures("Unseen hospital (KAUH)", heard["kauh"]),
        *_rate_figures(heard["icbhi2017"]),
        *figure("Usable recordings given a verdict, for each finding", judged, unit="%"),
        *figure("Median time to verdict", listening.time_to_verdict(usable), median, "s"),
        *listening.false_verdicts(listening.hear_noise(noise, run)),
        *listening.changed_verdicts(heard["sprsound"], listening.hear_distorted(heard["sprsound"], run)),
        *_onset_figures("SPRSound's wheezes", hear_all(wheezy, stranger, block_s=0.02), "wheeze"),
        *_onset_figures(
            "simulated crackles", hear_all(simulated, stranger, _simulated_sound, 0.02), "crackles"
        ),
    ], heard


def evaluate(recordings: Sequence[Recording], run: Run, blind: bool = False) -> Page:
    page = Page("Lung model")
    found, heard = figures(recordings, run, on_test=not blind)
    page.add_figures("Held-out training patients" if blind else "Test patients", found)
    page.add_roc(
        {f"{title}, {name}": scored(some, name) for title, some in heard.items() for name in FINDINGS}
    )
    page.add_calibration({name: scored(heard["sprsound"], name) for name in FINDINGS})
    for name in FINDINGS:
        known = (h for some in heard.values() for h in some if h.recording.findings)
        pairs = [
            ("present" if h.recording.findings[name] else "absent", h.summary.findings[name].verdict)
            for h in known
        ]
        page.add_confusion(f"Recordings, {name}", pairs, ("present", "unsure", "absent"))
    page.add_seconds_heard(heard["sprsound"])
    devices = defaultdict(list)
    for hearing in (*heard["icbhi2017"], *heard["kauh"]):
        devices[f"{hearing.recording.dataset} {hearing.recording.source}"].append(hearing)
    page.add_figures(
        "By device", [one for name in sorted(devices) for one in _finding_figures(name, devices[name])]
    )
    return page
