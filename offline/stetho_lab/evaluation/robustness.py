"""What holds in either mode: no verdict on noise, none changed by a codec, and no finding averaged away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from stetho.findings import kind_of
from stetho.recordings import load
from stetho_lab.datasets.audio import at_lab_rate
from stetho_lab.datasets.record import DataSet, Publisher, Recording
from stetho_lab.scoring.figures import Figure, figure
from stetho_lab.scoring.listening import Analysis, hear_all, hear_each, verdict_shares, whole
from stetho_lab.scoring.runs import Run
from stetho_lab.synthesis import noise
from stetho_lab.synthesis.basics import RATE, rms
from stetho_lab.synthesis.distortions import DISTORTIONS, Sound

SIMULATED = DataSet("simulated", None, "test", Publisher("stetho", "", ""))
_NOISE_S, _TICK_S, _WORDS = 30, 0.2, 20
_FINDING_S, _LONG_S, _MOST_CASES = 10, 180, 120


def _looped(paths: Sequence[Path], _: Recording) -> Sound:
    clips = [load(path) for path in paths]
    return np.resize(np.concatenate([samples for samples, _ in clips]), _NOISE_S * clips[0][1]), clips[0][1]


def _simulated_noise(seed: int, recording: Recording) -> Sound:
    kind, length = recording.path.name, _NOISE_S * RATE
    return noise.synthesize(
        kind, np.random.default_rng([99, seed]), length
    ) if kind in noise.KINDS else np.zeros(length, "f4"), RATE


def false_verdicts(recordings: Sequence[Recording], run: Run) -> list[Figure]:
    """Each clip looped to 30 s, spoken digits joined twenty at a time, and simulated sound from fresh seeds."""
    clips: dict[object, list[Recording]] = defaultdict(list)
    for one in (one for one in recordings if one.dataset.role == "noise"):
        clips[one.patient if one.source == "speech" else one].append(one)
    groups = [
        same[first :: -(-len(same) // _WORDS)]
        for same in clips.values()
        for first in range(-(-len(same) // _WORDS))
    ]
    real = hear_each(
        ((g[0], run.stranger_to_patient(g[0]), partial(_looped, [one.path for one in g])) for g in groups),
        _TICK_S,
    )
    kinds = enumerate(["silence", *list(noise.KINDS) * 10])
    made = hear_each(
        (
            (Recording(SIMULATED, Path(kind), str(n)), run.model_path, partial(_simulated_noise, n))
            for n, kind in kinds
        ),
        _TICK_S,
    )

    def rows(
        analyses: Sequence[Analysis], went_wrong: Callable[[Analysis], object]
    ) -> list[tuple[str, bool]]:
        return [(h.recording.path.name + h.patient, bool(went_wrong(h))) for h in analyses]

    return [
        *figure("Noise, speech and crying given a verdict", rows(real, lambda h: h.ever_judged), unit="%"),
        *figure("… given any event", rows(real, lambda h: h.summary.events), unit="%"),
        *figure(
            "Simulated hum, music, rubbing, ECG and silence given a verdict",
            rows(made, lambda h: h.ever_judged),
            unit="%",
        ),
    ]


def _distortion_of(recording: Recording) -> str:
    return list(DISTORTIONS)[sum(recording.path.stem.encode()) % len(DISTORTIONS)]


def _distorted(recording: Recording) -> Sound:
    return DISTORTIONS[_distortion_of(recording)](*whole(recording))


def changed_verdicts(clean: Sequence[Analysis], run: Run) -> list[Figure]:
    """The same recordings again, each through one of the distortions."""
    distorted = hear_all([analysis.recording for analysis in clean], run.stranger_to_patient, _distorted)
    pairs = [
        (before.patient, _distortion_of(before.recording), {before.verdict(name), after.verdict(name)})
        for before, after in zip(clean, distorted, strict=True)
        for name in before.summary.findings
        if not kind_of(name).optional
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


def _middle(recording: Recording) -> Sound:
    sound = at_lab_rate(recording)
    return sound[max(len(sound) - _FINDING_S * RATE, 0) // 2 :][: _FINDING_S * RATE], RATE


def _slid(clear: Recording, recording: Recording) -> Sound:
    before, after = at_lab_rate(clear), _middle(recording)[0]
    return np.concatenate(
        [
            np.resize(before, max(2 * len(before), 3 * _FINDING_S * RATE)),
            after * np.float32(rms(before) / rms(after)),
        ]
    ), RATE


def _long(recording: Recording) -> Sound:
    return np.resize(at_lab_rate(recording), _LONG_S * RATE), RATE


def never_averaged_away(analyses: Sequence[Analysis], finding: str, run: Run) -> list[Figure]:
    """Clear sound, then with no lift 10 s of a finding that is heard by itself; and clear sound alone for minutes."""
    stranger = run.stranger_to_patient
    free = [h for h in analyses if h.recording.findings.get(finding) is False]
    clear: dict[Path | None, list[Recording]] = defaultdict(list)
    for analysis in (h for h in free if h.verdict(finding) == "absent"):
        clear[stranger(analysis.recording)].append(analysis.recording)
    having = [
        h.recording for h in analyses if h.recording.findings.get(finding) and clear[stranger(h.recording)]
    ]
    alone = [
        h.recording
        for h in hear_all(having[:: len(having) // (2 * _MOST_CASES) + 1], stranger, _middle)
        if h.verdict(finding) == "present"
    ]
    cases = ((one, stranger(one), clear[stranger(one)]) for one in alone)
    slid = hear_each(
        (one, model, partial(_slid, pool[7 * n % len(pool)])) for n, (one, model, pool) in enumerate(cases)
    )
    sampled = [h.recording for h in free[:: len(free) // (2 * _MOST_CASES) + 1]]
    long = hear_all(sampled, stranger, _long)
    return [
        *verdict_shares(
            {
                "present": f"Slid from clear sound to 10 s of {finding}: heard",
                "absent": f"… {finding} called absent",
            },
            slid,
            finding,
        ),
        *verdict_shares(
            {"present": f"Recordings free of {finding}, looped to 3 minutes: called present"}, long, finding
        ),
    ]
