"""The lung model's figures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stetho.findings import findings_of
from stetho.sources import simulator
from stetho_lab.datasets import circor, icbhi, kauh, rrujo, sprsound
from stetho_lab.datasets.record import DataSet, Recording, Span
from stetho_lab.evaluation import breaths, robustness, slow_breaths
from stetho_lab.scoring import listening, metrics, plots
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import Analysis, hear_all, scored, share, verdict_figures, verdict_shares
from stetho_lab.scoring.metrics import auroc, median
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis.distortions import Sound

FINDINGS = findings_of("lung")
_SIMULATED_S = 20
_SETTLED_S = 3.0  # nothing is shown until breathing is confirmed, so earlier onsets are not timed


def _finding_figures(title: str, analyses: Sequence[Analysis]) -> list[Figure]:
    return [
        one
        for name in FINDINGS
        for one in figure(f"{title}, {name}: AUROC", scored(analyses, name), auroc)
        + verdict_figures(f"{title}, {name}", analyses, name)
    ]


def _rate_figures(analyses: Sequence[Analysis]) -> list[Figure]:
    def annotated(analysis: Analysis) -> float:
        return 60 / float(np.median([span.end_s - span.start_s for span in analysis.recording.spans]))

    errors = [
        (h.patient, abs(ours - annotated(h))) for h in analyses if (ours := h.summary.breath_rate_per_min)
    ]
    given = [(h.patient, h.summary.breath_rate_per_min is not None) for h in analyses]
    return [
        *figure("Breath rate error, ICBHI: mean", errors, unit="a minute"),
        *figure("… median", errors, median, "a minute"),
        *figure("… recordings given a rate", given, unit="%"),
    ]


def _onset_figures(title: str, analyses: Iterable[Analysis], kind: str) -> list[Figure]:
    delays_ms, found = [], []
    for analysis in analyses:
        for span in (s for s in analysis.recording.spans if s.label == kind and s.start_s > _SETTLED_S):
            shown = [
                at_s
                for e, at_s in analysis.shown_at_s.items()
                if e.type == kind and e.start_s < span.end_s and e.end_s > span.start_s
            ]
            delays_ms += [(analysis.patient, 1000 * (min(shown) - span.start_s))] if shown else []
            found.append((analysis.patient, bool(shown)))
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
) -> tuple[list[Figure], dict[str, list[Analysis]]]:
    """With `on_test` off, the held-out training patients stand in for the test sets, to compare recipes blind."""

    def tested(recording: Recording) -> bool:
        return (
            recording.groups.get("part", "test") in ("test", "inter") if on_test else not recording.test_only
        )

    def of(dataset: DataSet) -> list[Recording]:
        return [one for one in recordings if one.dataset is dataset]

    stranger = run.stranger_to_patient
    sets = {
        "SPRSound recordings": sprsound.DATASET,
        "ICBHI recordings": icbhi.DATASET,
        "Unseen hospital (KAUH)": kauh.DATASET,
    }
    heard = {
        title: hear_all(filter(tested, of(dataset)), stranger, block_s=1) for title, dataset in sets.items()
    }
    children, adults, unseen = heard.values()
    cycles, events = (breaths.hear_breaths(of(dataset), run) for dataset in (icbhi.DATASET, sprsound.DATASET))
    wheezy, crackling = (
        [h.recording for h in children if h.recording.findings.get(name)] for name in FINDINGS
    )
    simulated = [
        Recording(robustness.SIMULATED, Path("crackles"), str(seed), spans=_simulated(seed)[1])
        for seed in range(15)
    ]
    usable = [h for some in heard.values() for h in some if not h.recording.unjudgeable]
    judged = [(h.patient, found.verdict != "unsure") for h in usable for found in h.summary.findings.values()]
    talking = [h for h in adults if h.recording.source == "Litt3200" and not h.recording.findings["wheeze"]]
    murmurs = hear_all((one for one in of(circor.DATASET) if one.findings.get("murmur")), stranger)
    return [
        *slow_breaths.figures(of(rrujo.DATASET), crackling, run),
        *verdict_shares(
            {"absent": "ICBHI's Littmann 3200 files with no wheeze, cleared of one"}, talking, "wheeze"
        ),
        *(one for title, some in heard.items() for one in _finding_figures(title, some)),
        *breaths.task_figure("ICBHI, four classes", metrics.four_classes, cycles, tested),
        *breaths.task_figure("ICBHI, two classes", metrics.two_classes, cycles, tested),
        *breaths.task_figure("SPRSound task 1-1", metrics.sprsound_score, events, tested),
        *share(
            "CirCor's murmur recordings given a lung finding",
            murmurs,
            lambda h: "present" in map(h.verdict, FINDINGS),
        ),
        *robustness.false_verdicts([one for one in recordings if (run.fold_of(one) is None) == on_test], run),
        *(
            one
            for name in FINDINGS
            for one in figure(
                f"Calibration error on ICBHI and KAUH, {name}",
                scored([*adults, *unseen], name),
                metrics.calibration_error,
            )
        ),
        *_rate_figures(adults),
        *figure("Usable recordings given a verdict, for each finding", judged, unit="%"),
        *figure("Median time to verdict", listening.time_to_verdict(usable), median, "s"),
        *robustness.never_averaged_away(children, "wheeze", run),
        *robustness.changed_verdicts(children, run),
        *_onset_figures("SPRSound's wheezes", hear_all(wheezy, stranger, block_s=0.02), "wheeze"),
        *_onset_figures(
            "simulated crackles", hear_all(simulated, stranger, _simulated_sound, 0.02), "crackles"
        ),
    ], heard


def evaluate(recordings: Sequence[Recording], run: Run, blind: bool = False) -> tuple[Page, list[Analysis]]:
    """The page, and what was made of each recording that its findings' figures count."""
    page = Page("Lung model", run.description)
    found, heard = figures(recordings, run, on_test=not blind)
    children, adults, unseen = heard.values()
    page.add_figures("Held-out training patients" if blind else "Test patients", found)
    everything = [*children, *adults, *unseen]
    page.add_heading("Plots")
    for name in FINDINGS:
        plots.add_curves(page, heard, name)
        plots.add_verdicts(page, everything, name)
        plots.add_seconds_heard(page, "SPRSound", children, name)
    devices = defaultdict(list)
    for analysis in (*adults, *unseen):
        devices[f"{analysis.recording.dataset.name} {analysis.recording.source}"].append(analysis)
    page.add_figures(
        "By device",
        [one for name in sorted(devices) for one in _finding_figures(name, devices[name])],
        compared=[f"{name}: {measure}" for name in FINDINGS for measure in ("sensitivity", "specificity")],
    )
    return page, everything
