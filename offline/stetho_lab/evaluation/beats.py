"""The heart's rate, its variation and its rhythm: against the ECG, and on real beats spaced or sped anew."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from stetho.arrays import Doubles
from stetho_lab.datasets import physionet, vitaldb
from stetho_lab.datasets.audio import at_lab_rate
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import Analysis, Prepare, hear_each, share, verdict_shares
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis import beats, hearts
from stetho_lab.synthesis.basics import RATE, from_db
from stetho_lab.synthesis.distortions import Sound

_RHYTHM = "irregular_rhythm"
_LENGTH_S, _CASES, _WINDOWS = 20, 100, 3
_BAND_EDGES_BPM = (30, 60, 90, 120, 150, 180, 210, 240, 260)
_WRONG_RATE, _WRONG_VARIATION_MS, _STEADY_MS = 0.1, 30, 100
_ODDITIES = ("alternating loudness", "one sound a beat", "a gallop", "paired beats")


def _whole_beats(recording: Recording) -> list[list[int]]:
    return beats.whole_beats(list(recording.spans), round(recording.spans[-1].end_s * RATE) - 40)


def _own_bpm(recording: Recording) -> float:
    return 60 * RATE / float(np.median([edges[4] - edges[0] for edges in _whole_beats(recording)]))


def _spaced(intervals_s: Doubles, speed: float, oddity: str, donor: Recording) -> Sound:
    """Sound played `speed` times as fast has the rate at which it was recorded times that."""
    whole, rng = at_lab_rate(donor), np.random.default_rng(len(intervals_s))
    sound, spans = beats.respaced(
        whole, beats.whole_beats(list(donor.spans), len(whole)), intervals_s * speed
    )
    sounds = [span for span in spans if span[2] in ("S1", "S2")]
    if oddity == "a gallop":
        hearts.add_extra_sound(rng, sound, spans, "third")
    elif oddity in _ODDITIES[:2]:
        faint = sounds[1::2] if oddity == "one sound a beat" else sounds[0::4] + sounds[1::4]
        beats.soften(sound, faint, from_db(-30 if oddity == "one sound a beat" else -17))
    return sound, round(RATE * speed)


def _at_rate(bpm: float, oddity: str, donor: Recording) -> Prepare:
    intervals_s = np.full(round(_LENGTH_S * bpm / 120) * 2, 60 / bpm)
    speed = max(round(80 * bpm / _own_bpm(donor)) / 80, 1)
    if oddity == "paired beats":
        intervals_s *= np.resize([0.75, 1.25], len(intervals_s))
    return partial(_spaced, intervals_s, speed, oddity)


def donors_among(recordings: Sequence[Recording]) -> list[Recording]:
    """Recordings of clear hearts with enough annotated beats to lend."""
    clear = (
        one for one in recordings if one.findings.get("murmur") is False and not one.unjudgeable and one.spans
    )
    return [one for one in clear if len(_whole_beats(one)) >= 12]


def rate_figures(donors: Sequence[Recording], run: Run) -> list[Figure]:
    rng, figures = np.random.default_rng(0), []
    trials = [(f"{low} to {high} bpm", low, high, "") for low, high in pairwise(_BAND_EDGES_BPM)]
    for title, low, high, oddity in [
        *trials,
        *((f"50 to 160 bpm, {oddity}", 50, 160, oddity) for oddity in _ODDITIES),
    ]:
        cases = [(donors[n], rng.uniform(low, high)) for n in rng.permutation(len(donors))[:_CASES]]
        cases = [(donor, bpm) for donor, bpm in cases if run.stranger_to_patient(donor)]
        heard = hear_each(
            (donor, run.stranger_to_patient(donor), _at_rate(bpm, oddity, donor)) for donor, bpm in cases
        )
        errors = [
            (h.patient, abs(ours / bpm - 1))
            for h, (_, bpm) in zip(heard, cases, strict=True)
            if (ours := h.summary.heart_rate_bpm)
        ]
        figures += figure(
            f"{title}: rates over 10% wrong", [(p, error > _WRONG_RATE) for p, error in errors], unit="%"
        )
        figures += share(f"{title}: given a rate", heard, lambda h: h.summary.heart_rate_bpm)
    return figures


def ecg_figures(analyses: Sequence[Analysis]) -> list[Figure]:
    """On recordings whose ECG is steady. Its detector often invents a peak at either end, so both ways are given."""
    ecgs = [
        (h, intervals_s)
        for h in analyses
        if (intervals_s := physionet.ecg_intervals_s(h.recording)) is not None and len(intervals_s) > 5
    ]
    figures = []
    for how, part in (("", slice(None)), (", less its first and last beat", slice(1, -1))):
        each = [(h, 60 / np.median(s[part]), 1000 * np.sqrt(np.mean(np.diff(s[part]) ** 2))) for h, s in ecgs]
        steady = [(h, bpm, ms) for h, bpm, ms in each if ms < _STEADY_MS]
        rates = [(h.patient, abs(ours - bpm)) for h, bpm, _ in steady if (ours := h.summary.heart_rate_bpm)]
        wrong = [
            (h.patient, abs(ours - ms) > _WRONG_VARIATION_MS)
            for h, _, ms in steady
            if (ours := h.summary.beat_variation_ms) is not None
        ]
        heard = [analysis for analysis, *_ in steady]
        figures += [
            *figure(f"Heart rate error against the ECG{how}", rates, unit="bpm"),
            *share("… given a rate", heard, lambda h: h.summary.heart_rate_bpm),
            *figure(f"Variation over 30 ms from the ECG's{how}", wrong, unit="%"),
            *share("… given a variation", heard, lambda h: h.summary.beat_variation_ms is not None),
        ]
    return figures


def _windows(ecg: Recording) -> Iterator[tuple[str, Doubles]]:
    """A few of 20 s for each of a patient's rhythms, spread over its time."""
    found: dict[str, list[Doubles]] = defaultdict(list)
    for rhythm, run in vitaldb.rhythms(ecg):
        whole = np.split(run, np.flatnonzero(np.diff(np.cumsum(run) // _LENGTH_S)) + 1)[:-1]
        found[rhythm if rhythm in (vitaldb.SINUS, vitaldb.FIBRILLATION) else ""] += [
            one for one in whole if one.sum() > _LENGTH_S - 2
        ]
    for rhythm, windows in found.items():
        count = _WINDOWS if rhythm == vitaldb.FIBRILLATION else 1
        yield from (
            (rhythm, windows[(2 * n + 1) * len(windows) // (2 * count)])
            for n in range(min(count, len(windows)))
        )


def rhythm_figures(ecgs: Sequence[Recording], donors: Sequence[Recording], run: Run) -> list[Figure]:
    """The beats come from a patient of the same fold, whose systole is short enough for the intervals."""
    rng, cases, by_model = np.random.default_rng(0), defaultdict(list), defaultdict(list)
    for donor in donors:
        by_model[run.stranger_to_patient(donor)].append(
            (np.median([e[3] - e[0] for e in _whole_beats(donor)]) / RATE, donor)
        )
    for ecg in ecgs:
        pool = sorted(by_model[model := run.stranger_to_patient(ecg)], key=lambda pair: pair[0])
        for rhythm, intervals_s in _windows(ecg) if pool else ():
            fitting = max(sum(systole_s + 0.08 < np.quantile(intervals_s, 0.05) for systole_s, _ in pool), 1)
            donor = replace(pool[rng.integers(fitting)][1], patient=ecg.patient)
            cases[rhythm].append((donor, model, partial(_spaced, intervals_s, 1, "")))
    fibrillation, sinus, other = (
        hear_each(cases[rhythm]) for rhythm in (vitaldb.FIBRILLATION, vitaldb.SINUS, "")
    )
    return [
        *verdict_shares(
            {"present": "Fibrillation's intervals flagged, in 20 s", "absent": "… fibrillation cleared"},
            fibrillation,
            _RHYTHM,
        ),
        *verdict_shares(
            {"absent": "Sinus rhythm cleared, in 20 s", "present": "… sinus rhythm flagged"}, sinus, _RHYTHM
        ),
        *verdict_shares({"present": "Other rhythms flagged, in 20 s"}, other, _RHYTHM),
    ]


def ordinary_rhythm_figures(title: str, analyses: Sequence[Analysis]) -> list[Figure]:
    long = [analysis for analysis in analyses if analysis.summary.duration_s > _LENGTH_S]
    return [
        *verdict_shares({"present": f"{title} flagged as irregular"}, analyses, _RHYTHM),
        *verdict_shares({"absent": f"{title}, over 20 s, cleared of that"}, long, _RHYTHM),
    ]
