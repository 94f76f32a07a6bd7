"""Healthy adults who breathe at a known, slow pace: alone, and with other patients' real crackles pasted in."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from stetho.dsp.bandpass import Bandpass
from stetho_lab.datasets.audio import at_lab_rate
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import Analysis, hear_all, hear_each, share, verdict_shares, whole
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis.basics import RATE, band_levels, lay, rms
from stetho_lab.synthesis.distortions import Sound
from stetho_lab.synthesis.lungs import BREATH_BAND_HZ

_SLOW_PER_MIN, _RIGHT_WITHIN, _WHOLE_BAND_HZ = 12, 2, 4000
_STEP = RATE // 10


def _pasted(donor: Recording, recording: Recording) -> Sound:
    """Into the last third of each breath, which starts at the quietest moment of the cycle, as loud as the breath."""
    sound, lent = at_lab_rate(recording).copy(), Bandpass((100, 1900), RATE).push(at_lab_rate(donor))
    period, levels = (
        round(60 * RATE / (recording.breaths_per_min or 1)),
        band_levels(sound, BREATH_BAND_HZ, _STEP),
    )
    places = np.arange(len(levels)) * _STEP % period // _STEP
    quietest = int(np.argmin([np.median(levels[places == place]) for place in range(period // _STEP)]))
    runs = np.concatenate(
        [lent[round(a * RATE) : round(b * RATE)] for a, b, label in donor.spans if label == "crackles"]
    )
    runs *= np.percentile(levels, 70) / rms(Bandpass(BREATH_BAND_HZ, RATE).push(runs))
    for end in range(quietest * _STEP, len(sound) + period, period):
        lay(sound, end - period // 3, np.resize(np.roll(runs, -end), period // 3))
    return sound, RATE


def _sound_figures(title: str, analyses: Sequence[Analysis]) -> list[Figure]:
    healthy = [analysis for analysis in analyses if analysis.recording.findings]
    return [
        *verdict_shares(
            {"present": f"{title}: called crackles", "absent": f"{title}: cleared of crackles"},
            healthy,
            "crackles",
        ),
        *verdict_shares({"present": f"{title}: called wheeze"}, healthy, "wheeze"),
    ]


def figures(paced: Sequence[Recording], crackling: Sequence[Recording], run: Run) -> list[Figure]:
    """`crackling` must be of patients that no model heard."""
    heard = hear_all(
        (one for one in paced if not run.unseen_sources.get(run.fold_of(one) or 0)), run.stranger_to_patient
    )
    unseen = hear_all(paced, run.stranger_to_source)
    strangers = [
        h for h in unseen if run.stranger_to_patient(h.recording) == run.stranger_to_source(h.recording)
    ]
    full_band = [h for h in heard if h.recording.findings and whole(h.recording)[1] >= _WHOLE_BAND_HZ]
    rates = [
        (h.patient, ours, h.recording.breaths_per_min or 0)
        for h in heard
        if (ours := h.summary.breath_rate_per_min)
    ]
    donors = [one for one in crackling if any(span.label == "crackles" for span in one.spans)]
    slow = [
        h.recording
        for h in heard
        if h.recording.findings and (h.recording.breaths_per_min or 0) <= _SLOW_PER_MIN and donors
    ]
    pasted = hear_each(
        (one, run.stranger_to_patient(one), partial(_pasted, donors[n % len(donors)]))
        for n, one in enumerate(2 * slow)
    )
    return [
        *_sound_figures("RRuJO", heard),
        *share(
            "RRuJO: cleared of both, in files of 4 kHz or more",
            full_band,
            lambda h: {h.verdict(n) for n in h.recording.findings} == {"absent"},
        ),
        *share("RRuJO: a pause taken for a lift", heard, lambda h: len(h.summary.placements) > 1),
        *figure(
            "RRuJO: rate within 2 a minute",
            [(p, abs(ours - true) <= _RIGHT_WITHIN) for p, ours, true in rates],
            unit="%",
        ),
        *figure("RRuJO: rate doubled", [(p, ours > 1.6 * true) for p, ours, true in rates], unit="%"),
        *share("RRuJO: given a rate", heard, lambda h: h.summary.breath_rate_per_min),
        *_sound_figures("Device not trained on", unseen),
        *_sound_figures("Neither device nor person trained on", strangers),
        *verdict_shares(
            {"present": "Pasted crackles: heard", "absent": "Pasted crackles: called absent"},
            pasted,
            "crackles",
        ),
    ]
