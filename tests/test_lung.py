import numpy as np
import pytest

import stetho
from stetho.present import wording
from support import heart, lung, moving, sound_of, summary_of, verdicts


@pytest.mark.parametrize("kind", ["normal", "wheeze", "crackles"])
def test_simulated_patients(kind):
    summary = summary_of(lung(kind), "lung")
    assert verdicts(summary) == {
        name: "present" if name == kind else "absent" for name in ("wheeze", "crackles")
    }
    assert summary.breath_rate_per_min == pytest.approx(18, abs=2)
    assert kind == "normal" or kind in {event.type for event in summary.events}


def test_a_wheeze_has_its_pitch_and_share():
    details = summary_of(lung("wheeze"), "lung").findings["wheeze"].details
    assert details["pitch_hz"] == pytest.approx(385, abs=40)
    assert details["time_share"] == pytest.approx(0.3, abs=0.12)


def test_ten_minutes_of_normal_breathing_stay_absent(real):
    sound = sound_of(real["clear lung"])[2000:-2000]
    for long in (
        lung(length_s=600),
        np.resize(sound, 2_400_000),
    ):
        assert set(verdicts(summary_of(long, "lung")).values()) == {"absent"}


def test_each_placement_has_its_own_verdicts():
    summary = summary_of(
        np.concatenate([lung("wheeze"), moving(), lung(), moving(1), lung("crackles")]), "lung"
    )
    heard = [
        [name for name, found in site.findings.items() if found.verdict == "present"]
        for site in summary.placements
    ]
    assert heard == [["wheeze"], [], ["crackles"]]


def test_the_publishers_files_get_the_findings_of_their_filtered_twins(samples):
    originals = sorted((samples / "icbhi2017-original-rate").rglob("*.wav"))
    assert originals
    for original in originals:
        twin = next((samples / "icbhi2017").rglob(original.name))
        assert verdicts(stetho.analyze(original, "lung")) == verdicts(stetho.analyze(twin, "lung")), (
            original.name
        )


def test_the_other_organ_is_pointed_out():
    assert summary_of(heart(length_s=20), "lung").advice == [wording.OTHER_MODE["lung"]]


def test_heart_sounds_are_seldom_taken_for_crackles(samples):
    assert "present" not in verdicts(summary_of(heart("murmur", 20), "lung")).values()
    hearts = [stetho.analyze(path, "lung") for path in samples.glob("circor2022/training_data/*.wav")]
    assert np.mean([verdicts(summary)["crackles"] == "present" for summary in hearts]) < 0.1
