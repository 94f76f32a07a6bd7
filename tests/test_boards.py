"""Streams of bytes: their alignment, pace and format, and a board on a pseudo-terminal."""

import os
import signal
import time
from contextlib import ExitStack
from itertools import count
from threading import Event, Thread

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stetho
from stetho.hardware import serial_ports
from stetho.limits import PCM_FORMATS
from stetho.sources.misread import FormatWatch
from stetho.sources.numbers import NumberReader
from stetho.sources.pace import Pace
from stetho.sources.pcm import PcmReader
from stetho_lab.synthesis import noise
from support import Running, at_rate, eventually, heart, lung, messages, pcm, read_pcm, run, save, verdicts

HEART = at_rate(heart(bpm=75), 4000, 8000)
WIDE_FORMATS = [form for form in PCM_FORMATS if form != "u8"]


def encoded(sound, form):
    """24 bits in 32, as an I2S microphone gives them."""
    whole = ((np.asarray(sound).T * 2**23).astype("<i4", order="C") << 8).view("u1").reshape(-1, 4)
    columns = {"s16le": [2, 3], "s16be": [3, 2], "s24le": [1, 2, 3], "s32le": [0, 1, 2, 3]}
    return (np.asarray(sound, "<f4").T if form == "f32le" else whole[:, columns[form]]).tobytes()


def lines_of(counts):
    return "".join(f"{one}\r\n" for one in counts).encode()


def read(reader, content, size=4096):
    pieces = [content[start : start + size] for start in range(0, len(content), size)]
    parts = [part for piece in [*pieces, b""] for part in reader.push(piece)]
    return np.concatenate([part.frames for part in parts], axis=1), [part.lost for part in parts if part.lost]


@pytest.mark.parametrize("form", WIDE_FORMATS)
@settings(max_examples=15)
@given(place=st.just(0) | st.integers(0, 8000), lost=st.integers(1, 3), size=st.integers(50, 9000))
def test_after_lost_bytes_the_samples_are_right_again_and_the_gap_is_marked(form, place, lost, size):
    content, lost = encoded(HEART[:8000], form), min(lost, PCM_FORMATS[form][0] - 1)
    clean, no_gaps = read(PcmReader(form, 8000), content, size)
    frames, gaps = read(PcmReader(form, 8000), content[:place] + content[place + lost :], size)
    assert (no_gaps, len(gaps)) == ([], 1) and np.abs(clean[0] - HEART[:8000]).max() < 1e-4
    assert np.array_equal(frames[:, -2000:], clean[:, -2000:])
    assert np.abs(frames).max() <= np.abs(clean).max()  # no garbage reaches the analysis, or an ear


def test_a_lost_byte_leaves_the_channels_in_their_order():
    content = encoded([HEART, 0.3 + HEART / 4], "s16le")
    frames, _ = read(PcmReader("s16le", 8000, 2), content[:5000] + content[5001:])
    assert np.abs(frames[0, -9000:] - HEART[-9000:]).max() < 1e-4


ODD_SOUNDS = {
    "clipped": (300 * HEART).clip(-0.999, 0.999),
    "a few bits": HEART / 3000,
    "8 bits in more": np.round(HEART * 127) / 128,
    "on an offset": 0.4 + HEART / 50,
    "a loud high wheeze": 0.95 * np.sin(np.arange(30_000) * 2.2),
    "a tone at a quarter of the rate": 0.5 * np.sin(np.arange(30_000) * np.pi / 2),
    "loud crackles": lung("crackles") / np.abs(lung("crackles")).max() * 0.99,
    "loud hiss": np.random.default_rng(0).normal(0, 0.4, 30_000).clip(-0.999, 0.999),
    **{
        kind: noise.synthesize(kind, np.random.default_rng(0), 30_000).clip(-0.19, 0.19) * 5
        for kind in ("ecg", "music", "handling")
    },
}


@pytest.mark.parametrize("kind", ODD_SOUNDS)
def test_odd_sound_is_neither_realigned_nor_called_misread(kind):
    for form in WIDE_FORMATS:
        reader, watch = PcmReader(form, 8000), FormatWatch()
        frames, gaps = read(reader, encoded(ODD_SOUNDS[kind], form))
        assert not (gaps or reader.misread), form
        assert not any(map(watch.is_misread, np.array_split(frames[0], 100))), form


@pytest.mark.parametrize(
    "content, form",
    [
        (((HEART + 1) * 32768).astype("<u2").tobytes(), "s16le"),
        (encoded(HEART, "s16le"), "u8"),
        (encoded(HEART, "s16le"), "s24le"),
        (encoded(HEART, "s16le"), "s32le"),
        (encoded(HEART, "s24le"), "s16le"),
        (encoded(HEART, "s32le"), "s16le"),
        (encoded(HEART, "s32le"), "f32le"),
        (encoded(HEART, "f32le"), "s32le"),
        ((HEART * 32768).astype("<i4").tobytes(), "s16le"),
        (((HEART + 1) * 128).astype("u1").tobytes(), "s16le"),
        (lines_of((HEART * 500 + 512).astype(int)), "s16le"),
    ],
    ids=map(str, count()),
)
def test_a_wrong_width_or_sign_is_named_and_gets_no_result(tmp_path, content, form):
    (tmp_path / "a.raw").write_bytes(content)
    summary = stetho.analyze(tmp_path / "a.raw", rate=8000, format=form)
    assert (summary.advice_codes, summary.heart_rate_bpm) == (["wrong_format"], None)


def test_so_is_one_under_a_header_while_real_clipping_is_still_clipping(tmp_path):
    unsigned = save(tmp_path / "a.wav", HEART - np.sign(HEART), 8000)
    assert stetho.analyze(unsigned).advice_codes == ["wrong_format"]
    assert stetho.analyze(save(tmp_path / "b.wav", ODD_SOUNDS["clipped"], 8000)).advice_codes == ["clipping"]


def test_a_live_stream_in_a_wrong_format_is_told_so_and_recorded_as_it_came(tmp_path):
    content = ((HEART + 1) * 32768).astype("<u2").tobytes()
    stream = ("--stdin", "--rate", 8000, "--format", "s16le", "--json", "--record", tmp_path / "a.wav")
    *lines, summary = messages(run("listen", *stream, input=content))
    statuses = [line for line in lines if line["type"] == "status"]
    assert summary["advice_codes"] == statuses[-1]["advice_codes"] == ["wrong_format"]
    assert read_pcm(tmp_path / "a.wav")[0].tobytes() == content


def test_numbers_are_read_among_other_lines_and_one_that_ran_together_is_left_out():
    counts = (HEART * 500 + 512).astype(int)
    content = b"ets Jun  8 2016\r\n\xff\xfe ready\n" + lines_of(
        [*counts[:900], 512513, "bpm 75", *counts[900:]]
    )
    frames, gaps = read(reader := NumberReader(8000), content, 97)
    assert np.array_equal(frames[0] * 2**16, counts) and not gaps and not reader.misread
    reader.push(encoded(HEART, "s16le"))
    assert reader.misread


def test_numbers_that_outgrow_their_scale_get_a_larger_one():
    counts = np.concatenate([np.arange(100), (HEART * 2**23).astype(int)])
    frames, gaps = read(NumberReader(8000), lines_of(counts), 500)
    assert len(gaps) == 1 and np.abs(frames[0, -9000:] * 2**24 - counts[-9000:]).max() <= 1


def paced(real_rate, chunk_s=0.02, lateness=lambda time_s: 0):
    """What is said after each arrival, in half a minute, of a stream that is stated to be at 8 kHz."""
    pace, said, time_s = Pace(8000), [], 0
    for due_s in np.arange(chunk_s, 30, chunk_s):
        time_s = max(time_s, due_s + lateness(due_s))
        pace.note(round(due_s * real_rate), time_s)
        said.append(pace.fault and pace.fault.remark)
    return said


@pytest.mark.parametrize("real_rate", [1000, 4000, 7350, 11_025, 16_000, 48_000])
@pytest.mark.parametrize("chunk_s", [0.001, 0.02, 0.7])
def test_a_wrong_rate_is_named(real_rate, chunk_s):
    rng = np.random.default_rng(0)
    said = paced(real_rate, chunk_s, lambda _: rng.exponential(0.002))
    named = {int(remark.split()[1]) for remark in said[len(said) // 5 :]}
    assert len(named) == 1 and named.pop() == pytest.approx(real_rate, rel=0.02)


@given(st.integers(0, 999), st.floats(0.98, 1.02), st.sampled_from([0.01, 0.25, 1.1]), st.floats(0, 5))
def test_jitter_drift_and_a_stall_are_not_a_wrong_rate(seed, drift, chunk_s, stall_s):
    rng = np.random.default_rng(seed)
    assert not any(
        paced(8000 * drift, chunk_s, lambda time_s: rng.exponential(0.02) + stall_s * (time_s > 9))
    )


def test_a_file_at_full_speed_is_not_a_wrong_rate():
    assert not any(paced(8000 * 40))


class Board(ExitStack):
    """Sends `content` over and over, at `bytes_per_s`. What nobody reads is lost, as on a wire."""

    def __init__(self, content, bytes_per_s):
        super().__init__()
        self._content, self._bytes_per_s, self._stopped = content, bytes_per_s, Event()
        self.bytes_to_lose = 0

    def send_to(self, descriptor):
        thread = Thread(target=self._send, args=[descriptor])
        self.callback(thread.join)
        self.callback(self._stopped.set)
        self._stopped.clear()
        thread.start()

    def _send(self, descriptor):
        started, sent = time.monotonic(), 0
        while not self._stopped.wait(0.01):
            due = int((time.monotonic() - started) * self._bytes_per_s)
            lost = min(self.bytes_to_lose, due - sent)
            self.bytes_to_lose -= lost
            start = (sent + lost) % len(self._content)
            try:
                os.write(descriptor, (self._content * 2)[start : start + due - sent - lost])
            except BlockingIOError:
                pass
            except OSError:
                return
            sent = due

    def plug(self, link):
        ours, theirs = os.openpty()
        self.callback(os.close, ours)
        self.callback(os.close, theirs)
        link.symlink_to(os.ttyname(theirs))
        self.callback(link.unlink)
        os.set_blocking(ours, False)
        return ours


def shows_75(live, after_s=0):
    def is_shown(status):
        return status["time_s"] > after_s and status["heart_rate_bpm"] == pytest.approx(75, abs=4)

    return eventually(lambda: any(map(is_shown, live.of("status"))))


@pytest.mark.unix
def test_a_board_that_loses_sound_and_is_unplugged(tmp_path):
    port, stream = tmp_path / "ttyUSB0", ("--rate", 8000, "--format", "s16le", "--record", tmp_path / "a.wav")
    with Board(pcm(HEART), 16_000) as board:
        wire = board.plug(port)
        with Running("listen", "--serial", port, "--baud", 460_800, *stream) as live:
            live.await_notice("Nothing is arriving")
            assert "close any serial monitor" in run("listen", "--serial", port, *stream[:4]).stderr
            board.send_to(wire)
            shows_75(live)
            board.bytes_to_lose = 12_801
            eventually(lambda: sum(gap["samples"] for gap in live.of("gap")) > 5500)
            shows_75(live, live.of("gap")[-1]["end_s"])
            board.close()
            live.await_notice("board is unplugged")
            gaps = len(live.of("gap"))
            board.send_to(board.plug(port))
            eventually(lambda: len(live.of("gap")) > gaps)
            assert live.end(signal.SIGINT) == 0
    recorded = read_pcm(tmp_path / "a.wav")[0]
    assert recorded[:16_000].tobytes() == pcm(HEART[:16_000]) and (tmp_path / "a-002.wav").exists()
    assert live.lines[-1]["findings"]["murmur"]["verdict"] != "present"


@pytest.mark.unix
def test_a_board_that_prints_numbers(tmp_path):
    content = lines_of((at_rate(HEART, 8000, 2000) * 400 + 512).astype(int))
    with Board(content, len(content) / 12) as board:
        wire = board.plug(tmp_path / "port")
        with Running("listen", "--serial", tmp_path / "port", "--rate", 2000, "--format", "text") as live:
            live.await_notice("Nothing is arriving")
            board.send_to(wire)
            shows_75(live)
    assert [line for line in live.of("notice") if "stated" in line["message"]] == []


def test_half_the_stated_rate_gives_no_result_and_names_the_real_one():
    theirs, ours = os.pipe()
    with Running("listen", "--stdin", "--rate", 16_000, "--format", "s16le", stdin=theirs) as live:
        os.close(theirs)
        live.await_notice("Nothing is arriving")
        with Board(pcm(HEART), 16_000) as board:
            board.send_to(ours)
            [notice, *_] = live.await_notice("not the stated 16000")
            live.await_time(notice["time_s"] + 2)
        os.close(ours)
        assert live.end() == 0
    *_, status, summary = (line for line in live.lines if line["type"] in ("status", "summary"))
    assert int(notice["message"].split()[1]) == pytest.approx(8000, rel=0.1)
    for result in (status, summary):
        assert (result["heart_rate_bpm"], result["advice_codes"]) == (None, ["wrong_rate"])
        assert {found["verdict"] for found in result["findings"].values()} == {"unsure"}


def test_a_long_file_piped_in_a_byte_late_is_analysed_whole():
    stream = ("--stdin", "--rate", 8000, "--format", "s16le", "--json")
    *lines, summary = messages(run("listen", *stream, input=pcm(np.tile(HEART, 20))[1:]))
    assert [line["type"] for line in lines if line["type"] in ("gap", "notice")] == ["gap"]
    assert (round(summary["heart_rate_bpm"]), verdicts(stetho.Summary.from_dict(summary))) == (
        75,
        {"murmur": "absent"},
    )


def test_a_board_is_found_on_another_socket_and_no_other_takes_its_place(monkeypatch):
    from serial.tools.list_ports_common import ListPortInfo

    def port(path, serial_number, product=0xEA60):
        found = ListPortInfo(path, skip_link_detection=True)
        found.vid, found.pid, found.serial_number = 0x10C4, product, serial_number
        return serial_ports._port(found)

    ours, others = port("COM3", "A1"), [port("COM3", "B2"), port("COM5", None, 1)]
    for listed, path in ((others, None), ([*others, port("COM7", "A1")], "COM7")):
        monkeypatch.setattr(serial_ports, "list_ports", listed.copy)
        assert serial_ports.path_of(ours) == path


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--serial COM99 --rate 8000 --format s16le", "there is no serial port COM99"),
        ("--serial COM99", "--serial needs --rate and --format"),
        ("--baud 9600", "--baud goes with --serial"),
        ("--serial COM99 --device USB", "only one of"),
    ],
)
def test_mistakes_are_named(arguments, words):
    done = run("listen", *arguments.split())
    assert done.returncode == 2 and words in done.stderr
