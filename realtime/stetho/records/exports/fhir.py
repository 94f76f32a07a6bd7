"""A FHIR R4 bundle. Findings are plain text: a diagnosis code would claim more than was heard."""

import base64
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from stetho.errors import printable
from stetho.present import wording
from stetho.records.visit import SiteResult, Visit
from stetho.results import Summary
from stetho.sounds import LONGEST_EXCERPT_S, excerpt, playable_wav

Resource = dict[str, Any]
_TERMS = "http://terminology.hl7.org/CodeSystem"
_RATES = {"heart": ("8867-4", "Heart rate"), "lung": ("9279-1", "Respiratory rate")}


def _coded(system: str, code: str, display: str) -> Resource:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def _media(summary: Summary) -> Resource:
    wav = playable_wav(excerpt(summary.file or ""))
    content = {"contentType": "audio/wav", "data": base64.b64encode(wav).decode(), "size": len(wav)}
    return {
        "resourceType": "Media",
        "status": "completed",
        "type": _coded(f"{_TERMS}/media-type", "audio", "Audio"),
        "duration": min(summary.duration_s, LONGEST_EXCERPT_S),
        "content": content | {"title": printable(Path(summary.file or "").name)},
    }


def _observations(result: SiteResult) -> Iterator[Resource]:
    summary = result.summary
    if summary is None:
        yield {
            "code": {"text": f"{result.site.mode.capitalize()} sounds"},
            "dataAbsentReason": {"text": result.missing},
        }
        return
    for name, finding in summary.findings.items():
        key = "dataAbsentReason" if finding.verdict == "unsure" else "valueCodeableConcept"
        yield {
            "code": {"text": f"Automatic detection of {name}"},
            key: {"text": wording.finding_text(name, finding)},
        }
    if summary.rate_per_min is not None:
        unit = {"unit": "/min", "system": "http://unitsofmeasure.org", "code": "/min"}
        yield {
            "category": [_coded(f"{_TERMS}/observation-category", "vital-signs", "Vital Signs")],
            "code": _coded("http://loinc.org", *_RATES[summary.mode]),
            "valueQuantity": {"value": summary.rate_per_min, **unit},
        }


def bundle(visit: Visit) -> Resource:
    entries: list[Resource] = []
    shared: Resource = {"subject": {"display": printable(visit.patient).strip() or "Patient not identified"}}
    when = {"effectiveDateTime": visit.started.astimezone().isoformat()} if visit.started else {}

    def add(resource: Resource) -> Resource:
        entries.append({"fullUrl": (url := uuid.uuid4().urn), "resource": resource | shared})
        return {"reference": url}

    observations, sounds, warnings = [], [], {wording.NOT_A_MEDICAL_DEVICE: None}
    for result in visit.results:
        site, summary = {"bodySite": {"text": printable(result.site.name)}}, result.summary
        common: Resource = {"resourceType": "Observation", "status": "preliminary", **site, **when}
        if summary:
            sounds.append(add(_media(summary) | site))
            common |= {
                "derivedFrom": [sounds[-1]],
                "method": {"text": printable(f"stetho, model {summary.model}")},
            }
            warnings |= dict.fromkeys(wording.caveats(summary.findings, summary.experimental))
        if notes := [*result.notes, *(summary.advice if summary else ())]:
            common["note"] = [{"text": printable(note)} for note in notes]
        observations += [add(common | observation) for observation in _observations(result)]
    conclusion = printable(" ".join([*(finding.headline for finding in visit.findings), *reversed(warnings)]))
    report = {
        "resourceType": "DiagnosticReport",
        "status": "preliminary",
        "code": {"text": printable(visit.title)},
        **when,
    }
    add(
        report
        | {"result": observations, "conclusion": conclusion}
        | ({"media": [{"link": s} for s in sounds]} if sounds else {})
    )
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    return {"resourceType": "Bundle", "type": "collection", "timestamp": now, "entry": entries[::-1]}
