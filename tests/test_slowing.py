"""Replay slowed down for the ears."""

import signal

import numpy as np
import pytest

from stetho.sinks.playback.slowing import Slower
from support import read_pcm, run, save


def tone(hz, rate, length_s=2):
    return (0.1 * np.sin(2 * np.pi * hz * np.arange(length_s * rate) / rate)).astype("f4")


def slowed(sound, rate, speed):
    slower = Slower(rate)
    return np.concatenate([slower.push(block, speed) for block in np.array_split(sound, 317)])


def pitch_hz(sound, rate):
    return np.abs(np.fft.rfft(sound)).argmax() * rate / len(sound)


@pytest.mark.parametrize(("hz", "rate", "speed"), [(30, 4000, 0.5), (70, 2000, 0.1), (900, 44_100, 0.25)])
def test_it_lasts_longer_at_the_same_pitch_and_level(hz, rate, speed):
    sound = tone(hz, rate)
    heard = slowed(sound, rate, speed)
    assert len(heard) * speed / rate == pytest.approx(2, abs=0.07)
    assert pitch_hz(heard, rate) == pytest.approx(hz, rel=0.02)
    assert heard[rate:].std() == pytest.approx(sound.std(), rel=0.05)
    assert np.abs(np.diff(heard)).max() < 1.3 * np.abs(np.diff(sound)).max()


def test_a_heart_sound_is_drawn_out_with_no_hole_in_it():
    from scipy.signal import hilbert

    heard = slowed(
        tone(60, 4000) * np.exp(-(((np.arange(8000) / 4000 - 1) / 0.02) ** 2), dtype="f4"), 4000, 0.5
    )
    envelope = np.abs(hilbert(heard))
    loud_s = np.flatnonzero(envelope > 0.4 * envelope.max()) / 4000
    assert np.diff(loud_s).max() < 1 / 60 and loud_s.mean() == pytest.approx(2, abs=0.06)


def test_at_its_own_speed_the_sound_is_untouched():
    assert np.array_equal(slowed(tone(60, 4000), 4000, 1), tone(60, 4000))


@pytest.mark.unix
def test_replay_at_half_speed_keeps_its_pitch_in_the_headphones(stethoscope, tmp_path):
    stethoscope.start()
    ears = stethoscope.begin("listen", tmp_path / "ears.wav")
    path = save(tmp_path / "a.wav", tone(200, 4000))
    assert run("replay", path, "--speed", 0.5, "--play", "headphones", "--json").returncode == 0
    ears.send_signal(signal.SIGINT)
    ears.wait()
    assert pitch_hz(*read_pcm(tmp_path / "ears.wav")) == pytest.approx(200, rel=0.04)
