"""The heart model's figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from stetho.results import Verdict, combine_verdicts, gravest
from stetho_lab.datasets import circor, physionet, yaseen
from stetho_lab.datasets.record import Recording
from stetho_lab.evaluation import beats, robustness
from stetho_lab.scoring import plots
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import (
    Analysis,
    called,
    hear_all,
    scored,
    time_to_verdict,
    verdict_figures,
    verdict_shares,
    whole,
)
from stetho_lab.scoring.metrics import (
    RIGHT_ANSWERS,
    auroc,
    calibration_error,
    earnings,
    median,
    ratio,
    visit_verdicts,
)
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis.distortions import Sound

_TOLERANCE_S, _LOOPED_S = 0.06, 15


def _visits(
    analyses: Iterable[Analysis], rule: Callable[[list[Verdict]], Verdict]
) -> list[tuple[str, str, Verdict]]:
    return visit_verdicts(((h.recording, h.verdict("murmur")) for h in analyses), rule)


def sound_matches(analysis: Analysis) -> tuple[str, int, int]:
    """(patient, twice the matches, sounds annotated plus sounds found in annotated time): F1 as a ratio."""
    spans = analysis.recording.spans
    starts, ends = np.array([span.start_s for span in spans]), np.array([span.end_s for span in spans])
    matches = total = 0
    for kind in ("S1", "S2"):
        true = np.array([(span.start_s + span.end_s) / 2 for span in spans if span.label == kind])
        found = np.array([(e.start_s + e.end_s) / 2 for e in analysis.summary.events if e.type == kind])
        found = found[((found[:, None] >= starts) & (found[:, None] <= ends)).any(axis=1)]
        near = np.abs(found[:, None] - true) <= _TOLERANCE_S
        matches, total = (
            matches + min(near.any(axis=0).sum(), near.any(axis=1).sum()),
            total + len(true) + len(found),
        )
    return analysis.patient, 2 * matches, total


def _patient_figures(children: Sequence[Analysis]) -> list[Figure]:
    figures = figure(
        "Murmur weighted accuracy, by the majority rule", earnings(_visits(children, combine_verdicts)), ratio
    )
    for words, rule in (
        ("the every-site rule that reports use", gravest),
        ("the majority rule", combine_verdicts),
    ):
        for truth, who in (("Present", "with"), ("Absent", "without")):
            rows = [
                (patient, verdict == "absent")
                for patient, label, verdict in _visits(children, rule)
                if label == truth
            ]
            figures += figure(f"Patients {who} a murmur cleared by {words}", rows, unit="%")
    return figures


def _murmur_figures(children: Sequence[Analysis]) -> list[Figure]:
    return [
        *_patient_figures(children),
        *figure("Murmur AUROC, recordings", scored(children, "murmur"), auroc),
        *verdict_figures("Murmur, recordings", children, "murmur"),
        *figure(
            "Murmur-free recordings called present", called(children, "murmur", False, "present"), unit="%"
        ),
        *figure("Murmur recordings called absent", called(children, "murmur", True, "absent"), unit="%"),
        *figure("Calibration error", scored(children, "murmur"), calibration_error),
        *figure("Median time to verdict", time_to_verdict(children), median, "s"),
        *figure("S1/S2 F1", [sound_matches(h) for h in children if h.recording.spans], ratio),
    ]


def _adult_figures(adults: Sequence[Analysis]) -> list[Figure]:
    return [
        *figure("Adult murmur, unseen source: AUROC", scored(adults, "murmur"), auroc),
        *verdict_figures("Adult murmur, unseen source", adults, "murmur"),
        *figure("… murmur-free adults called present", called(adults, "murmur", False, "present"), unit="%"),
        *figure(
            "Adult S1/S2 F1, unseen source", [sound_matches(h) for h in adults if h.recording.spans], ratio
        ),
    ]


def _description_figures(title: str, analyses: Iterable[Analysis]) -> list[Figure]:
    """Of the murmurs that were heard."""
    found = [
        (h.patient, true, h.summary.findings["murmur"].details)
        for h in analyses
        if (true := h.recording.murmur) and h.verdict("murmur") == "present"
    ]
    timed = [
        (patient, true.timing, told["timing"])
        for patient, true, told in found
        if true.timing and "timing" in told
    ]
    graded = [
        (p, true.loud == (told["loudness"] == "loud"))
        for p, true, told in found
        if true.loud is not None and "loudness" in told
    ]
    return [
        *figure(
            f"{title}: wrong phase",
            [(p, told["phase"] != true.phase) for p, true, told in found if "phase" in told],
            unit="%",
        ),
        *figure(
            f"{title}: given a phase", [(patient, "phase" in told) for patient, _, told in found], unit="%"
        ),
        *figure("Timing right, where one is given", [(p, true == told) for p, true, told in timed], unit="%"),
        *figure(
            "… by always saying holosystolic", [(p, true == "holosystolic") for p, true, _ in timed], unit="%"
        ),
        *figure(
            "… shorter murmurs called holosystolic",
            [(p, told == "holosystolic") for p, true, told in timed if true != "holosystolic"],
            unit="%",
        ),
        *figure("Soft (grade I) or loud (II and III) right", graded, unit="%"),
    ]


def _looped(recording: Recording) -> Sound:
    samples, rate = whole(recording)
    return np.resize(samples, _LOOPED_S * rate), rate


def teaching_figures(clips: Sequence[Recording], run: Run) -> list[Figure]:
    """Many clips are near copies of each other, so these have no interval."""
    heard, figures = hear_all(clips, run.stranger_to_patient, _looped), []
    for kind in sorted({clip.category for clip in clips}):
        names: dict[Verdict, str] = {
            "present": f"Yaseen's {kind} clips: heard",
            "absent": f"Yaseen's {kind} clips: called absent",
        }
        figures += verdict_shares(names, [h for h in heard if h.recording.category == kind], "murmur")
    figures += _description_figures(
        "Yaseen's AS, MR and MS clips", (h for h in heard if h.recording.category != "MVP")
    )
    return [one.without_interval() for one in figures]


def _by_group(analyses: Sequence[Analysis], group_of: Callable[[Recording], str]) -> list[Figure]:
    groups = defaultdict(list)
    for analysis in analyses:
        groups[group_of(analysis.recording) or "not given"].append(analysis)
    return [one for name in sorted(groups) for one in verdict_figures(name, groups[name], "murmur")]


def evaluate(recordings: Sequence[Recording], run: Run) -> tuple[Page, list[Analysis]]:
    """The page, and what was made of each recording that its murmur figures count."""
    stranger, page = run.stranger_to_patient, Page("Heart model", run.description)
    grown = [one for one in recordings if one.dataset is physionet.DATASET]
    children = hear_all([one for one in recordings if one.dataset is circor.DATASET], stranger, block_s=1)
    unseen = hear_all([one for one in grown if one.source in "ac"], run.stranger_to_source)
    adults = [analysis for analysis in unseen if analysis.recording.findings]
    healthy = hear_all([one for one in grown if one.category == "normal"], stranger)
    lungs = hear_all(
        [
            one
            for one in recordings
            if one.dataset.organ == "lung" and one.test_only and one.groups.get("part") != "intra"
        ],
        stranger,
    )
    donors = beats.donors_among([analysis.recording for analysis in (*children, *healthy[::4])])
    described = (h for h in children if h.recording.groups["site"] == h.recording.groups["loudest site"])

    page.add_figures(
        "All five folds",
        [
            *_murmur_figures(children),
            *_adult_figures(adults),
            *_description_figures("CirCor's murmurs", described),
        ],
    )
    page.add_figures(
        "Without fold 0, on which the design was chosen",
        _murmur_figures([h for h in children if run.fold_of(h.recording) != 0]),
    )
    page.add_figures(
        "Rhythm",
        beats.rhythm_figures([one for one in recordings if one.dataset.role == "rhythms"], donors, run)
        + beats.ordinary_rhythm_figures("Healthy adults", healthy)
        + beats.ordinary_rhythm_figures("Children", children),
    )
    page.add_figures("Rates", beats.ecg_figures(unseen) + beats.rate_figures(donors, run))
    page.add_figures(
        "Teaching clips: a development score",
        teaching_figures([one for one in recordings if one.dataset is yaseen.DATASET], run),
    )
    page.add_figures(
        "Other sound",
        robustness.false_verdicts(recordings, run)
        + verdict_shares({"present": "Lung recordings called a murmur"}, lungs, "murmur")
        + robustness.never_averaged_away(children, "murmur", run)
        + robustness.changed_verdicts(children[::2], run),
    )
    page.add_heading("Plots")
    plots.add_curves(page, {"CirCor": children, "Adults, unseen source": adults}, "murmur")
    visits = [(RIGHT_ANSWERS[truth][0], verdict) for _, truth, verdict in _visits(children, gravest)]
    plots.add_confusion(page, "Patients, by the every-site rule", visits, plots.VERDICTS, "murmur")
    plots.add_seconds_heard(page, "CirCor", children, "murmur")
    by_group = {
        name: _by_group(children, lambda one, name=name: one.groups[name])  # type: ignore[misc]
        for name in ("age", "site", "murmur grade")
    }
    by_group["source"] = _by_group(
        [*children, *adults], lambda one: f"{one.dataset.name} {one.source}".strip()
    )
    by_group["adult diagnosis"] = _by_group(adults, lambda one: one.groups["diagnosis"])
    for name, figures in by_group.items():
        page.add_figures(f"By {name}", figures, compared=("sensitivity", "specificity"))
    return page, [*children, *adults]
