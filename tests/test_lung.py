import numpy as np
import pytest

import stetho
from stetho.advice import Advice
from stetho.dsp.bandpass import Bandpass
from stetho.present.wording import finding_text
from stetho.sources.simulator import lung_sound
from stetho_lab.synthesis import lungs
from stetho_lab.synthesis.basics import band_noise
from support import at_rate, heart, lung, moving, sound_of, summary_of, verdicts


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


def test_ten_minutes_of_normal_breathing_stay_absent():
    assert set(verdicts(summary_of(lung(length_s=600), "lung")).values()) == {"absent"}


def test_each_placement_has_its_own_verdicts():
    summary = summary_of(
        np.concatenate([lung("wheeze"), moving(), lung(), moving(1), lung("crackles")]), "lung"
    )
    heard = [
        [name for name, found in site.findings.items() if found.verdict == "present"]
        for site in summary.placements
    ]
    assert heard == [["wheeze"], [], ["crackles"]]


def test_the_publishers_files_get_the_findings_of_their_filtered_twins(data):
    """The copy of ICBHI that the model learnt from was resampled and high-passed."""
    originals = [
        path for path in sorted(data.glob("icbhi2017*/**/*.wav"))[:100] if stetho.load(path)[1] > 4000
    ][:3]
    assert originals
    for original in originals:
        twin = Bandpass((140, 1900), 4000).push(sound_of(original))
        assert verdicts(stetho.analyze(original, "lung")) == verdicts(summary_of(twin, "lung")), original.name


@pytest.mark.parametrize("kind", ["normal", "murmur", "diastolic"])
def test_a_heart_is_pointed_out_and_gets_no_lung_finding(kind):
    summary = summary_of(heart(kind, 20), "lung")
    assert (summary.advice_codes, set(verdicts(summary).values())) == ([Advice.OTHER_ORGAN], {"unsure"})


def test_real_hearts_seldom_get_a_wheeze_or_crackles(data):
    hearts = [
        verdicts(stetho.analyze(path, "lung")) for path in sorted(data.glob("circor2022/**/*.wav"))[:100]
    ]
    assert (
        max(np.mean([found[name] == "present" for found in hearts]) for name in ("wheeze", "crackles")) < 0.05
    )


@pytest.mark.parametrize("per_min", [6, 8, 11, 16, 30, 50, 78])
def test_the_rate_is_right_or_null_and_a_pause_is_not_a_lift(per_min):
    summary = summary_of(lung(length_s=60, per_min=per_min), "lung")
    right = pytest.approx(per_min, abs=max(1, 0.05 * per_min))
    assert summary.breath_rate_per_min in ((right, None) if per_min in (6, 78) else (right,))
    assert len(summary.placements) == 1 or (per_min == 78 and not summary.placements)


def test_real_slow_breathers_are_not_doubled_or_given_a_finding(data):
    for path in sorted(data.glob("rrujo/**/*.wav"))[:4]:
        summary = stetho.analyze(path, "lung")
        assert summary.breath_rate_per_min in (None, pytest.approx(int(path.parent.name), abs=2)), path
        assert "present" not in verdicts(summary).values(), path


@pytest.mark.parametrize("per_min", [8, 11])
def test_crackles_are_heard_in_slow_breathing_and_never_cleared_under_a_wheeze(per_min):
    crackles, clear, wheeze = (lung(kind, 40, per_min) for kind in ("crackles", "normal", "wheeze"))
    assert verdicts(summary_of(crackles, "lung"))["crackles"] == "present"
    both = verdicts(summary_of(crackles + wheeze, "lung"))
    assert "absent" not in both.values() and (both["crackles"] == "present" or per_min == 8)
    assert verdicts(summary_of(clear, "lung")) == {"wheeze": "absent", "crackles": "absent"}


@pytest.mark.parametrize("seed", range(6))
def test_rubbing_is_not_crackles(seed):
    sound = lung(length_s=40, per_min=15, seed=seed)
    rubbing = lungs.rubbing(np.random.default_rng([7, seed]), len(sound))
    summary = summary_of(sound + 0.02 * rubbing / rubbing.std(), "lung")
    assert verdicts(summary)["crackles"] != "present"


def test_crackles_that_keep_no_time_with_the_breath_count_for_less_and_are_not_cleared():
    rng, sound = np.random.default_rng(0), lung(length_s=60, per_min=15)
    pops = (lung("crackles", 8, 15) - lung("normal", 8, 15))[3000:7000]
    for start in rng.integers(len(sound) - len(pops), size=14):
        sound[start : start + len(pops)] += pops
    scattered, timed = (
        summary_of(one, "lung").findings["crackles"] for one in (sound, lung("crackles", 60, 15))
    )
    assert scattered.verdict != "absent" and scattered.probability < timed.probability


def test_real_voices_and_coughs_are_marked_and_kept_out_of_the_evidence(data):
    rng, words = (
        np.random.default_rng(0),
        [sound_of(path) for path in sorted(data.glob("noise/**/recordings/*.wav"))[:12]],
    )
    coughs = [
        cough
        for path in sorted(data.glob("respiratory_tr/**/*.wav"))[:6]
        if len(cough := lungs.opening_cough(sound_of(path)))
    ]
    for parts in ([lungs.through_chest(rng, word) for word in words], coughs[:2]):
        sound, intruder = lung(length_s=30), np.concatenate(parts)
        sound[40_000 : 40_000 + len(intruder)] += 0.15 * intruder / intruder.std()
        summary = summary_of(sound, "lung")
        assert verdicts(summary) == {"wheeze": "absent", "crackles": "absent"}
        starts_s = [event.start_s for event in summary.events if event.type in ("voice", "cough")]
        assert starts_s and all(9.8 < start_s < 10.3 + len(intruder) / 4000 for start_s in starts_s)


@pytest.mark.parametrize(
    "rate, found",
    [(2000, {"wheeze": "unsure", "crackles": "absent"}), (1000, {"wheeze": "unsure", "crackles": "unsure"})],
)
def test_a_low_sample_rate_rules_out_nothing_that_lies_above_it(rate, found):
    summary = summary_of(at_rate(lung(), 4000, rate), "lung", rate)
    assert verdicts(summary) == found and f"Sound above {rate / 2000:g} kHz is missing" in summary.remarks[0]


def test_a_wheeze_that_fades_in_shows_within_500_ms():
    sound, truth = lung_sound(np.random.default_rng(0), "wheeze", 20)
    analyzer = stetho.Analyzer("lung")
    shown_s = [
        u.time_s
        for u in map(analyzer.push, np.split(sound, 2000))
        if any(e.type == "wheeze" for e in u.events)
    ]
    delays_s = [min(at_s for at_s in shown_s if at_s > start_s) - start_s for _, start_s, _ in truth[1:]]
    assert np.median(delays_s) < 0.5


def test_people_are_shown_a_strength_and_no_probability():
    assert finding_text("wheeze", summary_of(lung("wheeze"), "lung").findings["wheeze"]).startswith(
        "wheeze heard (strong evidence; "
    )


def test_breathing_in_and_out_that_differ_only_in_loudness_are_not_two_breaths():
    rng, time_s = np.random.default_rng(0), np.arange(60 * 4000) / 4000
    swells = np.sin(2 * np.pi * time_s / 3).clip(0) ** 2 * np.where(time_s % 6 < 3, 1, 0.5)
    sound = lung(length_s=60, per_min=20) * 0.1 + 0.02 * swells * band_noise(rng, len(time_s), (120, 700))
    summary = summary_of(sound, "lung")
    assert summary.placements and summary.breath_rate_per_min in (None, pytest.approx(10, abs=1))


@pytest.mark.parametrize("seed", range(3))
def test_a_cough_is_marked_and_the_quiet_after_it_is_no_lift(seed):
    rng, sound = np.random.default_rng(seed), lung(length_s=40, per_min=12, seed=seed)
    for start in range(47_000, 150_000, 20_000):
        cough = lungs.through_chest(rng, lungs.cough(rng, 200))
        sound[start : start + len(cough)] += 0.2 * cough / cough.std()
    summary = summary_of(sound, "lung")
    assert len(summary.placements) == 1 and verdicts(summary)["wheeze"] == "absent"
    assert sum(event.type == "cough" for event in summary.events) >= 5


def test_real_crackles_are_not_cleared_under_a_real_wheeze(real):
    crackles, wheeze = (sound_of(real[kind]) for kind in ("crackles", "wheeze"))
    for level in (0.5, 1, 2):
        mixed = crackles + np.resize(wheeze, len(crackles)) * level * crackles.std() / wheeze.std()
        assert verdicts(summary_of(mixed, "lung"))["crackles"] != "absent"
