"""Whole recordings against BioSPPy's `pcg`, in one run on one core: python benchmarks/biosppy_pcg.py DATA"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from biosppy.signals.pcg import pcg

import stetho
from stetho.recordings import load
from stetho_lab.datasets import circor, read_corpus
from stetho_lab.evaluation.heart import sound_matches
from stetho_lab.scoring.listening import Analysis
from stetho_lab.scoring.metrics import ratio
from stetho_lab.scoring.runs import Run, cached_model


def biosppy_events(samples, rate):
    with (
        suppress(Exception),
        warnings.catch_warnings(action="ignore"),
    ):  # it raises where it finds too few beats
        found = pcg(samples.astype(float), rate, show=False)
        sounds = zip(found["heart_sounds"], found["peaks"] / rate, strict=False)
        return [stetho.Event(f"S{kind:.0f}", at_s, at_s) for kind, at_s in sounds if kind]
    return []


if __name__ == "__main__":
    recordings, run = (
        [r for r in read_corpus(Path(sys.argv[1]), [circor.DATASET]) if r.spans],
        Run.open("heart"),
    )
    times_s, matches, heard_s = np.zeros(2), ([], []), 0
    for number, recording in enumerate([recordings[0], *recordings[:: len(recordings) // 60 + 1]]):
        # A fold's model, which never heard the patient. It is the same size as the shipped one.
        model, sound = cached_model(run.stranger_to_patient(recording)), load(recording.path)
        clock = [time.perf_counter()]
        ours = stetho.analyze(recording.path, model=model)
        clock.append(time.perf_counter())
        theirs = replace(ours, events=biosppy_events(*sound))
        clock.append(time.perf_counter())
        if number:  # the first only warms both up
            times_s, heard_s = times_s + np.diff(clock), heard_s + ours.duration_s
            for rows, summary in zip(matches, (ours, theirs), strict=True):
                rows.append(sound_matches(Analysis(recording, summary, [], {}, False))[1:])
    for name, time_s, rows in zip(("stetho", "BioSPPy"), times_s, matches, strict=True):
        print(f"{name}: {heard_s / time_s:,.0f} × real time, S1/S2 F1 {ratio(np.array(rows)):.3f}")
    print(f"Lead: {times_s[1] / times_s[0]:.0f} × on {number} recordings")
