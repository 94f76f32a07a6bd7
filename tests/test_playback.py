import numpy as np
import pytest

from stetho.sinks.playback.drift import CEILING, DriftBuffer
from stetho.sinks.playback.tone import HowlDetector, Tone
from support import heart, lung

RATE = 48_000


def tone(hz, length_s, level=0.2):
    return (level * np.sin(2 * np.pi * hz * np.arange(round(length_s * RATE)) / RATE)).astype("f4")


def played(sound, drift=0.0, stalled=range(0)):
    """What is heard, and how long sound waited, when 10 ms blocks come on another clock than the output's."""
    buffer, heard, waits_s, written = DriftBuffer(RATE), [], [], 0
    for block in range(int(len(sound) / 480 / 1.01)):
        while written < (block + 1) * 480 * (1 + drift) and block not in stalled:
            buffer.write(sound[written : written + 480])
            written += 480
        heard.append(np.empty(480, "f4"))
        buffer.read(heard[-1])
        waits_s.append(buffer.waiting_s)
    return np.concatenate(heard), np.array(waits_s)


def largest_step(sound):
    return np.abs(np.diff(sound)).max()


@pytest.mark.parametrize("drift", [-1e-3, -1e-4, 0, 1e-4, 1e-3])
def test_clock_drift_is_absorbed_without_a_click_or_a_hole(drift):
    sound = tone(100, 120)
    heard, waits_s = played(sound, drift)
    assert largest_step(heard) < 1.1 * largest_step(sound) and waits_s.max() < 0.025
    assert np.abs(heard[RATE:]).reshape(-1, 480).max(axis=1).min() > 0.19


def test_it_fades_in_and_recovers_softly_from_a_stall():
    sound = tone(100, 8)
    heard, waits_s = played(sound, stalled=range(300, 340))
    assert np.abs(heard[: RATE // 10]).max() < 0.01
    assert largest_step(heard) < 2 * largest_step(sound) and waits_s[-1] < 0.03


def test_sound_that_comes_in_bursts_plays_without_a_hole():
    heard, _ = played(tone(100, 8), stalled={block for block in range(800) if block % 10})
    assert np.abs(heard[2 * RATE :]).reshape(-1, 480).max(axis=1).min() > 0.19


def test_nothing_passes_the_limiter():
    sound = tone(60, 3)
    sound[RATE : RATE + 5000] *= 500
    sound[2 * RATE] = np.nan
    assert np.abs(played(sound)[0]).max() == pytest.approx(CEILING)


def test_the_filters_differ_and_change_without_a_click():
    def level(name, hz):
        return Tone(RATE).push(tone(hz, 1), name, 1)[RATE // 2 :].max() / 0.2

    assert level("bell", 500) < 0.1 > level("diaphragm", 40)
    assert min(level("bell", 60), level("diaphragm", 500), level("wide", 60), level("wide", 500)) > 0.9
    one, blocks = Tone(RATE), np.split(tone(60, 1), 100)
    changing = [one.push(block, ("bell", "diaphragm")[n // 7 % 2], 1) for n, block in enumerate(blocks)]
    assert largest_step(np.concatenate(changing)) < 1.5 * largest_step(tone(60, 1))


def test_a_howl_is_recognised_and_a_patient_is_not():
    assert HowlDetector(RATE).push(tone(430, 1, 0.3))
    assert not any(HowlDetector(4000).push(20 * sound) for sound in (heart("murmur"), lung("wheeze")))
