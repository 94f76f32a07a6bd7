"""Faults that the virtual stethoscope cannot make, by injection."""

import ctypes
import errno
import json
import threading
import time
from concurrent.futures import Future
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from stetho import Analyzer, StethoError, Update, analyze
from stetho.files.storage import WavWriter, replace_file
from stetho.hardware import coreaudio, portaudio
from stetho.hardware.portaudio import Device
from stetho.pipeline import Pipeline
from stetho.sinks import headphones, recorder
from stetho.sources.base import Block, Source
from stetho.sources.losses import LossDetector
from stetho.sources.microphone import SPEECH_MODE, UNPLUGGED, Capture, Microphone
from stetho.sources.pcm import quantised
from stetho.sources.ring import RingBuffer
from support import files_up_to, heart, messages, python, read_pcm, run

SOUND = quantised(heart("murmur", 20), 2)


class Blocks(Source):
    name, rate = "test", 4000

    def __init__(self, starts):
        self._starts = starts

    def blocks(self):
        return (Block(SOUND[start : start + 400], start, time.monotonic()) for start in self._starts)

    def close(self):
        pass


def record(source, path):
    pipeline = Pipeline(source)
    sink = recorder.Recorder(path, source, {}, pipeline.summaries)
    pipeline.run([sink])
    sink.close()
    return pipeline.summaries()[-1]


def test_an_overrun_loses_the_oldest_frames_and_says_how_many():
    ring = RingBuffer(100, 1, np.int16)
    for start in range(0, 270, 30):
        ring.write(np.arange(start, start + 30, dtype=np.int16).data.cast("B"))
    first, frames = ring.read(ring.written)
    assert first == 170 and frames[:, 0].tolist() == list(range(170, 270))


@pytest.mark.parametrize(
    "lateness, flagged, lost_s",
    [
        (lambda n: 2.3 * (n >= 300), False, 2.3),
        (lambda n: max(0, 0.8 - (n - 300) / 100) * (n >= 300), False, 0),
        (lambda n: n * 3e-6, False, 0),
        (lambda n: 0.03 * (n >= 300), True, 0.03),
    ],
    ids=["a loss with no flag", "a late burst", "clock drift", "a flagged overflow"],
)
def test_losses_are_told_from_lateness(lateness, flagged, lost_s):
    detector = LossDetector(48_000)
    for n in range(1, 60_000):
        detector.note(480 * n, n / 100 + lateness(n), flagged and n == 300)
    assert sum(lost for _, lost in detector.losses) / 48_000 == pytest.approx(lost_s, abs=0.005)
    assert detector.cleared == 480 * 59_999


class Driver:
    """Stands in for sounddevice, with hardware that runs only at 44.1 kHz."""

    PortAudioError, WasapiSettings = LookupError, dict

    def RawInputStream(self, rate, _block, _device, _channels, _type, _latency, settings, callback, *_, **__):
        if rate != 44_100:
            raise LookupError("Invalid sample rate", -9997)
        self.settings, self.callback = settings, callback
        return type("Stream", (), {"start": lambda _: None, "close": lambda _: None})()

    def query_hostapis(self):
        return [
            {"name": "MME", "default_output_device": 2},
            {"name": "Windows WASAPI", "default_output_device": 4},
        ]

    def query_devices(self):
        inputs = [(0, "Microphone (USB PnP Sound Devic"), (1, "Microphone (USB PnP Sound Device)")]
        outputs = [(0, "Line (USB DAC)"), (1, "Speakers (Realtek)"), (1, "Line (USB DAC)")]
        return [
            {"index": n, "name": name, "hostapi": api, "default_samplerate": 48e3}
            | {"max_input_channels": int(n < 2), "max_output_channels": int(n >= 2)}
            for n, (api, name) in enumerate(inputs + outputs)
        ]

    def OutputStream(self, _rate, _block, device, *_, **__):
        self.output = device
        return type("Stream", (), {"start": lambda _: None, "close": lambda _: None, "closed": False})()


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(portaudio, "call", lambda job: job(driver))
    monkeypatch.setattr(portaudio, "_open_streams", set())
    monkeypatch.setattr(portaudio, "submit", lambda job: Future())  # a lost device never comes back
    monkeypatch.setattr(coreaudio, "frameworks", lambda: None)
    return driver


def test_windows_devices_are_listed_once_and_opened_raw_at_a_rate_they_take(driver):
    [device] = portaudio.list_devices()
    assert (Microphone(device).rate, driver.settings) == (44_100, {"exclusive": True})
    with pytest.raises(StethoError, match="Invalid sample rate"):
        Capture(driver, device, (4000,), 1)


def test_a_bluetooth_headset_is_warned_of(driver):
    assert Microphone(Device(0, "Headset (Hands-Free AG Audio)", 16_000, 1, "MME")).warning == SPEECH_MODE


def test_a_reader_that_falls_behind_gets_a_counted_gap(driver):
    microphone = Microphone(Device(0, "USB", 44_100, 1, "ALSA"))
    for _ in range(32):
        driver.callback(bytes(88_200), 44_100, None, SimpleNamespace(input_overflow=False))
    block = next(block for block in microphone.blocks() if block.samples.size)
    assert (block.start_sample, len(block.samples)) == (2 * 44_100, 30 * 44_100)


def test_no_other_device_ever_takes_the_place_of_a_lost_one():
    room, moved = (
        Device(0, "Built-in Microphone", 48_000, 1, "ALSA"),
        Device(1, "USB Audio (hw:2,0)", 48_000, 1, "ALSA"),
    )
    assert portaudio.same_device("USB Audio", [room]) is None
    assert portaudio.same_device("USB Audio", [room, moved]) is moved


@pytest.mark.parametrize(
    "here, there",
    [("Microphone (USB Audio)", "Microphone (4- USB Audio)"), ("USB Audio (hw:1,0)", "USB Audio (hw:2,0)")],
)
def test_a_device_is_found_on_another_socket_but_its_twin_is_not_taken_for_it(here, there):
    lost, other = Device(0, here, 48_000, 1, ""), Device(1, there, 48_000, 1, "")
    assert portaudio.find_again(lost, [other]) is portaudio.same_device(here, [other]) is other
    assert portaudio.find_again(Device(0, here, 48_000, 1, "", namesakes=(there,)), [other]) is None


def test_play_takes_the_default_output_of_the_host_api_in_use(driver):
    headphones.Headphones(Blocks([]))
    assert driver.output == 4


class MacOS:
    """Stands in for CoreAudio and CoreFoundation, behind real C function pointers. No Mac was asked."""

    def __init__(self, devices):
        self.devices, word, pointer = devices, ctypes.c_uint32, ctypes.c_void_p
        words = ctypes.POINTER(word)
        getter = ctypes.CFUNCTYPE(ctypes.c_int32, word, words, word, pointer, words, pointer)
        self.AudioObjectGetPropertyData = getter(self._get)
        self.CFStringGetCString = ctypes.CFUNCTYPE(ctypes.c_bool, pointer, pointer, ctypes.c_long, word)(
            self._copy
        )
        self.CFRelease = lambda string: None

    def _get(self, owner, address, _size, _qualifier, size, out):
        selector = address[0].to_bytes(4)
        if (owner, selector) == (1, b"dev#"):
            values = (ctypes.c_uint32 * len(self.devices))(*self.devices)
        elif owner in self.devices:
            values = {b"lnam": ctypes.c_void_p(owner << 32), b"livn": ctypes.c_uint32(1)}[selector]
        else:
            return int.from_bytes(b"!obj")
        size[0] = ctypes.sizeof(values)
        ctypes.memmove(out, ctypes.byref(values), size[0])
        return 0

    def _copy(self, string, out, _size, _encoding):
        name = self.devices[string >> 32].encode()
        return bool(ctypes.memmove(out, name, len(name) + 1))


@pytest.mark.parametrize("afterwards", [{}, {72: "Stéthoscope"}], ids=["unplugged", "and plugged in again"])
def test_on_a_stand_in_for_macos_the_room_is_never_heard(driver, monkeypatch, afterwards):
    macos = MacOS({70: "MacBook Microphone", 71: "Stéthoscope"})
    monkeypatch.setattr(coreaudio, "frameworks", lambda: (macos, macos))
    microphone = Microphone(Device(0, "Stéthoscope", 44_100, 1, "Core Audio"))
    blocks, flags = microphone.blocks(), SimpleNamespace(input_overflow=False)
    driver.callback(bytes(882), 441, None, flags)
    assert len(next(blocks).samples) == 441
    macos.devices = {70: "MacBook Microphone", **afterwards}
    driver.callback(b"\1" * 882, 441, None, flags)  # the stream goes on, with no error
    assert not any(block.samples.size for block in islice(blocks, 3)) and microphone.notice == UNPLUGGED
    with pytest.raises(StethoError, match="macOS does not list"):
        Microphone(Device(0, "USB", 44_100, 1, "Core Audio"))


def test_on_a_stand_in_for_macos_the_loudspeakers_never_take_over(driver, monkeypatch):
    macos = MacOS({70: "Speakers (Realtek)", 71: "Line (USB DAC)"})
    monkeypatch.setattr(coreaudio, "frameworks", lambda: (macos, macos))
    ears = headphones.Headphones(Blocks([]))
    del macos.devices[71]
    ears.write(Analyzer().push(SOUND[:400]))
    assert ears.notice == headphones.UNPLUGGED


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    """Only Windows makes it wait."""
    (path := tmp_path / "a.json").write_bytes(b"old")
    threading.Timer(0.2, path.open("rb").close).start()
    replace_file(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_gap_is_recorded_as_zeros_and_analysed_alike(tmp_path):
    live = record(Blocks([*range(0, 30_000, 400), *range(31_200, 80_000, 400)]), tmp_path / "a.wav")
    later = analyze(tmp_path / "a.wav")
    assert (later.events, later.findings, later.heart_rate_bpm) == (
        live.events,
        live.findings,
        live.heart_rate_bpm,
    )
    assert json.loads((tmp_path / "a.json").read_text())["gaps"] == [{"start_s": 7.5, "end_s": 7.8}]


def test_a_recording_goes_on_past_the_size_limit_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "LARGEST_WAV_BYTES", 70_002)
    (tmp_path / "a-002.wav").write_text("another recording")
    record(Blocks(range(0, 80_000, 400)), tmp_path / "a.wav")
    parts = [read_pcm(tmp_path / name)[0] for name in ("a.wav", "a-003.wav", "a-004.wav")]
    assert np.array_equal(np.concatenate(parts), SOUND * 32768)
    assert (tmp_path / "a-002.wav").read_text() == "another recording"


@pytest.mark.parametrize(
    "stalled_s, notice, kept",
    [(0, "", 80_000), (10, "THE DISK IS SLOW", 80_000), (400, "NOT RECORDING", 400)],
    ids=["sound that comes all at once", "a slow disk", "a dead disk"],
)
def test_a_stalled_disk_holds_up_nothing_and_is_timed_by_the_clock(
    stalled_s, notice, kept, tmp_path, monkeypatch
):
    sink, clock = recorder.Recorder(tmp_path / "a.wav", Blocks([]), {}, list), [1.0]
    writing, awake, write = threading.Event(), threading.Event(), WavWriter.write
    monkeypatch.setattr(WavWriter, "write", lambda *given: (writing.set(), awake.wait(), write(*given)))
    monkeypatch.setattr(recorder, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    status = Analyzer().push(SOUND[:400]).status
    for samples in np.split(SOUND, 200):
        sink.write(Update("heart", 0, samples, [], status, captured_at=clock[0]))
        writing.wait()
        clock[0] = 1 + stalled_s
    awake.set()
    sink.close()
    assert (sink.notice or "").split(":")[0] == notice and len(read_pcm(tmp_path / "a.wav")[0]) == kept


@pytest.mark.unix
def test_a_full_disk_is_announced_and_monitoring_goes_on(tmp_path):
    pcm = (np.tile(SOUND, 10) * 32768).astype("<i2")
    done = run(
        *("listen", "--stdin", "--rate", 4000, "--format", "s16le", "--json", "--record", tmp_path / "a.wav"),
        input=pcm.tobytes(),
        preexec_fn=files_up_to(700_001),
    )
    assert done.returncode == 1 and "NOT RECORDING" in done.stderr and messages(done)[-1]["duration_s"] == 200
    kept = read_pcm(tmp_path / "a.wav")[0]
    assert "NOT RECORDING" in json.loads((tmp_path / "a.json").read_text())["fault"]
    assert len(kept) > 250_000 and np.array_equal(kept, pcm[: len(kept)])


def test_a_disk_with_no_room_for_a_new_sidecar_still_gets_the_fault(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    pipeline = Pipeline(source := Blocks(range(0, 80_000, 400)))
    sink = recorder.Recorder(tmp_path / "a.wav", source, {}, pipeline.summaries)
    monkeypatch.setattr(WavWriter, "write", full)
    monkeypatch.setattr(recorder, "replace_file", full)
    pipeline.run([sink])
    sink.close()
    assert "No space left" in json.loads((tmp_path / "a.json").read_text())["fault"]


def test_plugging_in_again_is_not_a_slow_disk(tmp_path):
    sink = recorder.Recorder(tmp_path / "a.wav", Blocks([]), {}, list)
    status = Analyzer().push(SOUND[:400]).status
    for gap in (4000 * 600, 0):
        sink.write(Update("heart", 600, SOUND[:400], [], status, gap, bool(gap), time.monotonic()))
        assert sink.notice is None
    sink.close()


def test_it_runs_where_no_cache_folder_is_writable():
    code = """
from numba.core import caching
def refuse(locator): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import numpy as np
from stetho.dsp.bandpass import Bandpass, _filter
print(_filter.stats.cache_path, Bandpass((20, 400), 4000).push(np.ones(9, "f4")).any())
"""
    assert python(code).stdout.split() == ["None", "True"]
