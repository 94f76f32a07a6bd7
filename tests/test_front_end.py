import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from stetho import FeatureSpec, FrontEnd
from stetho.dsp.resample import Resampler
from stetho_lab.parity.checks import front_end_checks
from support import python

NOISE = np.random.default_rng(0).standard_normal(12_000).astype("f4") / 8
RATES = st.sampled_from([1000, 2000, 4000, 8000, 11_025, 44_100, 48_000])


@st.composite
def specs(draw):
    rate = draw(st.sampled_from([2000, 4000, 16_000]))
    n_fft, n_mels = (
        draw(st.sampled_from([16, 32, 64, 100, 128, 256, 400, 512, 1024])),
        draw(st.integers(1, 70)),
    )
    band_hz = draw(st.none() | st.tuples(st.integers(10, 200), st.integers(300, rate * 2 // 5)))
    window, hop = draw(st.integers(4, n_fft)), draw(st.integers(1, 300))
    return FeatureSpec(rate, band_hz, window, hop, n_fft, n_mels, draw(st.integers(1, n_mels)))


@given(specs(), RATES, st.lists(st.integers(0, len(NOISE)), max_size=40))
def test_every_way_of_cutting_gives_the_same_bits(spec, rate, cuts):
    front_end = FrontEnd(spec, rate)
    pieces = [front_end.push(piece) for piece in np.split(NOISE, sorted(cuts))]
    assert np.array_equal(np.concatenate(pieces), FrontEnd(spec, rate).push(NOISE))


@pytest.mark.filterwarnings("ignore:Empty filters")
@given(specs(), RATES)
def test_any_valid_spec_matches_the_batch_reference(spec, rate):
    assert [
        c for c in front_end_checks(NOISE[: rate // 2], rate, spec, np.random.default_rng(0)) if not c.passed
    ] == []


@pytest.mark.parametrize(
    "environment",
    [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}],
    ids=["bounds checks", "no AVX-512"],
)
def test_other_builds_of_the_kernels(environment, tmp_path):
    code = """
import numpy as np
from stetho import Analyzer, FeatureSpec
from stetho.live.bench import simulated_sound
from stetho_lab.parity.checks import front_end_checks
rng = np.random.default_rng(0)
sound = rng.standard_normal(30_000).astype("f4")
for spec in FeatureSpec(), FeatureSpec(16000, None, 400, 160, 512), FeatureSpec(2000, (30, 700), 99, 250, 100, 17, 17):
    assert all(check.passed for check in front_end_checks(sound, 44_100, spec, rng))
for mode in "heart", "lung":
    analyzer = Analyzer(mode, 44_100)
    analyzer.push(simulated_sound(mode, 44_100, 12))
    assert analyzer.summary().events
"""
    done = python(code, NUMBA_CACHE_DIR=str(tmp_path), **environment)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "change, named",
    [({"window": 300}, "window"), ({"hop": 0}, "hop"), ({"n_mfcc": 41}, "n_mfcc"), ({"band_hz": (20, 2000)}, "band_hz"),
     ({"band_hz": (400, 30)}, "band_hz"), ({"sample_rate": 4000.5}, "sample_rate"), ({"n_mels": "40"}, "n_mels")],
)  # fmt: skip
def test_an_invalid_spec_names_the_field(change, named):
    with pytest.raises(ValueError, match=named):
        FeatureSpec(**change)


@pytest.mark.parametrize("rate", [4000, 48_000])
def test_any_layout_of_the_samples_gives_the_same_frames(rate):
    unaligned = np.frombuffer(b"x" + NOISE.tobytes(), "f4", offset=1)  # and read-only
    for form in (unaligned, NOISE.repeat(2)[::2], NOISE[:, None], NOISE.astype(">f4"), NOISE.astype(float)):
        assert np.array_equal(*(FrontEnd(FeatureSpec(), rate).push(sound) for sound in (form, NOISE)))


def test_frames_are_the_callers_to_keep():
    front_end = FrontEnd(FeatureSpec())
    first = front_end.push(NOISE[:1000])
    kept = first.copy()
    front_end.push(NOISE[1000:2000])
    assert first.dtype == np.float32 and first.shape == (19, 13) and np.array_equal(first, kept)


@pytest.mark.parametrize("rate", [4000, 48_000])
def test_a_nan_does_not_poison_the_filter(rate):
    spoilt, clean = NOISE.copy(), NOISE.copy()
    spoilt[[50, 900]], clean[[50, 900]] = (np.nan, np.inf), 0
    assert np.array_equal(*(FrontEnd(FeatureSpec(), rate).push(sound) for sound in (spoilt, clean)))


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000])
def test_the_resampler_agrees_with_soxr_and_is_quick(rate):
    time_s = np.arange(rate) / rate
    tones = sum(np.sin(2 * np.pi * hz * time_s) for hz in (33, 410, 1500, 3100)).astype("f4") / 4
    resampler = Resampler(rate, 4000)
    assert np.abs(resampler.push(tones)[500:3500] - soxr.resample(tones, rate, 4000)[500:3500]).max() < 1e-3
    assert resampler.delay_s <= 0.005
