import numpy as np
import pytest

from stetho import Analyzer
from stetho.present import wording
from stetho.sources.simulator import heart_sound
from support import at_rate, heart, moving, sound_of, summary_of, verdicts


@pytest.mark.parametrize("kind", ["normal", "murmur"])
@pytest.mark.parametrize("bpm", [40, 60, 100, 150, 200])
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


def test_a_sound_is_reported_within_300_ms_of_its_end(real):
    sound, analyzer = at_rate(sound_of(real["clear heart"])[:48_000], 4000, 48_000), Analyzer("heart", 48_000)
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
def test_each_placement_has_its_own_verdict(real, between):
    clear, murmur = (sound_of(real[kind])[8000:48_000] for kind in ("clear heart", "murmur"))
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
    assert (verdicts(summary), summary.advice) == ({"murmur": "unsure"}, [wording.KEEP_LISTENING])
    assert summary.findings["murmur"].decided_at_s is None and summary.heart_rate_bpm == pytest.approx(
        100, abs=4
    )


def test_a_heart_drowned_in_hiss_is_unsure_but_keeps_its_rate():
    sound = heart("murmur", 15)
    summary = summary_of(sound + 0.15 * np.random.default_rng(0).standard_normal(len(sound)))
    assert verdicts(summary)["murmur"] != "absent"
    assert summary.heart_rate_bpm == pytest.approx(78, abs=3)


@pytest.mark.parametrize("kind", ["wheeze", "crackles", "clear lung"])
def test_breath_sounds_are_not_a_murmur(real, kind):
    assert verdicts(summary_of(sound_of(real[kind])))["murmur"] != "present"
