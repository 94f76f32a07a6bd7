"""What each rule of the verdicts is worth, by switching it off on fold 0: python benchmarks/rules.py DATA"""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from stetho import Analyzer
from stetho.findings import kind_of
from stetho.models.model import Model
from stetho.recordings import load
from stetho_lab.datasets import read_for_mode
from stetho_lab.scoring.runs import Run

RULES = {
    "None": {},
    "The wider margin early on": {"early_caution": 0},
    "Surviving a retreat": {"hold": 0},
    "Nothing `absent` in noise": {"noisy": 50},
    "Waiting until the organ is confirmed": {"confirm_s": 0.1},
    "The organ must be plain": {"plain": 0},
    "Faint sounds are dropped": {"sound": 0},
    "More evidence beside a loud heart": {"crosstalk": 0},
    "The share of the time": {"wheeze_share": 0, "crackles_share": 0},
    "Coming back with the beat or breath": {"murmur_recurring": 0, "crackles_recurring": 0},
}
COUNTS = (
    "Heard",
    "Rightly cleared",
    "False alarms, at any moment",
    "Withdrawn",
    "Unjudgeable, cleared",
    "Noise judged",
    "Noise with events",
)


def counts_for(recording, sound, rate, model):
    analyzer = Analyzer(model.card.mode, rate, model)
    updates = [analyzer.push(block) for block in np.array_split(sound, len(sound) * 5 // rate + 1)]
    summary, counts = analyzer.summary(), np.zeros(len(COUNTS), int)
    paths = {
        name: [update.findings[name].verdict for update in updates]
        for name in summary.findings
        if not kind_of(name).optional
    }
    if recording.dataset.role == "noise":
        counts[-2:] = any(set(path) != {"unsure"} for path in paths.values()), bool(summary.events)
        return counts
    for name, path in paths.items():
        truth, last = recording.findings.get(name), summary.findings[name].verdict
        counts[:5] += (
            truth is True and last == "present",
            truth is False and last == "absent",
            truth is False and "present" in path,
            any(before not in ("unsure", after) for before, after in pairwise(path)),
            recording.unjudgeable and last == "absent",
        )
    return counts


def rows(mode, data):
    run = Run.open(mode)
    chosen = [
        one
        for one in read_for_mode(data, mode, print)
        if run.fold_of(one) == 0
        and one.source != "speech"
        and (one.dataset.role == "noise" or (one.dataset.organ == mode and one.dataset.calibrates))
    ]
    sounds = [
        (one, np.resize(sound, 30 * rate) if one.dataset.role == "noise" else sound, rate)
        for one in chosen
        for sound, rate in [load(one.path)]
    ]
    model, found = Model(run.fold_path(0).read_bytes()), []
    card = model.card
    for rule, changes in RULES.items():
        if not changes or any(card.thresholds.get(name) for name in changes):
            model.card = replace(card, thresholds=card.thresholds | changes)
            found.append((mode, rule, *sum(counts_for(*sound, model) for sound in sounds)))
    print(
        f"{mode}: {len(chosen)} recordings, {sum(one.dataset.role == 'noise' for one in chosen)} of them noise"
    )
    return found


if __name__ == "__main__":
    both = Parallel(2)(delayed(rows)(mode, Path(sys.argv[1])) for mode in ("heart", "lung"))
    print(f"| Mode | Rule switched off | {' | '.join(COUNTS)} |\n{'|---' * (len(COUNTS) + 2)}|")
    for row in (row for found in both for row in found):
        print(f"| {' | '.join(map(str, row))} |")
