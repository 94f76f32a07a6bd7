"""Through the real PortAudio, on the virtual stethoscope."""

import json
import signal

import numpy as np
import pytest

import stetho
from stetho.hardware.profiles import recognise
from stetho.sinks.playback.drift import CEILING
from support import Running, at_rate, eventually, heart, messages, read_pcm, run, save

LISTEN = ("listen", "--device", "stetho", "--rate", 48_000)


@pytest.fixture
def murmur(tmp_path):
    return save(tmp_path / "murmur.wav", at_rate(heart("murmur", 8, 137), 4000, 48_000), 48_000)


def test_a_heart_is_judged_live_and_recorded_exactly(stethoscope, murmur, tmp_path):
    stethoscope.start()
    with Running(*LISTEN, "--record", tmp_path / "a.wav") as live:
        live.await_time(0.5)
        stethoscope.do("play", murmur)
        live.await_time(live.of("status")[-1]["time_s"] + 1.5)
        assert live.end(signal.SIGINT) == 0
    summary, later = live.lines[-1], stetho.analyze(tmp_path / "a.wav").to_dict()
    assert any(line["findings"]["murmur"]["verdict"] == "present" for line in live.of("status"))
    assert (
        summary["heart_rate_bpm"] == pytest.approx(137, abs=5)
        and len(live.of("S1")) > 12
        and not live.of("gap")
    )
    assert (summary["events"], summary["findings"]) == (later["events"], later["findings"])
    assert np.array_equal(np.trim_zeros(read_pcm(tmp_path / "a.wav")[0]), np.trim_zeros(read_pcm(murmur)[0]))


def test_the_input_is_asked_for_and_then_remembered(stethoscope):
    stethoscope.start()
    unchosen, unknown = run("listen"), run("listen", "--device", "Littmann")
    assert unchosen.returncode == unknown.returncode == 2 and "USB Stethoscope" in unchosen.stderr
    [device] = [line for line in messages(run("devices", "--json")) if line["type"] == "input"]
    assert run("listen", "--device", device["number"], "--duration", 0.1).returncode == 0
    summary = messages(run("listen", "--duration", 0.3, "--json"))[-1]
    assert (summary["source"], summary["duration_s"], summary["quality"]) == (
        "USB Stethoscope",
        0.3,
        "no_signal",
    )


def test_unplugging_is_noticed_and_recording_goes_on_in_a_sibling(stethoscope, tmp_path):
    stethoscope.start()
    with Running(*LISTEN, "--record", tmp_path / "a.wav", "--play") as live:
        live.await_time(1)
        stethoscope.do("unplug")
        live.await_notice("stethoscope is unplugged")
        stethoscope.do("plug")
        [gap] = eventually(lambda: live.of("gap"))
        live.await_time(gap["end_s"] + 1)
        assert live.end(signal.SIGTERM) == 0
    first, second = (len(read_pcm(tmp_path / name)[0]) for name in ("a.wav", "a-002.wav"))
    assert (first + gap["samples"] + second) / 48_000 == pytest.approx(
        live.lines[-1]["duration_s"], abs=0.001
    )
    assert json.loads((tmp_path / "a.json").read_text())["gaps"][0]["start_s"] == pytest.approx(
        gap["start_s"], abs=0.001
    )


def test_a_wedged_driver_is_noticed_and_does_not_hold_up_the_exit(stethoscope, tmp_path):
    stethoscope.start()
    with Running(*LISTEN, "--record", tmp_path / "a.wav", "--play") as live:
        live.await_time(1)
        stethoscope.do("freeze")
        live.await_notice("driver has stopped")
        assert live.end(signal.SIGINT) == 0
    assert len(read_pcm(tmp_path / "a.wav")[0]) / 48_000 == pytest.approx(
        live.lines[-1]["duration_s"], abs=0.001
    )


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGHUP"])
def test_the_recording_survives_the_process(stethoscope, tmp_path, ending):
    stethoscope.start()
    with Running(*LISTEN, "--record", tmp_path / "a.wav") as live:
        live.await_time(2)
        live.end(getattr(signal, ending))
    assert len(read_pcm(tmp_path / "a.wav")[0]) / 48_000 > live.of("status")[-1]["time_s"] - 0.25
    assert json.loads((tmp_path / "a.json").read_text())["device"] == "USB Stethoscope"


def test_the_doctor_names_zeros_and_the_wrong_channel_and_writes_a_profile(stethoscope, tmp_path):
    def problems(*more):
        lines = messages(run("doctor", *LISTEN[1:], "--duration", 2, "--json", *more))
        return [line["name"] for line in lines if not line["passed"]]

    stethoscope.start(channels=2)
    assert problems() == ["signal"]
    sound = at_rate(heart(length_s=60), 4000, 48_000)
    stethoscope.begin("play", save(tmp_path / "right.wav", [0 * sound, sound], 48_000))
    assert problems("--channel", 1, "--write-profile", "mine") == ["channel"]
    assert (recognise("USB Stethoscope").name, recognise("USB Stethoscope").channel) == ("mine", 2)
    assert problems() == []


def test_bench_measures_a_live_input(stethoscope):
    stethoscope.start()
    lines = messages(run("bench", *LISTEN[1:], "--duration", 1.5, "--json"))
    assert lines[0]["lost_samples"] == 0 and [line["count"] > 10 for line in lines[1:3]] == [True, True]
    assert not lines[0]["whole_path"] and "since the input was silent" in lines[-1]["source"]


def test_the_headphones_hold_a_knock_while_the_recording_is_untouched(stethoscope, tmp_path):
    tone = 0.05 * np.sin(2 * np.pi * 110 * np.arange(4 * 48_000) / 48_000)
    tone[96_000:100_800] *= 19
    stethoscope.start()
    ears = stethoscope.begin("listen", tmp_path / "ears.wav")
    with Running(*LISTEN, "--record", tmp_path / "a.wav", "--play", "headphones") as live:
        live.await_time(1)
        stethoscope.do("play", save(tmp_path / "tone.wav", tone, 48_000))
        live.await_time(live.of("status")[-1]["time_s"] + 1.5)
        assert live.end(signal.SIGINT) == 0
    ears.send_signal(signal.SIGINT)
    ears.wait()
    heard = np.trim_zeros(read_pcm(tmp_path / "ears.wav")[0] / 32768)
    assert 0.9 * CEILING < np.abs(heard).max() < 1.05 * CEILING
    assert np.median(np.abs(heard[12_000:84_000])) == pytest.approx(0.05 / 2**0.5, rel=0.25)
    assert np.abs(read_pcm(tmp_path / "a.wav")[0]).max() > 31_000
