"""The recordings of one task, each with its class, patient and device."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from stetho.arrays import Doubles, Integers
from stetho.errors import StethoError
from stetho_lab.cache import file_digest, key_of
from stetho_lab.datasets import named, read_corpus
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.words import means_nothing_heard
from stetho_lab.studies.settings import Data


@dataclass(frozen=True)
class Case:
    recording: Recording
    label: str
    digest: str

    @property
    def patient(self) -> str:
        return self.recording.patient_key

    @property
    def device(self) -> str:
        return self.recording.dataset.device or self.recording.source or "not given"

    @property
    def findings(self) -> list[str]:
        """What a live model should report. The class that means nothing was found has none."""
        if self.recording.dataset.role == "own":
            return [name for name, heard in self.recording.findings.items() if heard]
        return [] if means_nothing_heard(self.label) else [self.label]

    @property
    def events_s(self) -> list[tuple[float, float]]:
        """The only stretches where the label holds, if a user marked any."""
        marked = self.recording.spans if self.recording.dataset.role == "own" else ()
        return [(span.start_s, span.end_s) for span in marked if self.recording.findings.get(span.label)]


@dataclass(frozen=True)
class Cohort:
    cases: list[Case]
    classes: list[str]
    """A class that means nothing was found comes first."""

    @cached_property
    def findings(self) -> list[str]:
        return sorted({name for case in self.cases for name in case.findings})

    @cached_property
    def labelled(self) -> list[Recording]:
        """Each case's recording, with the findings that a live model should report."""
        return [
            replace(case.recording, findings={name: name in case.findings for name in self.findings})
            for case in self.cases
        ]

    @cached_property
    def members(self) -> Doubles:
        """Shape (classes, findings): which findings make up each class."""
        of_class = {case.label: case.findings for case in self.cases}
        return np.array(
            [[name in of_class[label] for name in self.findings] for label in self.classes], float
        )

    @cached_property
    def labels(self) -> Integers:
        return np.array([self.classes.index(case.label) for case in self.cases])

    @cached_property
    def patients(self) -> Any:
        return np.array([case.patient for case in self.cases])

    @cached_property
    def devices(self) -> Any:
        return np.array([case.device for case in self.cases])

    @cached_property
    def key(self) -> str:
        facts = [(c.digest, c.label, c.patient, c.device, c.recording.spans) for c in self.cases]
        return key_of(self.classes, facts)


def _class_of(recording: Recording, data: Data) -> str | None:
    if recording.dataset.role == "own":
        return recording.category
    if recording.unjudgeable:
        return None
    if data.label == "sounds":
        return ("abnormal" if any(recording.findings.values()) else "normal") if recording.findings else None
    given = recording.category.casefold()
    return next((name for name, members in data.classes.items() if given in map(str.casefold, members)), None)


def _at_most(
    limit: int | None, recordings: list[Recording], group_of: Callable[[Recording], Any]
) -> list[Recording]:
    taken: Counter[Any] = Counter()
    kept = []
    for recording in recordings:
        taken[group_of(recording)] += 1
        if limit is None or taken[group_of(recording)] <= limit:
            kept.append(recording)
    return kept


def gather(recordings: Sequence[Recording], data: Data, seed: int) -> Cohort:
    labels = {one: label for one in recordings if (label := _class_of(one, data))}
    candidates = list(labels)
    shuffled = [candidates[n] for n in np.random.default_rng(seed).permutation(len(candidates))]
    shuffled = _at_most(data.recordings_per_patient, shuffled, lambda one: one.patient_key)
    kept = set(_at_most(data.recordings_per_class, shuffled, labels.get))
    cases = [Case(one, label, file_digest(one.path)) for one, label in labels.items() if one in kept]
    classes = sorted({case.label for case in cases}, key=lambda name: (not means_nothing_heard(name), name))
    patients = len({case.patient for case in cases})
    if len(classes) < 2 or patients < 4:
        raise StethoError(
            f"learning needs at least 2 classes and 4 patients, but there are {len(classes)} and {patients}"
        )
    return Cohort(cases, classes)


class Library:
    """Reads each data set once. With `own` recordings, every task gets those."""

    def __init__(self, root: Path, own: list[Recording] | None = None, tables: Sequence[Path] = ()) -> None:
        self.root, self.own, self.tables = root.resolve(), own, tables
        self._sets: dict[str, list[Recording]] = {}
        self._cohorts: dict[tuple[str, int], Cohort] = {}

    def cohort(self, data: Data, seed: int) -> Cohort:
        if (key := (data.model_dump_json(), seed)) not in self._cohorts:
            recordings = self.own or [one for name in data.sets for one in self._read(name)]
            self._cohorts[key] = gather(recordings, data, seed)
        return self._cohorts[key]

    def _read(self, name: str) -> list[Recording]:
        if name not in self._sets:
            self._sets[name] = read_corpus(self.root, [named(name)])
        return self._sets[name]
