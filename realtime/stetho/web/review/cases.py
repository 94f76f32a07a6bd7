"""The recordings that can be reviewed, each with what the model said of it and where opinions of it are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from stetho.errors import StethoError, printable
from stetho.files.predictions import Answer, Prediction, Predictions
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.records.library import Library
from stetho.records.opinions import SUFFIX, opinions_path, read_opinions
from stetho.records.rows import key_of
from stetho.results import Finding, Summary

RUN = "errors"
"""It stands in an address where an examination's key would."""


@dataclass(frozen=True)
class Case:
    name: str
    summary: Summary
    answers: Mapping[str, Finding | Answer]
    opinions_path: Path
    notes: Sequence[str] = ()
    labels: Mapping[str, bool] = field(default_factory=dict)
    spans: Sequence[tuple[float, float, str]] = ()

    @property
    def names(self) -> list[str]:
        """The findings on which a listener is asked."""
        return list(dict.fromkeys([*self.answers, *self.labels]))

    @property
    def mark_types(self) -> dict[str, str]:
        findings = (name for name in self.names if not kind_of(name).optional)
        return {name: kind_of(name).words for name in (*findings, *MODES[self.summary.mode].marks)}

    def _finding(self, name: str) -> dict[str, Any]:
        about = {"name": name, "words": kind_of(name).words, "label": self.labels.get(name)}
        about["optional"] = kind_of(name).optional
        if not (answer := self.answers.get(name)):
            return about | {"verdict": "unsure", "text": "The model does not listen for it"}
        found = answer if isinstance(answer, Finding) else Finding(*answer)
        return about | {
            "verdict": found.verdict,
            "marginal": wording.is_marginal(found),
            "text": wording.sentence_case(wording.finding_text(name, found)),
        }

    def to_dict(self) -> dict[str, Any]:
        summary, mode = self.summary, MODES[self.summary.mode]
        facts = [
            f"{mode.rate_name} {wording.rate_text(summary.mode, summary.rate_per_min)}",
            wording.intervals_text({key: getattr(summary, key) for key in mode.measures}),
            f"quality {wording.QUALITY_NAMES[summary.quality]}",
        ]
        described = {
            "name": self.name,
            "findings": list(map(self._finding, self.names)),
            "mark_types": self.mark_types,
            "facts": " · ".join(filter(None, facts)),
            "notes": list(filter(None, [*self.notes, *summary.remarks, summary.experimental])),
            "caveat": wording.DOES_NOT_RULE_OUT
            * any(one.verdict == "absent" for one in self.answers.values()),
            "signs": wording.SIGNS,
        }
        try:
            opinions = read_opinions(self.opinions_path)
        except StethoError as error:
            return described | {"opinions": [], "opinions_fault": str(error)}
        told = [one.to_dict() | {"statements": list(one.statements(self.answers))} for one in opinions]
        return described | {"opinions": told}


def exam_contents(library: Library, key: str) -> dict[str, Any]:
    from stetho.records.exam import Exam
    from stetho.records.visit import Visit

    visit = Visit.of_exam(Exam.open(library.folder_of(key)))
    sites = [
        {
            "name": result.site.name,
            "verdict": result.gravest_verdict,
            "sign": wording.SIGNS[result.gravest_verdict],
            "missing": result.missing,
            "takes": [take.standing for take in result.takes],
            "main": result.takes.index(result.main) if result.main else len(result.takes) - 1,
        }
        for result in visit.results
    ]
    about = {name: getattr(visit, name) for name in ("title", "patient", "name", "age", "simulated")}
    return about | {"started": visit.started and visit.started.isoformat(), "sites": sites}


def exam_case(library: Library, key: str, item: str) -> Case:
    """`item` is the site and its take, each counted from 0, as in 3-0."""
    from stetho.records.exam import Exam

    exam = Exam.open(library.folder_of(key))
    places = {
        f"{site}-{take}": (site, take)
        for site, record in enumerate(exam.records)
        for take in range(len(record.takes))
    }
    if item not in places:
        raise StethoError("this examination has no such take")
    site, number = places[item]
    result = exam.result(site)
    take = result.takes[number]
    if not take.summary:
        raise StethoError(take.fault)
    notes = [
        take.fault,
        take.set_aside and f"Set aside by the examiner: {take.set_aside}",
        *(f"Note: {note}" for note in result.notes),
    ]
    return Case(
        result.site.name, take.summary, take.summary.findings, opinions_path(exam.folder / take.name), notes
    )


@lru_cache(maxsize=1)
def _predictions(path: Path, changed_ns: int) -> Predictions:
    return Predictions.read(path)


def run_of(path: Path | None) -> Predictions:
    if not path:
        raise StethoError(
            "no run is open; start `stetho app --review FILE` with the predictions that the lab wrote"
        )
    return _predictions(path, path.stat().st_mtime_ns if path.exists() else 0)


def run_opinions_path(path: Path, prediction: Prediction) -> Path:
    """Beside the predictions, since a data set is not ours to write in."""
    return path.with_suffix(".review") / f"{key_of(prediction.file)}{SUFFIX}"


def _mistake(prediction: Prediction, name: str) -> str:
    label = f"{'no ' * (not prediction.labels[name])}{kind_of(name).words}"
    return f"Labelled {label}; model: {wording.verdict_text(name, prediction.answers[name].verdict)}"


def run_contents(path: Path) -> dict[str, Any]:
    run = run_of(path)
    reviewed = {one.name for one in path.with_suffix(".review").glob(f"*{SUFFIX}")}
    errors = [
        {
            "item": key_of(one.file),
            "file": printable(one.file),
            "patient": printable(one.patient),
            "mistakes": [_mistake(one, name) for name in one.misjudged],
            "reviewed": run_opinions_path(path, one).name in reviewed,
        }
        for one in run.errors
    ]
    return {"model": run.model, "written": run.written, "files": len(run.files), "errors": errors}


@lru_cache(maxsize=4)
def _analysed(file: Path, mode: str) -> Summary:
    from stetho.recordings import analyze

    return analyze(file, mode)


def run_case(path: Path, item: str) -> Case:
    run = run_of(path)
    if not (one := next((one for one in run.errors if key_of(one.file) == item), None)):
        raise StethoError("that recording is no longer among this run's errors")
    summary = one.summary or _analysed(run.data / one.file, one.mode)
    notes = ["The marks are the shipped model's, because this one gives none."] * (not one.summary)
    return Case(
        printable(one.file), summary, one.answers, run_opinions_path(path, one), notes, one.labels, one.spans
    )
