import numpy as np
import pytest

from stetho import Analyzer
from stetho.advice import Advice
from stetho.present.wording import finding_text
from stetho.sources.simulator import heart_sound
from stetho_lab.synthesis import beats, hearts
from stetho_lab.synthesis.basics import band_noise
from support import at_rate, heart, moving, sound_of, summary_of, verdicts


@pytest.mark.parametrize("kind", ["normal", "murmur"])
@pytest.mark.parametrize("bpm", [32, 60, 100, 150, 200])
def test_no_rate_is_halved_or_doubled(kind, bpm):
    summary = summary_of(heart(kind, 20, bpm))
    assert summary.heart_rate_bpm == pytest.approx(bpm, abs=3)
    assert summary.systolic_interval_s + summary.diastolic_interval_s == pytest.approx(60 / bpm, rel=0.05)
    assert verdicts(summary) == {"murmur": "present" if kind == "murmur" else "absent"}


def test_an_uneven_rhythm_is_followed_from_its_first_beat():
    sound, truth = heart_sound(np.random.default_rng(0), "normal", 15, 85, unevenness=0.2)
    summary = summary_of(sound)
    for kind, start_s, end_s in (sound for sound in truth if sound[2] < 14.5):
        assert any(
            e.type == kind and abs(e.start_s + e.end_s - start_s - end_s) / 2 < 0.06 for e in summary.events
        )
    assert summary.beat_variation_ms > 3 * summary_of(heart()).beat_variation_ms


def test_a_sound_is_reported_within_300_ms_of_its_end(plain):
    sound, analyzer = (
        at_rate(sound_of(plain["clear heart"])[:48_000], 4000, 48_000),
        Analyzer("heart", 48_000),
    )
    updates = [analyzer.push(sound[start : start + 480]) for start in range(0, len(sound), 480)]
    delays_s = [u.time_s - e.end_s for u in updates for e in u.events if u.time_s > 4 and e.type != "murmur"]
    assert len(delays_s) > 15 and max(delays_s) <= 0.3


@pytest.mark.parametrize(
    "kind, phase, after", [("murmur", "systolic", "S1"), ("diastolic", "diastolic", "S2")]
)
def test_murmur_events_lie_in_their_part_of_the_beat(kind, phase, after):
    summary = summary_of(heart(kind))
    assert summary.findings["murmur"].details["phase"] == phase
    sounds = [event for event in summary.events if event.type != "murmur"]
    middles_s = [(event.start_s + event.end_s) / 2 for event in summary.events if event.type == "murmur"]
    assert len(middles_s) > 10
    assert {[s.type for s in sounds if s.start_s < middle_s][-1] for middle_s in middles_s} == {after}


@pytest.mark.parametrize("between", [moving(), np.zeros(8000, "f4")], ids=["handling", "silence"])
def test_each_placement_has_its_own_verdict(plain, between):
    clear, murmur = (sound_of(plain[kind])[8000:48_000] for kind in ("clear heart", "murmur"))
    sound, analyzer = np.concatenate([clear, between, murmur, between, clear, between, clear]), Analyzer()
    shown = {
        u.time_s: u.findings["murmur"].verdict for u in map(analyzer.push, np.split(sound, len(sound) // 800))
    }
    summary = analyzer.summary()
    assert [site.findings["murmur"].verdict for site in summary.placements] == [
        "absent",
        "present",
        "absent",
        "absent",
    ]
    assert verdicts(summary) == {"murmur": "present"}
    assert "present" not in {verdict for time_s, verdict in shown.items() if not 12 < time_s < 24}
    assert (
        sum(before != after for before, after in zip(shown.values(), list(shown.values())[1:], strict=False))
        == 7
    )


def test_a_brief_heart_keeps_its_beats_and_rate():
    summary = summary_of(heart(length_s=2.8, bpm=100))
    assert (verdicts(summary), summary.advice_codes) == ({"murmur": "unsure"}, [Advice.TOO_SHORT])
    assert summary.findings["murmur"].decided_at_s is None and summary.heart_rate_bpm == pytest.approx(
        100, abs=4
    )


def test_a_murmur_drowned_in_hiss_is_never_cleared_and_keeps_its_rate():
    sound = heart("murmur", 15)
    summary = summary_of(sound + 0.15 * np.random.default_rng(0).standard_normal(len(sound)))
    assert verdicts(summary)["murmur"] != "absent"
    assert summary.heart_rate_bpm == pytest.approx(78, abs=3)


@pytest.mark.parametrize("kind", ["wheeze", "crackles", "clear lung"])
def test_breath_sounds_are_not_a_murmur(plain, kind):
    assert verdicts(summary_of(sound_of(plain[kind])))["murmur"] != "present"


def spaced(intervals_s, kind="normal"):
    """Simulated beats at those intervals, with their spans."""
    sound, sounds = heart_sound(np.random.default_rng(0), kind, 10, 100)
    edges_s = [time_s for _, *times_s in sounds for time_s in times_s]
    spans = list(zip(edges_s, edges_s[1:], ["S1", "systole", "S2", "diastole"] * 99, strict=False))
    return beats.respaced(sound.astype("f4"), beats.whole_beats(spans, len(sound)), intervals_s)


@pytest.mark.parametrize("bpm", [200, 230, 255])
def test_a_racing_heart_keeps_its_rate_and_is_not_irregular(bpm):
    summary = summary_of(heart(length_s=25, bpm=130), rate=round(4000 * bpm / 130 / 50) * 50)
    assert summary.heart_rate_bpm == pytest.approx(bpm, rel=0.03)
    assert summary.findings["irregular_rhythm"].verdict == "absent"


def test_a_real_heart_sped_up_is_not_halved(real):
    sound = sound_of(real["clear heart"])
    assert summary_of(sound, rate=9000).heart_rate_bpm == pytest.approx(
        2.25 * summary_of(sound).heart_rate_bpm, rel=0.05
    )


@pytest.mark.parametrize("bpm", [58, 120])
@pytest.mark.parametrize("oddity", ["alternating", "one sound", "paired"])
def test_an_odd_beat_gets_the_right_rate_or_none(oddity, bpm):
    sound, spans = spaced(60 / bpm * np.resize([0.8, 1.2] if oddity == "paired" else [1], 30))
    sounds = [span for span in spans if span[2] in ("S1", "S2")]
    beats.soften(
        sound, {"alternating": sounds[::4] + sounds[1::4], "one sound": sounds[1::2]}.get(oddity, []), 0.1
    )
    summary = summary_of(sound)
    assert summary.heart_rate_bpm in (None, pytest.approx(bpm, rel=0.05))
    assert summary.findings["irregular_rhythm"].verdict != "present"


@pytest.mark.parametrize("kind", ["split", "third", "fourth"])
def test_a_gallop_or_a_split_is_neither_noise_nor_a_murmur(kind):
    sound, spans = spaced([0.75] * 20)
    hearts.add_extra_sound(np.random.default_rng(0), sound, spans, kind)
    summary = summary_of(sound)
    assert (verdicts(summary), summary.heart_rate_bpm) == ({"murmur": "absent"}, pytest.approx(80, abs=1))


@pytest.mark.parametrize("change_ms", [0, 24, 60])
def test_variation_is_timed_finer_than_a_frame_and_a_lost_beat_adds_none(change_ms):
    sound, spans = spaced(0.813 + change_ms / 2000 * np.resize([1, -1], 30))
    beats.soften(sound, spans[40:43], 0.01)
    assert summary_of(sound).beat_variation_ms == pytest.approx(change_ms, abs=8)


RHYTHMS = {
    "steady": (np.full(30, 0.8), "absent"),
    "breathing": (0.7 + 0.1 * np.sin(np.arange(36) * 2 * np.pi / 5.3), "absent"),
    "a lone extra beat": ([0.8] * 12 + [0.55, 1.05] + [0.8] * 14, "absent"),
    "no pattern": (0.75 * np.random.default_rng(1).lognormal(0, 0.2, 32), "present"),
    "too few beats": (0.75 * np.random.default_rng(1).lognormal(0, 0.2, 8), "unsure"),
}


@pytest.mark.parametrize("name", RHYTHMS)
def test_only_beats_with_no_pattern_are_an_irregular_rhythm(name):
    intervals_s, verdict = RHYTHMS[name]
    summary = summary_of(spaced(intervals_s)[0])
    assert summary.findings["irregular_rhythm"].verdict == verdict
    assert (summary.quality, summary.advice, verdicts(summary)) == ("good", [], {"murmur": "absent"})
    words = {
        "present": "irregular rhythm heard",
        "absent": "no irregular rhythm heard",
        "unsure": "rhythm not judged",
    }
    text = finding_text("irregular_rhythm", summary.findings["irregular_rhythm"])
    assert text.startswith(words[verdict]) and ("only an ECG can tell what it is" in text) == (
        verdict == "present"
    )


@pytest.mark.parametrize("kind", ["rumble", "blowing"])
def test_a_simulated_diastolic_murmur_is_heard_in_diastole(kind):
    (sound, spans), rng = spaced([0.85] * 18), np.random.default_rng(3)
    sound += (
        0.04
        * hearts.murmur_envelope(rng, len(sound), spans, kind)
        * hearts.murmur_noise(rng, len(sound), kind)
    )
    assert summary_of(sound).findings["murmur"].details == {"phase": "diastolic"}


@pytest.mark.parametrize(
    "part, timing", [((0, 1), "holosystolic"), ((0, 0.5), "early-systolic"), ((0.5, 1), "late-systolic")]
)
def test_the_timing_is_where_the_murmur_lies(part, timing):
    sound, spans = spaced([0.8] * 18)
    noise = 0.05 * band_noise(np.random.default_rng(0), len(sound), (120, 400))
    for start_s, end_s, _ in spans[1::4]:
        first, last = (round(4000 * (start_s + share * (end_s - start_s))) for share in part)
        sound[first:last] += noise[first:last]
    assert summary_of(sound).findings["murmur"].details["timing"] == timing


@pytest.mark.parametrize("seed", range(3))
def test_a_murmur_that_lasts_is_heard_however_long_the_rest(seed):
    clear, murmur = heart(length_s=120, seed=seed), heart("murmur", 30, seed=seed)
    assert verdicts(summary_of(np.concatenate([clear, murmur, clear])))["murmur"] == "present"
