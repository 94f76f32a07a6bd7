import json

import numpy as np
import pytest

import stetho
from stetho import StethoError
from stetho.live.guide import Guide
from stetho.pipeline import Pipeline
from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol, site_in_name
from stetho.records.visit import Visit
from stetho.sources.base import Block, Source
from support import heart, lung, messages, moving, run, sound_of, verdicts


def joined(*sounds):
    return np.concatenate([part for seed, sound in enumerate(sounds) for part in (sound, moving(seed))])


def examine(folder, sound, *more):
    pcm = (sound * 32767).astype("<i2").tobytes()
    return messages(
        run("exam", "--stdin", "--rate", 4000, "--format", "s16le", "--json", *more, input=pcm, cwd=folder)
    )


def guided(folder, sound, presses=(), protocol="heart"):
    """`presses` maps whole seconds to the guide's methods."""

    class Hands(Source):
        name, rate = "test", 4000

        def blocks(self):
            for start in range(0, len(sound), 400):
                if start / 4000 in presses:
                    guide.press(getattr(guide, presses[start / 4000]))
                yield Block(np.rint(sound[start : start + 400] * 32768) / 32768, start)

        def close(self):
            pass

    pipeline, told = Pipeline(Hands()), []
    guide = Guide(Exam.plan(folder, find_protocol(protocol), ""), pipeline, told.append)
    pipeline.run([guide])
    guide.close()
    return Visit.of_exam(Exam.open(folder)), told


def test_four_real_sites_hands_free_in_under_a_minute(real, tmp_path):
    clear, murmur = (sound_of(real[kind])[8000:56_000] for kind in ("clear heart", "murmur"))
    result = examine(
        tmp_path, joined(clear, clear, clear, murmur), "--patient", "Label-7", "--export", "out"
    )[-1]
    assert (result["complete"], result["verdicts"]) == (True, {"murmur": "present"})
    assert "Heard at: Mitral." in result["text"] and "Label-7" in (tmp_path / result["report"]).read_text()
    assert not list(tmp_path.rglob("*Label*")) and (tmp_path / "out/examination.fhir.json").exists()
    for site in Visit.of_exam(Exam.open(tmp_path / result["folder"])).results:
        assert site.summary == stetho.analyze(site.summary.file)


def test_an_interrupted_examination_resumes(tmp_path):
    first = examine(tmp_path, joined(heart(), heart(seed=1)), "--out", "e")[-1]
    assert (first["complete"], first["verdicts"]) == (False, {"murmur": "unsure"})
    assert "Not examined: Tricuspid, Mitral" in first["text"]
    before = {path: path.read_bytes() for path in (tmp_path / "e").iterdir() if path.name != "exam.json"}
    second = examine(tmp_path, joined(heart(seed=2), heart(seed=3)), "--resume", "e")[-1]
    assert (second["complete"], second["verdicts"]) == (True, {"murmur": "absent"})
    assert before == {path: path.read_bytes() for path in before}


def test_one_long_placement_is_one_site_even_when_the_mode_changes(tmp_path):
    (tmp_path / "own.yaml").write_text("sites:\n- {name: Apex, mode: heart}\n- {name: ../Base, mode: lung}\n")
    visit, _ = guided(
        tmp_path / "e", joined(heart(length_s=40), lung("wheeze", 22)), protocol=str(tmp_path / "own.yaml")
    )
    assert [verdicts(site.summary) for site in visit.results] == [
        {"murmur": "absent"},
        {"wheeze": "present", "crackles": "absent"},
    ]
    assert sorted(path.name for path in (tmp_path / "e").glob("*.wav")) == [
        "01-apex-take1.wav",
        "02-base-take1.wav",
    ]


def test_a_retake_is_asked_for_with_the_reason(tmp_path):
    visit, told = guided(tmp_path, joined(heart(length_s=4.5), heart()))
    assert [line["reason"] for line in told if line["type"] == "retake"] == [
        "The chestpiece was lifted too soon."
    ]
    assert visit.results[0].summary.file.endswith("take2.wav") and len(visit.results[0].other_takes) == 1


def test_a_redo_hides_nothing_and_a_skipped_site_is_named(tmp_path):
    sound = joined(heart("murmur"), heart(), heart(seed=1), heart(seed=2))
    visit, _ = guided(tmp_path, sound, {12: "back", 26: "skip"})
    assert (
        visit.findings[0].headline == "No murmur heard. Skipped: Pulmonic. Heard in another take at: Aortic."
    )


def test_redo_starts_again_without_lifting(tmp_path):
    visit, _ = guided(tmp_path, heart(length_s=24), {11: "redo"})
    assert visit.results[0].summary.file.endswith("take2.wav") and visit.results[1].summary is None


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"sites": []}, {"sites": [{"takes": ["../a.wav"]}] * 4}, {"started": 3}]
)
def test_a_damaged_folder_is_refused(tmp_path, change):
    Exam.plan(tmp_path, find_protocol("heart"), "").save()
    (tmp_path / "exam.json").write_text(json.dumps(json.loads((tmp_path / "exam.json").read_text()) | change))
    with pytest.raises(StethoError, match=r"newer stetho|damaged"):
        Exam.open(tmp_path)


@pytest.mark.parametrize(
    "name, site",
    [("50149_MV_1.wav", "Mitral"), ("aortic 2.WAV", "Aortic"), ("wav.wav", None), ("AV_MV.wav", None)],
)
def test_sites_come_from_file_names(name, site):
    assert getattr(site_in_name(name, "heart"), "name", None) == site
