"""One patient's results over several sites, from an examination or from loose files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from stetho.errors import ChoiceError, StethoError
from stetho.models.model import load_model
from stetho.pipeline import analyze
from stetho.present import wording
from stetho.records.exam import INDEX_NAME, Exam
from stetho.records.protocol import MOST_SITES, ChestSite, site_in_name
from stetho.results import Summary, Verdict, combine_verdicts, gravest
from stetho.sinks.recorder import read_sidecar
from stetho.sources.file import find_recordings


@dataclass(frozen=True)
class SiteResult:
    site: ChestSite
    summary: Summary | None
    missing: str = ""
    """Why there is no summary: "skipped" or "not examined"."""
    notes: Sequence[str] = ()
    other_takes: Sequence[Summary] = ()

    def verdict(self, name: str) -> Verdict:
        return self.summary.findings[name].verdict if self.summary else "unsure"

    @property
    def gravest_verdict(self) -> Verdict:
        return gravest(map(self.verdict, self.summary.findings if self.summary else ()))

    def findings_in_other_takes(self) -> list[str]:
        """What an earlier take heard and this one did not, so that a retake hides nothing."""
        heard = {
            name
            for take in self.other_takes
            for name, found in take.findings.items()
            if found.verdict == "present"
        }
        return sorted(name for name in heard if self.verdict(name) != "present")


class Overall(NamedTuple):
    name: str
    verdict: Verdict
    headline: str


def _overall(name: str, results: list[SiteResult]) -> Overall:
    verdict = combine_verdicts(result.verdict(name) for result in results)
    groups = {
        "Heard at": [r for r in results if r.verdict(name) == "present"],
        "Not heard at": [r for r in results if r.verdict(name) == "absent" != verdict],
        "Could not be judged at": [r for r in results if r.summary and r.verdict(name) == "unsure"],
        "Skipped": [r for r in results if r.missing == "skipped"],
        "Not examined": [r for r in results if r.missing == "not examined"],
        "Heard in another take at": [r for r in results if name in r.findings_in_other_takes()],
    }
    where = "".join(
        f" {words}: {', '.join(r.site.name for r in group)}." for words, group in groups.items() if group
    )
    return Overall(name, verdict, f"{wording.verdict_text(name, verdict).capitalize()}.{where}")


@dataclass(frozen=True)
class Visit:
    title: str
    results: list[SiteResult]
    patient: str = ""
    started: datetime | None = None
    devices: list[str] = field(default_factory=list)

    @cached_property
    def findings(self) -> list[Overall]:
        """By the several-sites rule. A site that was skipped counts as unsure."""
        overall = []
        for mode in dict.fromkeys(result.site.mode for result in self.results):
            results = [result for result in self.results if result.site.mode == mode]
            names = (
                next((r.summary.findings for r in results if r.summary), None)
                or load_model(mode).card.findings
            )
            overall += [_overall(name, results) for name in names]
        return overall

    @property
    def any_absent(self) -> bool:
        summaries = (result.summary for result in self.results if result.summary)
        return any(found.verdict == "absent" for summary in summaries for found in summary.findings.values())

    @classmethod
    def of_exam(cls, exam: Exam) -> "Visit":
        results = [
            SiteResult(
                site,
                exam.summary_of(record.chosen) if record.chosen else None,
                "" if record.chosen else "skipped" if record.skipped else "not examined",
                record.notes,
                [exam.summary_of(take) for take in record.takes if take != record.chosen],
            )
            for site, record in zip(exam.protocol.sites, exam.records, strict=True)
        ]
        return cls(
            exam.protocol.name, results, exam.patient, datetime.fromisoformat(exam.started), exam.devices
        )

    @classmethod
    def of_summaries(cls, summaries: Sequence[Summary]) -> "Visit":
        files = [Path(summary.file or "") for summary in summaries]
        results = [
            SiteResult(site_in_name(file.name, summary.mode) or ChestSite(file.name, summary.mode), summary)
            for file, summary in zip(files, summaries, strict=True)
        ]
        devices = dict.fromkeys(str(device) for file in files if (device := read_sidecar(file).get("device")))
        return cls(f"{summaries[0].mode.capitalize()} sounds", results, devices=list(devices))

    @classmethod
    def of_paths(cls, paths: Sequence[str], mode: str) -> "Visit":
        folders = (path.parent if path.name == INDEX_NAME else path for path in map(Path, paths))
        exams = [folder for folder in folders if (folder / INDEX_NAME).is_file()]
        if exams and len(paths) == 1:
            return cls.of_exam(Exam.open(exams[0]))
        if exams or any(any(Path(path).rglob(INDEX_NAME)) for path in paths if Path(path).is_dir()):
            raise ChoiceError("give one examination's own folder alone, so that patients are not mixed")
        # The same file twice would count as two sites.
        files = list({Path(file).resolve(): file for file in find_recordings(paths)}.values())
        if len(files) > MOST_SITES:
            raise StethoError(
                f"{len(files)} recordings are more than one patient's {MOST_SITES}; for many, use `stetho analyze`"
            )
        return cls.of_summaries([analyze(file, mode) for file in files])
