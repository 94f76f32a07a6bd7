"""The heart model's figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from stetho.results import Verdict, combine_verdicts
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring import listening
from stetho_lab.scoring.figures import Figure, auroc, calibration_error, figure, median, ratio
from stetho_lab.scoring.listening import Hearing, called, hear_all, scored, verdict_figures
from stetho_lab.scoring.page import Page
from stetho_lab.scoring.runs import Run

DATASETS = ("circor2022", "physionet2016", "icbhi2017", "sprsound", "kauh", "noise")
CALIBRATION_DATASETS = ("circor2022",)
RIGHT_ANSWERS: dict[str, tuple[Verdict, int]] = {
    "Present": ("present", 5),
    "Unknown": ("unsure", 3),
    "Absent": ("absent", 1),
}
_TOLERANCE_S = 0.06
_TOUCHING_S = 0.01


def visit_verdicts(verdicts: Iterable[tuple[Recording, Verdict]]) -> list[tuple[str, str, Verdict]]:
    """(patient, CirCor's class, our verdict over their sites) for each visit."""
    visits = defaultdict(list)
    for recording, verdict in verdicts:
        visits[recording.patient, recording.facts["class"], recording.facts["visit"]].append(verdict)
    return [(patient, truth, combine_verdicts(each)) for (patient, truth, _), each in visits.items()]


def earnings(visits: Iterable[tuple[str, str, Verdict]]) -> list[tuple[str, int, int]]:
    answers = ((patient, verdict, *RIGHT_ANSWERS[truth]) for patient, truth, verdict in visits)
    return [(patient, weight * (verdict == right), weight) for patient, verdict, right, weight in answers]


def merit(verdicts: list[tuple[Recording, dict[str, Verdict]]]) -> float:
    """Weighted accuracy."""
    earned = earnings(visit_verdicts((recording, given["murmur"]) for recording, given in verdicts))
    return ratio(np.array([row[1:] for row in earned]))


def _visits(hearings: Iterable[Hearing]) -> list[tuple[str, str, Verdict]]:
    return visit_verdicts((h.recording, h.summary.findings["murmur"].verdict) for h in hearings)


def sound_matches(hearing: Hearing) -> tuple[str, int, int]:
    """(patient, twice the matches, sounds annotated plus sounds found in annotated time): F1 as a ratio."""
    spans = hearing.recording.spans
    starts, ends = np.array([span.start_s for span in spans]), np.array([span.end_s for span in spans])
    matches = total = 0
    for kind in ("S1", "S2"):
        true = np.array([(span.start_s + span.end_s) / 2 for span in spans if span.label == kind])
        found = np.array([(e.start_s + e.end_s) / 2 for e in hearing.summary.events if e.type == kind])
        found = found[((found[:, None] >= starts) & (found[:, None] <= ends)).any(axis=1)]
        near = np.abs(found[:, None] - true) <= _TOLERANCE_S
        matches, total = (
            matches + min(near.any(axis=0).sum(), near.any(axis=1).sum()),
            total + len(true) + len(found),
        )
    return hearing.patient, 2 * matches, total


def annotated_bpm(recording: Recording) -> float | None:
    """60 over the median time from one S1 to the next, within unbroken annotation."""
    intervals_s: list[float] = []
    last_s1 = None
    for before, span in pairwise((*recording.spans[:1], *recording.spans)):
        if span.start_s - before.end_s > _TOUCHING_S:
            last_s1 = None
        if span.label == "S1":
            if last_s1 is not None and last_s1 < span.start_s:  # a few files repeat their rows
                intervals_s.append(span.start_s - last_s1)
            last_s1 = span.start_s
    return 60 / float(np.median(intervals_s)) if intervals_s else None


def _rate_figures(title: str, hearings: Sequence[Hearing]) -> list[Figure]:
    pairs = [
        (h.patient, h.summary.heart_rate_bpm, true) for h in hearings if (true := annotated_bpm(h.recording))
    ]
    errors = [(patient, abs(ours - true)) for patient, ours, true in pairs if ours]
    return [
        *figure(f"{title}: mean", errors, unit="bpm"),
        *figure("… median", errors, median, "bpm"),
        *figure(
            "… recordings given a rate", [(patient, ours is not None) for patient, ours, _ in pairs], unit="%"
        ),
    ]


def _description_figures(hearings: Sequence[Hearing]) -> list[Figure]:
    """On murmurs that were found, at the site where CirCor's annotator described them."""
    found = [
        (h.patient, h.recording.facts, h.summary.findings["murmur"].details)
        for h in hearings
        if h.summary.findings["murmur"].verdict == "present"
        and h.recording.facts["timing"]
        and h.recording.facts["site"] == h.recording.facts["loudest"]
    ]
    timed = [(p, facts["timing"].lower(), told["timing"]) for p, facts, told in found if "timing" in told]
    graded = [
        (p, (facts["grade"] == "I/VI") == (told["loudness"] == "soft"))
        for p, facts, told in found
        if "loudness" in told
    ]
    return [
        *figure(
            "Systolic murmurs called systolic",
            [(p, "systolic" in str(told.get("phase"))) for p, _, told in found],
            unit="%",
        ),
        *figure("Timing right, where one is given", [(p, true == told) for p, true, told in timed], unit="%"),
        *figure(
            "… by always saying holosystolic", [(p, true == "holosystolic") for p, true, _ in timed], unit="%"
        ),
        *figure("Soft (grade I) or loud (II and III) right", graded, unit="%"),
    ]


def _figures(heard: dict[str, list[Hearing]]) -> list[Figure]:
    children, adults = heard["children"], heard["adults"]
    lung_rows = [(h.patient, h.summary.findings["murmur"].verdict == "present") for h in heard["lungs"]]
    return [
        *figure("Murmur weighted accuracy", earnings(_visits(children)), ratio),
        *figure("Murmur AUROC, recordings", scored(children, "murmur"), auroc),
        *verdict_figures("Murmur, recordings", children, "murmur"),
        *figure(
            "Murmur-free recordings called present", called(children, "murmur", False, "present"), unit="%"
        ),
        *figure("Murmur recordings called absent", called(children, "murmur", True, "absent"), unit="%"),
        *figure("Calibration error", scored(children, "murmur"), calibration_error),
        *figure("Median time to verdict", listening.time_to_verdict(children), median, "s"),
        *figure("S1/S2 F1", [sound_matches(h) for h in children if h.recording.spans], ratio),
        *_rate_figures("Heart rate error on the annotated span", heard["spans"]),
        *figure("Adult murmur, unseen source: AUROC", scored(adults, "murmur"), auroc),
        *verdict_figures("Adult murmur, unseen source", adults, "murmur"),
        *figure("… murmur-free adults called present", called(adults, "murmur", False, "present"), unit="%"),
        *figure(
            "Adult S1/S2 F1, unseen source", [sound_matches(h) for h in adults if h.recording.spans], ratio
        ),
        *listening.false_verdicts(heard["noise"]),
        *figure("Lung recordings called a murmur", lung_rows, unit="%"),
        *listening.changed_verdicts(children, heard["distorted"]),
        *_description_figures(children),
    ]


def _by_group(hearings: Sequence[Hearing], group_of: Callable[[Recording], str]) -> list[Figure]:
    groups = defaultdict(list)
    for hearing in hearings:
        groups[group_of(hearing.recording) or "not given"].append(hearing)
    return [one for name in sorted(groups) for one in verdict_figures(name, groups[name], "murmur")]


def listen(recordings: Sequence[Recording], run: Run) -> dict[str, list[Hearing]]:
    stranger = run.stranger_to_patient
    circor = [r for r in recordings if r.dataset == "circor2022"]
    adults = [r for r in recordings if r.dataset == "physionet2016" and r.source in "ac" and r.findings]
    lungs = [r for r in recordings if r.test_only and r.facts.get("part") != "intra"]
    children = hear_all(circor, stranger, block_s=1)
    return {
        "children": children,
        "spans": hear_all([r for r in circor if r.spans], stranger, listening.annotated_span),
        "distorted": listening.hear_distorted(children, run),
        "adults": hear_all(adults, run.stranger_to_source),
        "lungs": hear_all(lungs, stranger),
        "noise": listening.hear_noise(recordings, run),
    }


def evaluate(recordings: Sequence[Recording], run: Run) -> Page:
    heard = listen(recordings, run)
    children, adults, page = heard["children"], heard["adults"], Page("Heart model")
    page.add_figures("All five folds", _figures(heard))
    blind = {name: [h for h in some if run.fold_of(h.recording) != 0] for name, some in heard.items()}
    page.add_figures("Without fold 0, on which the design was chosen", _figures(blind))
    page.add_roc({"CirCor": scored(children, "murmur"), "adults, unseen source": scored(adults, "murmur")})
    page.add_calibration({"CirCor": scored(children, "murmur")})
    visits = [(RIGHT_ANSWERS[truth][0], verdict) for _, truth, verdict in _visits(children)]
    page.add_confusion("Patients", visits, ("present", "unsure", "absent"))
    page.add_seconds_heard(children)
    for title, fact in (("By age", "age"), ("By site", "site"), ("By murmur grade", "grade")):
        page.add_figures(title, _by_group(children, lambda r, fact=fact: r.facts[fact]))  # type: ignore[misc]
    page.add_figures(
        "By source", _by_group([*children, *adults], lambda r: f"{r.dataset} {r.source}".strip())
    )
    page.add_figures("By adult diagnosis", _by_group(adults, lambda r: r.facts["diagnosis"]))
    return page
