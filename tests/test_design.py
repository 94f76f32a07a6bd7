"""The layers hold, and a finding or a data set is one new file and one line in a table."""

import ast
import json

import pytest

import stetho
from stetho import findings
from stetho.errors import InvalidValueError
from stetho.live.session import Session
from stetho.present import wording
from stetho.records.exports import Exports
from stetho.records.visit import Visit
from stetho.results import as_plain
from stetho.sources.file import FileSource
from stetho.web.report import report_page
from stetho_lab import datasets
from support import ROOT, heart, save, table

LAYERS = {
    "realtime/stetho": "cli, notebook, terminal web, live, records, recordings, arguments pipeline, sources sinks, "
    "hardware, present, analysis, models, dsp, files, results, advice, findings, errors limits arrays",
    "offline/stetho_lab": "cli, studies, own_labels, evaluation training, scoring, synthesis, "
    "datasets parity, config cache workers",
}


@pytest.mark.parametrize("package", LAYERS)
def test_no_import_runs_back_up(package):
    depths = {
        name: depth for depth, layer in enumerate(LAYERS[package].split(", ")) for name in layer.split()
    }
    root, upwards = ROOT / package, []
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        own = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (parts := node.module.split("."))[0] == root.name:
                upwards += [
                    (path.name, used)
                    for used in parts[1:2] or [one.name for one in node.names]
                    if depths[used] < depths[own]
                ]
    assert upwards == []


NEW_FINDING = """
from stetho.analysis.detectors import Detector
from stetho.analysis.verdicts import Evidence

class Racing(Detector):
    def evidence(self):
        return Evidence(((self.organ.rate_per_min() or 120) - 120) / 5)

    def judge(self, standing):
        return "unsure" if not self.organ.rate_per_min() else "present" if self.evidence().whole > 0 else "absent"
"""


def test_adding_a_finding(tmp_path, monkeypatch):
    (tmp_path / "racing.py").write_text(NEW_FINDING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(
        findings.FINDINGS, "racing", findings.FindingKind("heart", "fast beat", "racing:Racing")
    )

    summaries = [
        stetho.analyze(save(tmp_path / f"{site}.wav", heart(bpm=bpm)))
        for site, bpm in (("AV", 70), ("MV", 150))
    ]
    assert "  fast beat heard (probability >99%)" in wording.summary_lines(summaries[1].to_dict())
    visit = Visit.of_summaries(summaries)
    assert "Fast beat heard</strong> Heard at: Mitral. Not heard at: Aortic." in report_page(visit)
    with Exports(tmp_path / "out") as exports:
        exports.add(visit)
    assert [
        row["verdict"] for row in table(tmp_path / "out/summaries.csv") if row["finding"] == "racing"
    ] == ["absent", "present"]


NEW_DATA_SET = """
from stetho_lab.datasets.record import DataSet, Publisher, Recording

def read(root):
    return (Recording(DATASET, path, path.stem, findings={"murmur": True}) for path in root.glob("*.wav"))

DATASET = DataSet("clinic", "heart", "findings", Publisher("A clinic", "", ""), read)
"""


@pytest.mark.unix
def test_adding_a_data_set(corpus, tmp_path, monkeypatch):
    from stetho_lab.training.heart_scenes import HeartScenes
    from stetho_lab.training.lung_scenes import LungScenes

    (tmp_path / "clinic_set.py").write_text(NEW_DATA_SET)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(datasets, "DATASETS", [*datasets.DATASETS, __import__("clinic_set").DATASET])

    (tmp_path / "circor2022").symlink_to(corpus / "circor2022")
    (tmp_path / "clinic").mkdir()
    path = save(tmp_path / "clinic/a.wav", heart("murmur"))
    [recording] = [one for one in datasets.read_for_mode(tmp_path, "heart", print) if one.path == path]
    assert (list(HeartScenes.pools_of(None, recording)), list(LungScenes.pools_of(None, recording))) == (
        ["adult_murmur"],
        [],
    )


def test_a_session_takes_named_commands_and_gives_plain_data(plain):
    session = Session(FileSource(plain["wheeze"]))
    session.watch()
    session.command("mode", "lung")
    with pytest.raises(InvalidValueError, match="no command 'skip'"):
        session.command("skip")
    session.run()
    [organ] = json.loads(json.dumps(as_plain(session.view())))["organs"]
    assert (organ["mode"], [one["headline"] for one in organ["findings"]]) == (
        "lung",
        ["wheeze heard", "no crackles heard"],
    )
