import numpy as np
import pytest

from stetho.dsp.hum import HumCanceller
from support import MODE_OF, heart, sound_of, summary_of, verdicts


def hum(mains_hz, length):
    turn = 2 * np.pi * mains_hz * np.arange(length) / 4000
    return sum(np.sin(n * turn + n) / n for n in range(1, 8)).astype("f4")


@pytest.mark.parametrize("mains_hz", [50, 60, 49.95, 60.08])
def test_hum_is_taken_out(mains_hz):
    sound = heart()
    added = 0.2 * hum(mains_hz, len(sound))
    left = HumCanceller(4000).push(sound + added) - sound
    assert left[16_000:].std() < added.std() / 15


def test_sound_without_hum_is_left_alone(plain):
    for sound in (heart("murmur"), sound_of(plain["murmur"])):
        change = HumCanceller(4000).push(sound) - sound
        assert change.std() < sound.std() / 100 and not change[8000:].any()


@pytest.mark.parametrize("mains_hz", [50, 60.03])
@pytest.mark.parametrize("kind", MODE_OF)
def test_hum_as_loud_as_the_body_changes_no_finding(plain, kind, mains_hz):
    sound = 0.5 * sound_of(plain[kind])
    humming = sound + 2 * sound.std() * hum(mains_hz, len(sound))
    assert verdicts(summary_of(humming, MODE_OF[kind])) == verdicts(summary_of(sound, MODE_OF[kind]))
