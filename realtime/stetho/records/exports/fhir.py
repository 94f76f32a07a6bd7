"""A FHIR R4 bundle. Findings are plain text: a diagnosis code would claim more than was heard."""

import base64
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from stetho.errors import StethoError, printable
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.records.excerpt import LONGEST_EXCERPT_S, excerpt, playable_wav
from stetho.records.takes import Take
from stetho.records.visit import Visit
from stetho.results import Summary
from stetho.sinks.recorder import read_sidecar

Resource = dict[str, Any]
_TERMS = "http://terminology.hl7.org/CodeSystem"
_SIMULATED = "A simulated patient."
# A vital sign must say when it was taken. This says that nobody knows.
_UNKNOWN_TIME = {
    "extension": [
        {"url": "http://hl7.org/fhir/StructureDefinition/data-absent-reason", "valueCode": "unknown"}
    ]
}


def _coded(system: str, code: str, display: str) -> Resource:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def _media(summary: Summary) -> Resource:
    wav = playable_wav(excerpt(summary).sound)
    content = {"contentType": "audio/wav", "data": base64.b64encode(wav).decode(), "size": len(wav)}
    return {
        "resourceType": "Media",
        "status": "completed",
        "type": _coded(f"{_TERMS}/media-type", "audio", "Audio"),
        "duration": min(summary.duration_s, LONGEST_EXCERPT_S),
        "content": content | {"title": printable(Path(summary.file or "").name)},
    }


def _when(visit: Visit, summary: Summary | None = None) -> Resource:
    started = visit.started
    if summary and not started:
        with suppress(KeyError, TypeError, ValueError):
            started = datetime.fromisoformat(read_sidecar(Path(summary.file or ""))["started"])
    return (
        {"effectiveDateTime": started.astimezone().isoformat()}
        if started
        else {"effectivePeriod": _UNKNOWN_TIME}
    )


def _detection(name: str, verdict: str, text: str) -> Resource:
    key = "dataAbsentReason" if verdict == "unsure" else "valueCodeableConcept"
    return {"code": {"text": f"Automatic detection of {kind_of(name).words}"}, key: {"text": printable(text)}}


def _observations(take: Take, summary: Summary) -> Iterator[Resource]:
    for name, finding in summary.findings.items():
        verdict = take.verdict(name)
        if (verdict == "present" or take.counts) and not kind_of(name).optional:
            yield _detection(name, verdict, wording.finding_text(name, replace(finding, verdict=verdict)))
    if summary.rate_per_min is not None:
        unit = {"unit": "/min", "system": "http://unitsofmeasure.org", "code": "/min"}
        yield {
            "category": [_coded(f"{_TERMS}/observation-category", "vital-signs", "Vital Signs")],
            "code": _coded("http://loinc.org", *MODES[summary.mode].rate_loinc),
            "valueQuantity": {"value": summary.rate_per_min, **unit},
        }


def _notes(*texts: str) -> Resource:
    return {"note": [{"text": printable(text)} for text in texts if text]} if any(texts) else {}


def bundle(visit: Visit) -> Resource:
    entries: list[Resource] = []
    shared: Resource = {"subject": {"display": printable(visit.patient).strip() or "Patient not identified"}}

    def add(resource: Resource) -> Resource:
        entries.append({"fullUrl": (url := uuid.uuid4().urn), "resource": resource | shared})
        return {"reference": url}

    observations, sounds, warnings = [], [], {wording.NOT_A_MEDICAL_DEVICE: None}
    for result in visit.results:
        site = {"bodySite": {"text": printable(result.site.name)}}
        common: Resource = {"resourceType": "Observation", "status": "preliminary", **site}
        notes = [
            *result.notes,
            *(f"{take.name} was {take.standing}" for take in result.takes if take.set_aside),
        ]
        if result.missing:
            why = {
                "code": {"text": f"{result.site.mode.capitalize()} sounds"},
                "dataAbsentReason": {"text": result.missing},
            }
            observations.append(add(common | _when(visit) | why | _notes(*notes)))
        for take in result.takes:
            if not (summary := take.summary) or take.set_aside or not (take.counts or take.heard):
                continue
            about = (
                common | _when(visit, summary) | _notes(*notes, *summary.advice, *summary.remarks, take.fault)
            )
            about["method"] = {"text": printable(f"stetho, model {summary.model}")}
            with suppress(StethoError):  # the take's fault names a file that is lost
                sounds.append(add(_media(summary) | site))
                about["derivedFrom"] = [sounds[-1]]
            warnings |= dict.fromkeys(wording.caveats(summary.findings, summary.experimental))
            observations += [add(about | observation) for observation in _observations(take, summary)]
    for overall in (one for one in visit.findings if kind_of(one.name).optional):  # once, for the patient
        detection = _detection(overall.name, overall.verdict, overall.headline)
        observations.append(
            add({"resourceType": "Observation", "status": "preliminary"} | _when(visit) | detection)
        )
    lines = [*[_SIMULATED] * visit.simulated, *(one.headline for one in visit.findings), *reversed(warnings)]
    conclusion = printable(" ".join(lines))
    report = {
        "resourceType": "DiagnosticReport",
        "status": "preliminary",
        "code": {"text": printable(visit.title)},
        **_when(visit),
    }
    add(
        report
        | {"result": observations, "conclusion": conclusion}
        | ({"media": [{"link": s} for s in sounds]} if sounds else {})
    )
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    return {"resourceType": "Bundle", "type": "collection", "timestamp": now, "entry": entries[::-1]}
