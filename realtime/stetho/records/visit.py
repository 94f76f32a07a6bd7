"""One patient's results over several sites, from an examination or from loose files."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from stetho.errors import ChoiceError, StethoError
from stetho.findings import MODES, findings_of, kind_of
from stetho.present import wording
from stetho.recordings import summaries_of
from stetho.records.exam import Exam
from stetho.records.names import people_among, site_in_name, site_named
from stetho.records.places import INDEX_NAME
from stetho.records.protocol import MOST_SITES, ChestSite, find_protocol
from stetho.records.takes import SiteResult, Take
from stetho.results import Summary, Verdict, gravest
from stetho.sinks.recorder import read_sidecar
from stetho.sources.file import find_recordings

_MOST_NAMED = 4  # of a group's files, in a message


class Overall(NamedTuple):
    name: str
    mode: str
    verdict: Verdict
    lead: str
    where: str

    @property
    def headline(self) -> str:
        return f"{self.lead}. {self.where}".strip()


def _overall(name: str, results: list[SiteResult], not_given: Sequence[ChestSite]) -> Overall:
    """Present at any site, else absent at every site, else unsure."""
    verdict = gravest(result.verdict(name) for result in results)
    unsure = [result for result in results if result.verdict(name) == "unsure"]
    groups = {
        "Heard at": [r.site for r in results if r.verdict(name) == "present"],
        "Not heard at": [r.site for r in results if r.verdict(name) == "absent" != verdict],
        "Could not be judged at": [r.site for r in unsure if r.missing in ("", "unfinished")],
        **{
            why.capitalize(): [r.site for r in unsure if r.missing == why]
            for why in ("skipped", "not examined", "lost")
        },
        "Incomplete, so repeat": [r.site for r in unsure],
        "Heard in a take that was set aside at": [
            r.site for r in results if any(t.set_aside and name in t.heard for t in r.takes)
        ],
        "Usual sites with no recording": not_given,
    }
    where = " ".join(
        f"{words}: {', '.join(site.name for site in sites)}." for words, sites in groups.items() if sites
    )
    return Overall(
        name, results[0].site.mode, verdict, wording.sentence_case(wording.verdict_text(name, verdict)), where
    )


def _of_the_patient(name: str, results: list[SiteResult]) -> Overall | None:
    """A finding that is judged once, from all the sites together."""
    kind = kind_of(name, results[0].site.mode)
    takes = [take for result in results for take in result.takes if not take.set_aside]
    if not (
        verdict := resolve_name(kind.detector).over_sites(
            name, [take.summary for take in takes if take.summary]
        )
    ):
        return None
    if any(name in take.heard for take in takes):
        verdict = "present"
    lead = wording.sentence_case(wording.verdict_text(name, verdict))
    return Overall(name, kind.mode, verdict, lead, kind.caveat * (verdict == "present"))


@dataclass(frozen=True)
class Visit:
    title: str
    results: list[SiteResult]
    patient: str = ""
    started: datetime | None = None
    devices: list[str] = field(default_factory=list)
    not_given: Sequence[ChestSite] = ()
    """For loose files: the usual sites that none of them is known to be of."""
    name: str = ""
    age: str = ""
    simulated: bool = False

    @cached_property
    def findings(self) -> list[Overall]:
        overall = []
        for mode in dict.fromkeys(result.site.mode for result in self.results):
            results = [result for result in self.results if result.site.mode == mode]
            sought = (name for result in results if result.summary for name in result.names)
            not_given = [site for site in self.not_given if site.mode == mode]
            own_model = any(result.summary and result.summary.experimental for result in results)
            for name in dict.fromkeys([*sought, *([] if own_model else findings_of(mode))]):
                overall.append(_of_the_patient(name, results) or _overall(name, results, not_given))
        return overall

    @property
    def complete(self) -> bool:
        return all(result.judged for result in self.results)

    @property
    def remarks(self) -> list[str]:
        summaries = (result.summary for result in self.results if result.summary)
        return list(dict.fromkeys(remark for summary in summaries for remark in summary.remarks))

    @property
    def faults(self) -> list[str]:
        return [take.fault for result in self.results for take in result.takes if take.fault]

    @property
    def any_absent(self) -> bool:
        return any(result.verdict(name) == "absent" for result in self.results for name in result.names)

    @classmethod
    def of_exam(cls, exam: Exam) -> "Visit":
        results = [exam.result(number) for number in range(len(exam.records))]
        return cls(
            exam.protocol.name,
            results,
            exam.patient,
            datetime.fromisoformat(exam.started),
            exam.devices,
            name=exam.name,
            age=exam.age,
            simulated=exam.simulated,
        )

    @classmethod
    def of_summaries(cls, summaries: Sequence[Summary], sites: Mapping[Path, str] | None = None) -> "Visit":
        """`sites` names the site of a file, by its resolved path. Two takes of one site are one site."""
        takes: dict[tuple[ChestSite, Path | None], list[Take]] = defaultdict(list)
        for summary in summaries:
            file, mode = Path(summary.file or ""), summary.mode
            given = (sites or {}).get(file.resolve())
            site = site_named(given, mode) if given else site_in_name(file, mode)
            takes[site or ChestSite(file.name, mode), None if site else file].append(Take(file.name, summary))
        results, modes = (
            [SiteResult(site, each) for (site, _), each in takes.items()],
            dict.fromkeys(s.mode for s in summaries),
        )
        sidecars = [read_sidecar(Path(summary.file or "")) for summary in summaries]
        return cls(
            f"{' and '.join(modes).capitalize()} sounds",
            results,
            devices=list(dict.fromkeys(str(one["device"]) for one in sidecars if one.get("device"))),
            not_given=[
                site for mode in modes for site in find_protocol(mode).sites if (site, None) not in takes
            ],
        )


def _check_one_person(files: Sequence[str], mode: str) -> None:
    groups = people_among(files, mode)
    if len(groups) > 1:
        listed = "; ".join(f"[{', '.join(g[:_MOST_NAMED])}{', …' * (len(g) > _MOST_NAMED)}]" for g in groups)
        raise ChoiceError(
            f"by their names and folders these may be {len(groups)} people: {listed}. "
            "Give one group, or --one-patient if they are all one person's"
        )


def _sites_given(pairs: Sequence[str], files: Mapping[Path, str], mode: str) -> dict[Path, str]:
    sites = {}
    for name, _, site in (pair.rpartition("=") for pair in pairs):
        exact = [path for path in files if path == Path(name).resolve()]
        if len(found := exact or [path for path in files if name in (path.name, path.stem)]) != 1:
            raise ChoiceError(
                f"--site takes FILE=SITE, and {name or site!r} is not exactly one of the recordings"
            )
        if mode not in MODES:
            raise ChoiceError("a site is a heart's or a lung's; give --site with that mode")
        sites[found[0]] = site_named(site, mode).name
    return sites


def visit_of_paths(
    paths: Sequence[str],
    mode: str,
    say: Callable[[str], None],
    *,
    one_patient: bool = False,
    sites: Sequence[str] = (),
    channel: int | None = None,
    rate: int | None = None,
    form: str | None = None,
) -> Visit:
    """An examination's folder, or one person's recordings."""
    folders = (path.parent if path.name == INDEX_NAME else path for path in map(Path, paths))
    exams = [folder for folder in folders if (folder / INDEX_NAME).is_file()]
    if exams and len(paths) == 1:
        if sites or channel or rate or form:
            raise ChoiceError(
                "--site, --channel, --rate and --format are for loose files, not an examination"
            )
        visit = Visit.of_exam(Exam.open(exams[0]))
        for fault in visit.faults:
            say(fault)
        return visit
    if exams or any(any(Path(path).rglob(INDEX_NAME)) for path in paths if Path(path).is_dir()):
        raise ChoiceError("give one examination's own folder alone, so that patients are not mixed")
    # Once each, however it is named.
    files = {Path(file).resolve(): file for file in find_recordings(paths, say, dumps=bool(rate))}
    if len(files) > MOST_SITES:
        raise StethoError(
            f"{len(files)} recordings are more than one patient's {MOST_SITES}; for many, use `stetho analyze`"
        )
    given = _sites_given(sites, files, mode)
    summaries = [
        one for file in files.values() for one in summaries_of(file, mode, None, channel, rate, form)
    ]
    if not one_patient:
        _check_one_person(list(files.values()), mode)
    return Visit.of_summaries(summaries, given)
