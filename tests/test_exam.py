import json
import subprocess

import numpy as np
import pytest

import stetho
from examining import guided
from stetho import StethoError
from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol
from stetho.records.visit import Visit
from support import (
    Running,
    eventually,
    files_up_to,
    heart,
    joined,
    lung,
    messages,
    moving,
    pcm,
    run,
    sound_of,
    table,
    verdicts,
)

PIPED = ("exam", "--stdin", "--rate", 4000, "--format", "s16le")
CLEAR = joined(heart())


def examine(folder, sound, *more):
    return messages(run(*PIPED, "--json", *more, input=pcm(sound), cwd=folder))


def rates(visit):
    """Each site's takes, told apart by their rates."""
    return [[round(take.summary.heart_rate_bpm, -1) for take in result.takes] for result in visit.results]


def reasons(told):
    return [line["reason"] for line in told if line["type"] == "retake"]


def test_four_real_sites_hands_free_in_under_a_minute(real, tmp_path):
    clear, murmur = (sound_of(real[kind])[8000:56_000] for kind in ("clear heart", "murmur"))
    result = examine(
        tmp_path, joined(clear, clear, clear, murmur), "--patient", "Label-7", "--export", "out"
    )[-1]
    assert (result["complete"], result["verdicts"]["murmur"]) == (True, "present")
    assert "Heard at: Mitral." in result["text"] and "Label-7" in (tmp_path / result["report"]).read_text(
        "utf-8"
    )
    assert not list(tmp_path.rglob("*Label*")) and (tmp_path / "out/examination.fhir.json").exists()
    for site in Visit.of_exam(Exam.open(tmp_path / result["folder"])).results:
        assert site.summary == stetho.analyze(site.summary.file)


def test_an_interrupted_examination_resumes(tmp_path):
    first = examine(tmp_path, joined(heart(), heart(seed=1)), "--out", "e")[-1]
    assert (first["complete"], first["verdicts"]["murmur"]) == (False, "unsure")
    assert "Not examined: Tricuspid, Mitral" in first["text"]
    before = {path: path.read_bytes() for path in (tmp_path / "e").iterdir() if path.name != "exam.json"}
    second = examine(tmp_path, joined(heart(seed=2), heart(seed=3)), "--resume", "e")[-1]
    assert (second["complete"], second["verdicts"]) == (
        True,
        {"murmur": "absent", "irregular_rhythm": "absent"},
    )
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


@pytest.mark.parametrize("pause", ["slow breathing", "a dead line"])
def test_one_placement_on_the_back_fills_one_site(tmp_path, pause):
    dead = np.repeat(np.arange(24) % 2, 2000) / 32768 + 0.001
    dead[:4800] += np.random.default_rng(0).normal(0, 1e-4, 4800)  # it fades first
    sound = (
        lung(length_s=70, per_min=7)
        if pause == "slow breathing"
        else np.concatenate([lung(length_s=20), dead, lung(length_s=30)])
    )
    visit, _ = guided(tmp_path, sound, protocol="lungs")
    assert [len(result.takes) for result in visit.results] == [1, 0, 0, 0]


def test_lifting_moves_on_to_the_next_lung_site(tmp_path):
    visit, _ = guided(
        tmp_path,
        joined(lung(), lung("wheeze", seed=1), lung(seed=2), lung("crackles", seed=3)),
        protocol="lungs",
    )
    assert [take.heard for result in visit.results for take in result.takes] == [
        [],
        ["wheeze"],
        [],
        ["crackles"],
    ]


def test_sliding_onto_a_murmur_fills_no_second_site(tmp_path):
    visit, _ = guided(tmp_path, np.concatenate([heart(length_s=20), heart("murmur", 20)]))
    assert [len(result.takes) for result in visit.results] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    "then, reason",
    [
        (moving(), "The chestpiece was lifted too soon."),
        ((300 * heart(length_s=25)).clip(-1, 0.999), "Clipping"),
        (np.zeros(12_000), "No signal"),
    ],
    ids=["lifted", "clipped", "silent"],
)
def test_a_retake_is_asked_for_with_the_real_reason(tmp_path, then, reason):
    visit, told = guided(tmp_path, heart(length_s=4.5), then, moving(), CLEAR)
    assert reasons(told)[0].startswith(reason)
    assert visit.results[0].verdict("murmur") == "absent" and len(visit.results[0].takes) >= 2


def test_three_clear_sites_never_outvote_the_fourth(tmp_path):
    visit, _ = guided(tmp_path, CLEAR, CLEAR, CLEAR, "skip")
    assert not visit.complete and visit.findings[0].headline == (
        "Murmur: unsure. Not heard at: Aortic, Pulmonic, Tricuspid. Skipped: Mitral. Incomplete, so repeat: Mitral."
    )
    visit, told = guided(tmp_path, CLEAR)
    assert (told[0]["site"], visit.findings[0].headline, visit.complete) == (
        "Mitral",
        "No murmur heard.",
        True,
    )


@pytest.mark.parametrize("retake", [[], [moving(), CLEAR]], ids=["cut short", "then clear"])
def test_a_murmur_in_any_take_is_in_the_headline_the_report_and_every_export(tmp_path, retake):
    sound = np.concatenate([CLEAR, CLEAR, CLEAR, heart("murmur", 5), *retake])
    result = examine(tmp_path, sound, "--out", "e", "--export", "out")[-1]
    assert result["text"].startswith("Murmur heard. Heard at: Mitral.")
    page = (tmp_path / "e/report.html").read_text("utf-8")
    assert '["murmur",' in page and page.count('class="spot') == 4
    rows = [
        row
        for row in table(tmp_path / "out/summaries.csv")
        if (row["site"], row["finding"]) == ("Mitral", "murmur")
    ]
    assert rows[0]["verdict"] == "present" and {row["site_verdict"] for row in rows} == {"present"}
    assert "murmur" in (tmp_path / "out/04-mitral-take1.labels.txt").read_text("utf-8")
    assert '"murmur heard (' in (tmp_path / "out/examination.fhir.json").read_text("utf-8")


def test_only_the_user_sets_a_take_aside_and_only_with_a_reason(tmp_path):
    take = "01-aortic-take1.wav"
    visit, _ = guided(tmp_path, joined(heart("murmur")), ("step", -1), CLEAR, ("set_aside", 0, take, " "))
    assert visit.results[0].verdict("murmur") == "present"
    visit, _ = guided(tmp_path, ("set_aside", 0, take, "the wrong child"))
    assert (
        visit.results[0].verdict("murmur") == "absent"
        and "set aside at: Aortic" in visit.findings[0].headline
    )


def test_redo_takes_the_site_just_done_wherever_the_guide_went_next(tmp_path):
    steps = [
        joined(heart(bpm=60)),
        joined(heart("murmur", bpm=80)),
        ("step", -1),
        ("step", -1),
        heart(bpm=100),
        "redo",
        heart(bpm=120),
    ]
    visit, _ = guided(tmp_path, *steps)
    assert rates(visit) == [[60, 100, 120], [80], [], []] and visit.findings[0].verdict == "present"


def test_a_site_that_is_chosen_waits_for_a_lift(tmp_path):
    visit, _ = guided(
        tmp_path, heart(length_s=6, bpm=60), ("choose", 3), joined(heart(bpm=60)), heart(bpm=100)
    )
    assert rates(visit) == [[60], [], [], [100]]


def test_with_someone_at_the_keys_the_last_site_leads_to_a_review(tmp_path):
    views = []
    steps = [
        *[CLEAR] * 5,
        lambda session: views.append(session.view()),
        ("note", 1, "calm"),
        ("choose", 1),
        joined(heart(bpm=120)),
        CLEAR,
    ]
    visit, _ = guided(tmp_path, *steps, attended=True)
    assert views[0].exam.reviewing and views[0].exam.headlines == [
        "No murmur heard.",
        "No irregular rhythm heard.",
    ]
    assert rates(visit) == [[80], [80, 120], [80], [80]] and visit.results[1].notes == ["calm"]


def test_resuming_a_finished_examination_replaces_nothing(tmp_path):
    before, _ = guided(tmp_path, *[CLEAR] * 4)
    assert guided(tmp_path, heart(bpm=120))[0].results == before.results


def test_the_rhythm_is_judged_once_from_all_sites_and_delays_none(tmp_path):
    result = examine(
        tmp_path,
        joined(*(heart("irregular", seed=seed) for seed in range(4))),
        "--out",
        "e",
        "--export",
        "out",
    )[-1]
    assert (
        result["complete"]
        and "\nIrregular rhythm heard. Only an ECG can tell what it is.\n" in result["text"]
    )
    assert max(site.summary.duration_s for site in Visit.of_exam(Exam.open(tmp_path / "e")).results) < 9.5
    assert "From beat to beat" in (tmp_path / "e/report.html").read_text("utf-8")
    assert {
        row["patient_verdict"]
        for row in table(tmp_path / "out/summaries.csv")
        if row["finding"] == "irregular_rhythm"
    } == {"present"}
    assert (tmp_path / "out/examination.fhir.json").read_text("utf-8").count(
        "detection of irregular rhythm"
    ) == 1


def test_a_second_run_is_refused_and_a_killed_one_loses_no_take(tmp_path):
    with Running(*PIPED, "--out", tmp_path / "e", stdin=subprocess.PIPE) as first:
        first.process.stdin.write(pcm(heart("murmur", 7)))
        first.process.stdin.flush()
        eventually(lambda: sum(path.stat().st_size for path in tmp_path.glob("e/*.wav")) > 48_000)
        second = run(*PIPED, "--resume", tmp_path / "e", input=pcm(CLEAR))
        assert second.returncode == 1 and "in use by another stetho" in second.stderr
        first.process.kill()
        first.end()
    result = examine(tmp_path, np.tile(CLEAR, 4), "--resume", "e")[-1]
    assert result["text"].startswith("Murmur heard. Heard at: Aortic.")


@pytest.mark.parametrize("suffix", [".wav", ".json"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_take_costs_its_site_and_not_the_report(tmp_path, suffix, damage):
    guided(tmp_path / "e", *[CLEAR] * 4)
    path = (tmp_path / "e/04-mitral-take1").with_suffix(suffix)
    path.unlink() if damage == "missing" else path.write_bytes(path.read_bytes()[:900])
    done = run("report", tmp_path / "e", "--out", tmp_path / "a.html")
    assert done.returncode == 0 and "04-mitral-take1.wav is missing or damaged" in done.stderr
    assert "Lost: Mitral. Incomplete, so repeat: Mitral." in (tmp_path / "a.html").read_text("utf-8")
    assert run("export", tmp_path / "e", "--out", tmp_path / "out").returncode == 0
    assert guided(tmp_path / "e", CLEAR)[0].findings[0].headline == "No murmur heard."


@pytest.mark.unix
def test_a_site_lost_to_a_full_disk_is_never_cleared(tmp_path):
    guided(tmp_path / "e", *[CLEAR] * 3)
    done = run(
        *PIPED,
        "--resume",
        tmp_path / "e",
        "--json",
        input=pcm(CLEAR),
        preexec_fn=files_up_to(40_000),
    )
    assert (
        done.returncode == 1
        and "NOT SAVED" in done.stderr
        and messages(done)[-1]["verdicts"]["murmur"] == "unsure"
    )
    assert Visit.of_exam(Exam.open(tmp_path / "e")).findings[0].verdict == "unsure"


@pytest.mark.parametrize(
    "change", [{"version": 99}, {"sites": []}, {"sites": [{"takes": ["../a.wav"]}] * 4}, {"started": 3}]
)
def test_a_damaged_folder_is_refused(tmp_path, change):
    Exam.plan(tmp_path, find_protocol("heart"), "").save()
    (tmp_path / "exam.json").write_text(
        json.dumps(json.loads((tmp_path / "exam.json").read_text("utf-8")) | change)
    )
    with pytest.raises(StethoError, match=r"newer stetho|damaged"):
        Exam.open(tmp_path)
