"""What holds in both modes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stetho
from stetho import Analyzer, StethoError
from stetho.advice import Advice
from stetho.results import Summary, combine_verdicts
from stetho_lab.synthesis import noise as synthetic
from support import MODE_OF, at_rate, heart, lung, moving, sound_of, summary_of, verdicts

MODES = ["heart", "lung"]
ALONG = {
    "heart": np.concatenate(
        [heart(length_s=6), moving(), heart("murmur", 5), np.zeros(900, "f4"), heart("murmur", 4)]
    ),
    "lung": np.concatenate([lung("wheeze", 9), np.zeros(900, "f4"), lung("crackles", 8)]),
}


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=8)
@given(cuts=st.lists(st.floats(0, 1), max_size=300), rate=st.sampled_from([4000, 44_100]))
def test_results_do_not_depend_on_the_blocks(mode, cuts, rate):
    sound, analyzer = at_rate(ALONG[mode], 4000, rate), Analyzer(mode, rate)
    pieces = np.split(sound, sorted(int(cut * len(sound)) for cut in cuts))
    events = [event for piece in pieces for event in analyzer.push(piece).events]
    whole = summary_of(sound, mode, rate)
    assert analyzer.summary() == whole
    assert set(events) >= set(whole.events) != set()


@pytest.mark.parametrize("kind", MODE_OF)
def test_real_recordings_get_their_label(real, kind):
    summary = summary_of(sound_of(real[kind]), MODE_OF[kind])
    assert verdicts(summary) == {name: "present" if name == kind else "absent" for name in verdicts(summary)}
    assert summary.quality == "good"
    assert Summary.from_dict(summary.to_dict()) == summary


@pytest.mark.parametrize("kind", MODE_OF)
def test_leading_silence_only_shifts_the_times(plain, kind):
    sound = sound_of(plain[kind])
    prompt, late = (summary_of(np.pad(sound, (pad, 0)), MODE_OF[kind]) for pad in (0, 13_000))
    assert [f.probability for f in late.findings.values()] == [
        f.probability for f in prompt.findings.values()
    ]
    assert [e.start_s - 3.25 for e in late.events] == pytest.approx(
        [e.start_s for e in prompt.events], abs=0.002
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["hum", "music", "handling", "siren", "air", "ecg"])
def test_simulated_noise_gets_no_verdict_rate_or_event(mode, kind):
    summary = summary_of(synthetic.synthesize(kind, np.random.default_rng(7), 120_000), mode)
    assert set(verdicts(summary).values()) == {"unsure"}
    assert (
        (summary.rate_per_min, summary.events) == (None, []) and summary.advice and summary.quality != "good"
    )


@pytest.mark.parametrize("mode", MODES)
def test_real_noise_and_speech_get_no_finding_and_seldom_a_verdict(data, mode):
    speech = np.concatenate([sound_of(path) for path in sorted(data.glob("noise/**/recordings/*.wav"))[:40]])
    sounds = [speech, *map(sound_of, sorted(data.glob("noise/**/*.ogg"))[:10])]
    given = [set(verdicts(summary_of(np.resize(one, 120_000), mode)).values()) - {"unsure"} for one in sounds]
    assert [one for one in given if one] in ([], [{"absent"}] * (mode == "lung"))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("level", [0, 0.3])
def test_silence_is_no_signal(mode, level):
    summary = summary_of(np.full(20_000, float(level)), mode)
    assert (summary.quality, summary.advice_codes, summary.events) == ("no_signal", [Advice.SILENCE], [])


def test_clipping_is_named_and_not_judged(plain):
    summary = summary_of((60 * sound_of(plain["clear heart"])).clip(-1, 1))
    assert (summary.quality, summary.advice_codes, verdicts(summary)) == (
        "poor",
        [Advice.CLIPPING],
        {"murmur": "unsure"},
    )


@pytest.mark.parametrize("mode, make", [("heart", heart), ("lung", lung)])
def test_a_gap_is_never_bridged(mode, make):
    sound = make(length_s=24)
    clean, analyzer = summary_of(sound, mode), Analyzer(mode)
    for start in range(0, len(sound), 32_000):
        analyzer.push(sound[start : start + 30_600])
        analyzer.skip(1400)
        sound[start + 30_600 : start + 32_000] = 0
    summary = analyzer.summary()
    assert summary == summary_of(sound, mode)
    assert not [e for e in summary.events if e.type == "crackles" or e.end_s % 8 > 7.7]
    assert summary.rate_per_min is None or summary.rate_per_min == pytest.approx(clean.rate_per_min, abs=2)
    assert set(verdicts(summary).values()) == {"absent"}


@pytest.mark.parametrize(
    "each, overall",
    [
        ("absent absent present", "present"),
        ("absent absent unsure", "absent"),
        ("absent unsure", "unsure"),
        ("", "unsure"),
    ],
)
def test_the_rule_for_several_placements(each, overall):
    assert combine_verdicts(each.split()) == overall


@pytest.mark.parametrize(
    "arguments", [("liver",), ("heart", 0), ("heart", 4000.5), ("heart", 4000, "missing.onnx")]
)
def test_bad_arguments_are_explained(arguments):
    with pytest.raises(StethoError):
        Analyzer(*arguments)


@pytest.mark.parametrize(
    "mode, make, kind", [("heart", heart, "murmur"), ("lung", lung, "wheeze"), ("lung", lung, "crackles")]
)
@pytest.mark.parametrize("after_s", [0, 90])
def test_a_stretch_with_a_finding_is_never_averaged_away(mode, make, kind, after_s):
    before, after = make(length_s=120), make(length_s=90, seed=9)[: 4000 * after_s]
    summaries = [summary_of(np.concatenate([before, make(kind, 11, seed=n), after]), mode) for n in range(5)]
    found = [verdicts(summary)[kind] for summary in summaries]
    assert "absent" not in found and found.count("present") >= (4 if mode == "heart" else 1), found
    for summary in (one for one in summaries if verdicts(one)[kind] == "present"):
        assert any(event.type == kind and 119 < event.start_s < 132 for event in summary.events)


def test_a_real_murmur_after_long_clear_sound_is_heard(real):
    clear, murmur = sound_of(real["clear heart"]), sound_of(real["murmur"])[8000:48_000]
    assert verdicts(summary_of(np.concatenate([clear, clear, clear, murmur]))) == {"murmur": "present"}


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=12)
@given(seed=st.integers(0, 999), share=st.floats(0, 0.6), hiss=st.floats(0, 0.01))
def test_marks_and_verdicts_agree(mode, seed, share, hiss):
    make, kinds = (heart, ["murmur"]) if mode == "heart" else (lung, ["wheeze", "crackles"])
    sound = (1 - share) * make(seed=seed) + share * make(kinds[seed % len(kinds)], seed=seed)
    summary = summary_of(sound + hiss * np.random.default_rng(seed).standard_normal(len(sound)), mode)
    for name, verdict in verdicts(summary).items():
        marked = any(event.type == name for event in summary.events)
        assert verdict == "unsure" or marked == (verdict == "present")
        assert summary.findings[name].details.get("time_share", 1) > 0


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["brief", "handling", "air", "silence"])
def test_a_finished_recording_is_told_to_be_repeated(mode, kind):
    sounds = {"brief": (heart if mode == "heart" else lung)(length_s=3), "silence": np.zeros(40_000)}
    sound = sounds[kind] if kind in sounds else synthetic.synthesize(kind, np.random.default_rng(1), 60_000)
    [advice] = summary_of(sound, mode).advice
    assert (
        "repeat" in advice.lower()
        and "keep listening" not in advice.lower()
        and "hold still" not in advice.lower()
    )
    assert advice.startswith("Too short") == (kind == "brief")


def test_with_both_modes_each_answers_only_for_its_organ():
    analyzer, shown = Analyzer("both"), {}
    sound = np.concatenate([heart("murmur", 14), moving(), lung("wheeze", 20) - 0.24 * heart(length_s=20)])
    for block in np.split(sound, len(sound) // 400):
        update = analyzer.push(block)
        shown[round(update.time_s, 1)] = (update.mode, bool(update.beside[0].status.placement))
    assert (shown[12], shown[34]) == (("heart", False), ("lung", False))
    summaries = analyzer.summary()
    assert verdicts(summaries["heart"]) == {"murmur": "present"}
    assert verdicts(summaries["lung"]) == {"wheeze": "present", "crackles": "absent"}


def test_with_both_modes_neither_points_to_the_other(plain):
    summaries = stetho.analyze(plain["murmur"], "both")
    assert summaries["heart"] == stetho.analyze(plain["murmur"])
    assert (summaries["lung"].advice_codes, summaries["lung"].rate_per_min) == ([Advice.NOT_HEARD], None)


@pytest.mark.parametrize("rate", [2000, 4000, 11_025, 48_000])
def test_it_knows_how_much_sound_its_next_step_needs(rate):
    sound, analyzer, steps = at_rate(heart(), 4000, rate), Analyzer("heart", rate), []
    analyzer.push(sound[: 2 * rate])
    analyzer.on_frames = lambda _, logits: steps.append(len(logits))
    for done in range(50):
        start, short = analyzer.samples_seen, analyzer.samples_short
        analyzer.push(sound[start : start + short - 1])
        assert len(steps) == done
        analyzer.push(sound[start + short - 1 : start + short])
    assert steps == [3] * 50


def test_a_block_may_be_overwritten_once_it_is_pushed():
    sound, analyzer, block = heart(), Analyzer("heart"), np.zeros(40, "f4")
    for block[:] in sound.reshape(-1, 40):
        analyzer.push(block)
    assert analyzer.summary() == summary_of(sound)
