import base64
import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from fhirclient.models.bundle import Bundle

import stetho
from stetho.records.exports import Exports
from stetho.records.protocol import ChestSite
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit
from support import heart, lung, run, save, table


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (folder / "in").mkdir()
    save(folder / "=1+1_MV.wav", heart("murmur"))
    save(folder / "in/=1+1_MV.wav", heart())
    assert run("analyze", "=1+1_MV.wav", "in", "--export", "out", cwd=folder).returncode == 0
    return folder / "out", stetho.analyze(folder / "=1+1_MV.wav")


def test_tables_hold_the_results_and_no_formula(exported):
    folder, summary = exported
    first, second = (row for row in table(folder / "summaries.csv") if row["finding"] == "murmur")
    assert (first["file"], first["site"], first["verdict"], second["verdict"]) == (
        "'=1+1_MV.wav",
        "Mitral",
        "present",
        "absent",
    )
    events = [
        (row["type"], float(row["start_s"]))
        for row in table(folder / "events.csv")
        if row["file"] == first["file"]
    ]
    assert events == [event[:2] for event in summary.events]


def test_label_tracks_and_segmentations(exported):
    folder, summary = exported
    labels = [line.split("\t") for line in (folder / "=1+1_MV.labels.txt").read_text().splitlines()]
    assert [(kind, float(start), float(end)) for start, end, kind in labels] == [
        event[:3] for event in summary.events
    ]
    starts, ends, states = np.loadtxt(folder / "=1+1_MV.tsv").T
    assert (starts[0], ends[-1]) == (0, 12) and np.array_equal(starts[1:], ends[:-1])
    assert set(np.diff(states[1:-1]) % 4) == {1} and (folder / "=1+1_MV-2.tsv").exists()


def test_a_folder_in_use_is_refused(exported):
    with pytest.raises(stetho.StethoError, match="not empty"):
        Exports(exported[0])


def test_the_bundle_is_valid_r4_and_preliminary(tmp_path):
    visit = Visit.of_summaries([stetho.analyze(save(tmp_path / "a_Pl.wav", lung("wheeze")), "lung")])
    skipped = SiteResult(ChestSite("Apex", "lung"), [], True, ["@note"])
    with Exports(tmp_path / "out") as exports:
        exports.add(replace(visit, results=[*visit.results, skipped], started=datetime.now()))
    bundle = Bundle(json.loads((tmp_path / "out/examination.fhir.json").read_text()), strict=True)
    resources = {entry.fullUrl: entry.resource for entry in bundle.entry}
    report = bundle.entry[0].resource
    observations = [resources[link.reference] for link in report.result]
    assert {resource.status for resource in (report, *observations)} == {"preliminary"}
    assert "Wheeze heard" in report.conclusion and "Skipped: Apex" in report.conclusion
    assert [o.valueQuantity.value for o in observations if o.code.coding] == [pytest.approx(18, abs=2)]
    assert base64.b64decode(resources[report.media[0].link.reference].content.data).startswith(b"RIFF")
    assert table(tmp_path / "out/summaries.csv")[-1]["notes"] == "'@note"


def test_a_vital_sign_from_a_loose_file_says_that_its_time_is_unknown(exported):
    bundle = json.loads((exported[0] / "=1+1_MV.fhir.json").read_text())
    Bundle(bundle, strict=True)
    [rate] = [entry["resource"] for entry in bundle["entry"] if "category" in entry["resource"]]
    assert (
        "effectiveDateTime" not in rate and rate["effectivePeriod"]["extension"][0]["valueCode"] == "unknown"
    )
