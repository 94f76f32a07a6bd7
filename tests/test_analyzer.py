"""What holds in both modes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stetho import Analyzer, StethoError
from stetho.present import wording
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
    assert sorted(events) == sorted(whole.events) != []


@pytest.mark.parametrize("kind", MODE_OF)
def test_real_recordings_get_their_label(real, kind):
    summary = summary_of(sound_of(real[kind]), MODE_OF[kind])
    assert verdicts(summary) == {name: "present" if name == kind else "absent" for name in summary.findings}
    assert summary.quality == "good"
    assert Summary.from_dict(summary.to_dict()) == summary


@pytest.mark.parametrize("kind", MODE_OF)
def test_leading_silence_only_shifts_the_times(real, kind):
    sound = sound_of(real[kind])
    plain, late = (summary_of(np.pad(sound, (pad, 0)), MODE_OF[kind]) for pad in (0, 13_000))
    assert [f.probability for f in late.findings.values()] == [f.probability for f in plain.findings.values()]
    assert [e.start_s - 3.25 for e in late.events] == pytest.approx(
        [e.start_s for e in plain.events], abs=0.002
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["hum", "music", "handling", "siren", "air"])
def test_simulated_noise_gets_no_verdict_rate_or_event(mode, kind):
    summary = summary_of(synthetic.synthesize(kind, np.random.default_rng(7), 120_000), mode)
    assert set(verdicts(summary).values()) == {"unsure"}
    assert (
        (summary.rate_per_min, summary.events) == (None, []) and summary.advice and summary.quality != "good"
    )


@pytest.mark.parametrize("mode", MODES)
def test_real_noise_and_speech_get_no_verdict(samples, mode):
    speech = np.concatenate([sound_of(path) for path in sorted(samples.glob("noise/fsdd/**/*.wav"))])
    for sound in [speech, *map(sound_of, sorted(samples.glob("noise/ESC-10/*/*.ogg")))]:
        assert set(verdicts(summary_of(np.resize(sound, 120_000), mode)).values()) == {"unsure"}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("level", [0, 0.3])
def test_silence_is_no_signal(mode, level):
    summary = summary_of(np.full(20_000, float(level)), mode)
    assert (summary.quality, summary.advice, summary.events) == ("no_signal", [wording.SILENCE], [])


def test_clipping_is_named_and_not_judged(real):
    summary = summary_of((60 * sound_of(real["clear heart"])).clip(-1, 1))
    assert (summary.quality, summary.advice, verdicts(summary)) == (
        "poor",
        [wording.CLIPPING],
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
def test_the_rule_for_several_sites(each, overall):
    assert combine_verdicts(each.split()) == overall


@pytest.mark.parametrize(
    "arguments", [("liver",), ("heart", 0), ("heart", 4000.5), ("heart", 4000, "missing.onnx")]
)
def test_bad_arguments_are_explained(arguments):
    with pytest.raises(StethoError):
        Analyzer(*arguments)
