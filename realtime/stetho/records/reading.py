"""What an examination's folder comes to in a list."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stetho.errors import StethoError
from stetho.findings import kind_of
from stetho.present import wording
from stetho.records.exam import Exam
from stetho.records.opinions import opinions_path, read_opinions
from stetho.records.places import SIMULATED_NAME
from stetho.records.rows import Result, Row, searchable
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit

_OUR_NAME = re.compile(r"exam_[\d_-]+")


def _findings(visit: Visit) -> list[str]:
    """First what was heard, then what is still open. What was not heard is told only if that is all."""
    heard, set_aside = [], []
    for overall in visit.findings:
        name = overall.name
        if overall.verdict == "present":
            sites = ", ".join(one.site.name for one in visit.results if one.verdict(name) == "present")
            heard.append(
                f"{overall.lead} at {sites}." if sites and kind_of(name).mark else f"{overall.lead}."
            )
        elif any(take.set_aside and name in take.heard for one in visit.results for take in one.takes):
            set_aside.append(f"{wording.sentence_case(kind_of(name).words)} in a take that was set aside.")
    if to_repeat := ", ".join(one.site.name for one in visit.results if not one.judged):
        return [*heard, f"Incomplete, so repeat: {to_repeat}.", *set_aside]
    clear = [
        f"{one.lead}." for one in visit.findings if one.verdict == "absent" and not kind_of(one.name).optional
    ]
    return [*(heard or clear), *set_aside]


class Said(NamedTuple):
    text: str
    differs: bool
    heard: str = ""
    """The words for a finding that the listener heard."""


def said_of(folder: Path, result: SiteResult) -> Iterator[Said]:
    """What listeners made of a site's takes."""
    for take in (take for take in result.takes if not take.set_aside):
        findings = take.summary.findings if take.summary else {}
        try:
            opinions = read_opinions(opinions_path(folder / take.name))
        except StethoError as error:
            yield Said(str(error), differs=True)
            continue
        for opinion in opinions:
            for (name, verdict), text in zip(
                opinion.verdicts.items(), opinion.statements(findings), strict=True
            ):
                differs = verdict not in ("unsure", findings[name].verdict if name in findings else "")
                yield Said(
                    f"Listener {opinion.listener}: {text}",
                    differs,
                    kind_of(name).words * (verdict == "present"),
                )


def row_of_visit(folder: Path, visit: Visit) -> Row:
    assert visit.started
    heard = [kind_of(one.name).words for one in visit.findings if one.verdict == "present"]
    result: Result = "heard" if heard else "not heard" if visit.complete else "repeat"
    notes = " | ".join(note for one in visit.results for note in one.notes)
    said = [(one.site.name, each) for one in visit.results for each in said_of(folder, one) if each.differs]
    by_ear = [each.heard for _, each in said if each.heard]
    own_name = "" if _OUR_NAME.fullmatch(folder.name) else folder.name
    return Row(
        folder=str(folder),
        started_s=visit.started.timestamp(),
        result=result,
        findings=" ".join(_findings(visit)),
        words=searchable(" ".join([visit.patient, visit.name, notes, own_name, *heard, *by_ear])),
        patient=visit.patient,
        name=visit.name,
        age=visit.age,
        protocol=visit.title,
        verdicts={one.name: one.verdict for one in visit.findings},
        sites=len(visit.results),
        sites_judged=sum(one.judged for one in visit.results),
        notes=notes,
        simulated=visit.simulated,
        listeners=" ".join(f"{each.text} ({site})." for site, each in said),
        heard_by_ear=bool(by_ear),
    )


def read_row(folder: Path) -> Row:
    """One that cannot be read still has its row, which says why."""
    try:
        return row_of_visit(folder, Visit.of_exam(Exam.open(folder)))
    except StethoError as error:
        changed_s = int(folder.stat().st_mtime)
        why, simulated = f"Cannot be read: {error}.", SIMULATED_NAME in folder.parts
        return Row(str(folder), changed_s, "repeat", why, searchable(folder.name), simulated=simulated)
