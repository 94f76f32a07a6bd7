"""Loose files: whose they are, of which site, and what they come to together."""

from dataclasses import replace
from pathlib import Path

import pytest

import stetho
from stetho.records.names import person_in_name, site_in_name
from stetho.records.visit import Visit
from support import heart, moving, run, save, table


@pytest.mark.parametrize(
    "name, mode, site",
    [
        *[(name, "heart", "Mitral")
          for name in ("50149_MV_1.wav", "MD_001_sup_Mit.wav", "apex.wav", "anna mitral (2).wav", "MV2.wav")],
        *[(name, "heart", None)
          for name in ("Mitral Stenosis.wav", "aortic_stenosis_apex.wav", "AV_MV.wav", "wav.wav",
                       "AV block.wav", "left apex.wav")],
        ("aortic 2.WAV", "heart", "Aortic"), ("x_Aor.wav", "heart", "Aortic"),
        ("x_Pul.wav", "heart", "Pulmonic"), ("x_Tri.wav", "heart", "Tricuspid"),
        ("101_1b1_Ll_sc_Meditron.wav", "lung", "Side left"), ("7_Lr.wav", "lung", "Side right"),
        ("7_Tc.wav", "lung", "Trachea"),
        ("back left.wav", "lung", "Back left"), ("Al-7_right_base.wav", "lung", None),
        ("Al-7.wav", "lung", None), ("apex.wav", "lung", None),
    ],
)  # fmt: skip
def test_a_site_is_read_only_from_a_name_that_can_mean_nothing_else(name, mode, site):
    assert getattr(site_in_name(name, mode), "name", None) == site


@pytest.mark.parametrize(
    "one, other, same",
    [
        ("68363_AV.wav", "68363_MV_2.wav", True), ("68363_AV.wav", "84996_MV.wav", False),
        ("bed1/AV.wav", "bed2/MV.wav", False), ("anna/aortic/take1.wav", "anna/mitral/take 2.wav", True),
        ("MV_17.wav", "AV_18.wav", False), ("1.wav", "2.wav", False), ("p-001.wav", "p-002.wav", False),
        ("01-aortic-take1.wav", "04-mitral-take2.wav", True), ("MD_001_sit_Aor.wav", "MD_001_sup_Mit.wav", True),
        ("101_1b1_Al_sc_Meditron.wav", "101_2b3_Pr_sc_Meditron.wav", True), ("山田_MV.wav", "田中_AV.wav", False),
    ],
)  # fmt: skip
def test_names_may_differ_in_site_and_take_alone(one, other, same):
    assert (person_in_name(Path(one), "heart") == person_in_name(Path(other), "heart")) == same


def test_two_people_are_refused_unless_the_user_says_that_they_are_one(tmp_path):
    names = [
        save(tmp_path / name, heart(length_s=6)).name
        for name in ("68363_AV.wav", "68363_MV.wav", "84996_x.wav")
    ]
    for command in ("report", "export"):
        done = run(command, *names, "--out", "out", cwd=tmp_path)
        assert done.returncode == 2 and "[68363_AV.wav, 68363_MV.wav]; [84996_x.wav]" in done.stderr
        assert not (tmp_path / "out").exists()
    assert (
        "did you mean 'tricuspid'"
        in run("export", *names, "--site", "84996_x=tricusp", "--out", "out", cwd=tmp_path).stderr
    )
    assert (
        run(
            "export", *names, "--one-patient", "--site", "84996_x.wav=Tri", "--out", "out", cwd=tmp_path
        ).returncode
        == 0
    )
    rows = [row for row in table(tmp_path / "out/summaries.csv") if row["finding"] == "murmur"]
    assert [row["site"] for row in rows] == ["Aortic", "Mitral", "Tricuspid"]
    assert rows[0]["headline"] == "No murmur heard. Usual sites with no recording: Pulmonic."


@pytest.fixture(scope="module")
def heard(plain, tmp_path_factory):
    noisy = save(tmp_path_factory.mktemp("noisy") / "a.wav", moving().repeat(6))
    paths = {"present": plain["murmur"], "absent": plain["clear heart"], "unsure": noisy}
    return {verdict: stetho.analyze(path) for verdict, path in paths.items()}


@pytest.mark.parametrize(
    "takes, sites, headline",
    [
        ("AV=absent PV=absent TV=absent MV=absent", 4, "No murmur heard."),
        (
            "AV=absent PV=absent TV=absent MV=unsure", 4,
            "Murmur: unsure. Not heard at: Aortic, Pulmonic, Tricuspid. "
            "Could not be judged at: Mitral. Incomplete, so repeat: Mitral.",
        ),
        ("MV_1=present MV_2=absent", 1, "Murmur heard. Heard at: Mitral. "
         "Usual sites with no recording: Aortic, Pulmonic, Tricuspid."),
        ("MV_1=unsure MV_2=absent AV=absent TV=absent", 3, "No murmur heard. Usual sites with no recording: Pulmonic."),
    ],
)  # fmt: skip
def test_a_patient_is_cleared_only_if_every_site_is(heard, takes, sites, headline):
    pairs = (take.split("=") for take in takes.split())
    visit = Visit.of_summaries([replace(heard[verdict], file=f"7_{name}.wav") for name, verdict in pairs])
    assert (len(visit.results), visit.findings[0].headline) == (sites, headline)


def test_sites_with_different_findings_combine(heard):
    other = replace(heard["present"], file="MV.wav", findings={"rub": heard["present"].findings["murmur"]})
    visit = Visit.of_summaries([replace(heard["absent"], file="AV.wav"), other])
    assert {one.name: one.verdict for one in visit.findings} == {
        "murmur": "unsure",
        "irregular_rhythm": "absent",
        "rub": "present",
    }
