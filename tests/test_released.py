"""Both promises: what was stored with version 0.1.0 opens, and its manual's examples still work."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import stetho
from examining import guided
from stetho.hardware.profiles import find_profile
from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol
from stetho.records.visit import Visit
from support import ROOT, examples_in, heart, joined, lung, messages, run, run_example, verdicts

RELEASED = "697d931"
PAGES = ("api", "architecture", "commands", "lab")


def released(path):
    done = subprocess.run(["git", "-C", ROOT, "show", f"{RELEASED}:{path}"], capture_output=True)
    if done.returncode:
        pytest.skip("it needs a clone with the whole history")
    return done.stdout


@pytest.fixture
def stored(tmp_path):
    if not os.environ.get("STETHO_RELEASED"):
        pytest.skip("it needs what users stored with 0.1.0, in STETHO_RELEASED")
    folder = shutil.copytree(
        Path(os.environ["STETHO_RELEASED"]), tmp_path / "stored", copy_function=shutil.copyfile
    )
    for path in (folder, *folder.glob("*/")):
        path.chmod(0o700)
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_its_manual_still_run(plain, tmp_path, page):
    examples = examples_in(released(f"docs/{page}.md").decode())
    assert examples
    for language, code in examples:
        run_example(language, code, plain, tmp_path)


@pytest.mark.parametrize("mode, kind", [("heart", "murmur"), ("lung", "wheeze")])
def test_its_training_runs_still_open_and_their_models_run(plain, tmp_path, mode, kind):
    from stetho_lab.scoring.runs import Run

    for name in ("patients.json", "fold-0.onnx"):
        (tmp_path / name).write_bytes(released(f"offline/stetho_lab/trained/{mode}/{name}"))
    assert (
        verdicts(stetho.analyze(plain[kind], mode, Run.open(mode, tmp_path).fold_path(0)))[kind] == "present"
    )


def test_its_examinations_keep_their_summaries_and_give_reports_and_exports(stored):
    for name in ("exam-whole", "exam-unfinished"):
        visit = Visit.of_exam(Exam.open(stored / name))
        assert visit.faults == [] and visit.findings[1].headline == "Rhythm not judged."
        assert visit.complete == (name == "exam-whole")
        for take in (take for result in visit.results for take in result.takes):
            before = json.loads((stored / name / take.name).with_suffix(".json").read_text())
            assert {key: take.summary.to_dict()[key] for key in before} == before | {
                "file": take.summary.file
            }
        for command in ("report", "export"):
            assert run(command, stored / name, "--out", stored / f"{name}-{command}").returncode == 0


def test_its_unfinished_examination_resumes(stored):
    """Each lung site is begun by hand, since a quiet lift can be missed there."""
    lungs = (step for seed in range(4) for step in ("start_here", lung(seed=seed)))
    visit, told = guided(stored / "exam-unfinished", joined(heart(), heart(seed=1)), *lungs)
    assert told[0]["site"] == "Tricuspid" and visit.complete and visit.patient == "A-18"


def test_its_recording_profile_protocol_and_models_open(stored, plain):
    sidecar = json.loads((stored / "recording.json").read_text())
    assert verdicts(stetho.analyze(stored / "recording.wav")) == {
        name: found["verdict"] for name, found in sidecar["summary"]["findings"].items()
    }
    assert (
        find_profile(str(stored / "profile.yaml")).name and find_protocol(str(stored / "protocol.yaml")).sites
    )
    for model in ("own-labels.onnx", "study-model.skops"):
        [answer] = messages(run("predict", stored / model, plain["murmur"], "--json", program="stetho-lab"))
        assert answer.get("class") or answer["heart_rate_bpm"] == pytest.approx(78, abs=2)
