"""Every form in which users bring a recording."""

import struct
import tracemalloc

import numpy as np
import onnx
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import stetho
from stetho import StethoError
from stetho.analysis.analyzers import Analyzers
from stetho.models.model import shipped_path
from stetho.sources.file import FileSource
from stetho_lab.synthesis import noise
from support import (
    MODE_OF,
    at_rate,
    heart,
    lung,
    messages,
    moving,
    pcm,
    run,
    save,
    sound_of,
    summary_of,
    verdicts,
)


def coded(name, codec, rate=4000, container=None):
    return lambda folder, sound: save(folder / name, at_rate(sound, 4000, rate), rate, codec, container)


def changed(change, codec="pcm_s16le"):
    return lambda folder, sound: save(folder / "a.wav", change(sound), codec=codec)


def edited(edit):
    def make(folder, sound):
        path = save(folder / "a.wav", sound)
        content = path.read_bytes()
        path.write_bytes(edit(content, content.index(b"data")))
        return path

    return make


def big_endian(subtype):
    def make(folder, sound):
        soundfile.write(folder / "a.wav", sound, 4000, subtype, "BIG")
        return folder / "a.wav"

    return make


def hiss(sound):
    return 0.002 * np.random.default_rng(0).standard_normal(len(sound))


def hum(sound):
    return 0.3 * np.sin(2 * np.pi * 50 * np.arange(len(sound)) / 4000) + hiss(sound)


FORMS = {
    "8 bit": changed(lambda sound: sound / np.abs(sound).max() * 0.95, "pcm_u8"),
    "24 bit, extensible, 96 kHz": coded("a.wav", "pcm_s24le", 96_000),
    "32 bit, 192 kHz": coded("a.wav", "pcm_s32le", 192_000),
    "float, 44.1 kHz": coded("a.wav", "pcm_f32le", 44_100),
    "double": coded("a.wav", "pcm_f64le"),
    "2 kHz": coded("a.wav", "pcm_s16le", 2000),
    "FLAC": coded("a.flac", "flac", 8000),
    "Ogg": coded("a.ogg", "libopus", 48_000),
    "MP3": coded("a.mp3", "libmp3lame", 44_100),
    "m4a": coded("a.m4a", "aac", 44_100, "ipod"),
    "m4a named .wav": coded("a.wav", "aac", 44_100, "ipod"),
    "WebM": coded("a.webm", "libopus", 48_000),
    "AU": coded("a.au", "pcm_s16be", 8000),
    "WMA": coded("a.wma", "wmav2", 44_100, "asf"),
    "AC-3": coded("a.ac3", "ac3", 48_000),
    "big-endian": big_endian("PCM_16"),
    "big-endian float": big_endian("FLOAT"),
    "a stale RIFF length": edited(lambda wav, at: wav[:4] + struct.pack("<I", 8000) + wav[8:]),
    "an odd name": coded("心音, [bold] (1) 100%d.WAV", "pcm_s16le"),
    "left only": changed(lambda sound: [sound, 0 * sound]),
    "right only": changed(lambda sound: [hiss(sound) * sound.std(), sound]),
    "right, with hum on the left": changed(lambda sound: [hum(sound), sound]),
    "opposite phase": changed(lambda sound: [sound, -sound]),
    "30 dB quieter": changed(lambda sound: sound / np.abs(sound).max() / 32),
    "inverted on an offset": changed(lambda sound: 0.3 - sound / 2),
    "silence at both ends": changed(lambda sound: np.pad(sound, 20_000)),
    "handling at both ends": changed(lambda sound: np.concatenate([moving(), sound, moving(1)])),
    "a NaN": changed(lambda sound: np.where(np.arange(len(sound)) == 9000, np.nan, sound), "pcm_f32le"),
    "claims no data": edited(lambda wav, at: wav[:4] + bytes(4) + wav[8 : at + 4] + bytes(4) + wav[at + 8 :]),
    "claims too much": edited(lambda wav, at: wav[: at + 4] + struct.pack("<I", 2**31) + wav[at + 8 : -1]),
    "wrong block align": edited(lambda wav, at: wav[:32] + struct.pack("<H", 4) + wav[34:]),
    "a Latin-1 tag": edited(
        lambda wav, at: wav[:at] + b"LIST\x10\0\0\0INFOINAM\4\0\0\0\xe9\x1b[\0" + wav[at:]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_result_of_the_clean_file(plain, form, tmp_path):
    check_form(plain, form, tmp_path)


def test_so_does_each_form_of_a_real_recording(real, tmp_path):
    for form in FORMS:
        check_form(real, form, tmp_path)


def check_form(plain, form, tmp_path):
    for kind, mode in MODE_OF.items():
        clean = stetho.analyze(plain[kind], mode)
        summary = stetho.analyze(FORMS[form](tmp_path, 0.9 * sound_of(plain[kind])), mode)
        below_the_band = (
            {"wheeze": "unsure"} if form == "2 kHz" and mode == "lung" and kind != "wheeze" else {}
        )
        expected = verdicts(clean) | below_the_band
        # Crackles are not cleared under a wheeze, and handling takes away some of the sound that is free of it.
        too_little_left = (form, kind) == ("handling at both ends", "wheeze")
        allowed = [expected, expected | {"crackles": "unsure"}] if too_little_left else [expected]
        assert verdicts(summary) in allowed, (form, kind)
        assert summary.heart_rate_bpm == pytest.approx(clean.heart_rate_bpm, abs=3), (form, kind)


def test_a_heart_at_1_khz(plain, tmp_path):
    for kind in ("murmur", "clear heart"):
        summary = stetho.analyze(coded("a.wav", "pcm_s16le", 1000)(tmp_path, sound_of(plain[kind])))
        assert verdicts(summary) == verdicts(stetho.analyze(plain[kind]))


@pytest.mark.parametrize(
    "content, cause",
    [(None, "no such file"), (b"", "empty"), (b"Dear colleague\n" * 50, "not an audio file"),
     (b"ffconcat version 1.0\nfile good.wav\n", "not an audio file")],
)  # fmt: skip
def test_what_is_not_a_recording_is_named(tmp_path, content, cause):
    save(tmp_path / "good.wav", heart())
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(StethoError, match=f"a.wav: .*{cause}"):
        stetho.analyze(tmp_path / "a.wav")


def test_a_rate_past_the_limits_is_refused(tmp_path):
    with pytest.raises(StethoError, match="500 Hz"):
        stetho.analyze(save(tmp_path / "a.wav", heart(), 500))


def test_shorter_than_a_heartbeat_is_unsure(tmp_path):
    summary = stetho.analyze(save(tmp_path / "a.wav", heart()[900:1300]))
    assert (verdicts(summary), summary.heart_rate_bpm) == ({"murmur": "unsure"}, None) and summary.advice


def test_a_long_file_is_streamed(tmp_path):
    path = save(tmp_path / "a.wav", np.tile(heart(length_s=60), 30))
    tracemalloc.start()
    summary = stetho.analyze(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert summary.duration_s == 1800 and peak_bytes < path.stat().st_size / 3


BESIDE = {
    kind: 5 * noise.synthesize(kind, np.random.default_rng(0), 48_000).clip(-0.19, 0.19)
    for kind in ("ecg", "music", "handling")
}


@settings(max_examples=10)
@given(st.lists(st.integers(0, 48_000), max_size=30))
def test_the_channel_does_not_depend_on_the_blocks(cuts):
    frames, analyzers = np.array([BESIDE["music"], heart()], "f4"), Analyzers()
    for part in np.split(frames, sorted(cuts), axis=1):
        analyzers.push_channels(part)
    summary = analyzers.summary()["heart"]
    assert (summary.channel, summary.events) == (2, summary_of(heart()).events)


@pytest.mark.parametrize("other", BESIDE)
@pytest.mark.parametrize("kind, verdict", [("murmur", "present"), ("normal", "absent")])
@pytest.mark.parametrize("channel", [1, 2])
def test_the_channel_that_sounds_like_a_body_is_chosen_and_named(tmp_path, other, kind, verdict, channel):
    sounds = [0.2 * heart(kind, bpm=110), BESIDE[other]][:: 3 - 2 * channel]
    summary = stetho.analyze(save(tmp_path / "a.wav", sounds))
    assert (summary.channel, verdicts(summary), round(summary.heart_rate_bpm, -1)) == (
        channel,
        {"murmur": verdict},
        110,
    )
    assert f"Channel {channel} sounds most like a body." in summary.remarks


def test_two_bodies_that_disagree_are_never_cleared_unless_one_is_chosen(tmp_path):
    path = save(tmp_path / "a.wav", [heart(), 0.3 * heart("murmur", bpm=100)])
    assert (verdicts(summary := stetho.analyze(path)), summary.channel) == ({"murmur": "present"}, 2)
    [chosen] = messages(run("analyze", path, "--channel", 1, "--json"))
    assert (chosen["channel"], chosen["findings"]["murmur"]["verdict"]) == (1, "absent")
    assert "has no channel 3" in run("analyze", path, "--channel", 3).stderr
    lungs = stetho.analyze(save(tmp_path / "b.wav", [lung("wheeze"), lung("crackles")]), "lung")
    assert sorted(verdicts(lungs).values()) == ["present", "unsure"] and lungs.advice_codes == [
        "channels_disagree"
    ]


def test_live_sound_follows_the_body_too(tmp_path):
    sound = pcm([BESIDE["ecg"], 0.2 * heart("murmur")])
    *lines, summary = messages(
        run(
            "listen",
            "--stdin",
            "--rate",
            4000,
            "--format",
            "s16le",
            "--channels",
            2,
            "--json",
            "--record",
            tmp_path / "a.wav",
            input=sound,
        )
    )
    shown = [line["findings"]["murmur"]["verdict"] for line in lines if line["type"] == "status"]
    assert (summary["channel"], shown[-1], "absent" in shown) == (2, "present", False)
    assert verdicts(stetho.analyze(tmp_path / "a.wav")) == {"murmur": "present"}


def stating(seconds):
    return edited(lambda wav, at: wav[: at + 4] + struct.pack("<I", 8000 * seconds) + wav[at + 8 :])


def test_sound_past_the_end_that_a_header_states_is_read(tmp_path):
    summary = stetho.analyze(
        stating(8)(tmp_path, np.concatenate([heart(length_s=8), moving(), heart("murmur")]))
    )
    assert (summary.duration_s, verdicts(summary)) == (22, {"murmur": "present"})
    assert summary.remarks == ["The file's header states 8.0 s, but it holds 22.0 s. All of it was analysed."]


@pytest.mark.parametrize("form", ["double", "FLAC"])
def test_a_file_that_is_cut_short_says_so(tmp_path, form):
    path = FORMS[form](tmp_path, heart())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "its header promises 12.0 s" in stetho.analyze(path).remarks[0]


@pytest.mark.parametrize(
    "tail", [b"LIST" + struct.pack("<I", 9000) + bytes(9000), b"ID3" + bytes(9000), b"\0\0"], ids=len
)
def test_tags_after_the_sound_are_not_taken_for_more(tmp_path, tail):
    summary = stetho.analyze(edited(lambda wav, at: wav + tail)(tmp_path, heart()))
    assert (summary.duration_s, summary.remarks) == (12, [])


def test_two_files_joined_end_to_end_are_refused(tmp_path):
    with pytest.raises(StethoError, match="past the end that its header states"):
        stetho.analyze(edited(lambda wav, at: wav + wav)(tmp_path, heart()))


def test_a_folder_gives_every_format_and_counts_the_rest(tmp_path):
    forms = {
        "webm": ("libopus", "webm"),
        "mp4": ("aac", "mp4"),
        "mov": ("aac", "mov"),
        "3gp": ("aac", "3gp"),
        "aifc": ("pcm_s16le", "aiff"),
    }
    for suffix, (codec, container) in forms.items():
        coded(f"a.{suffix}", codec, 48_000, container)(tmp_path, heart(length_s=5))
    (tmp_path / "notes.txt").write_text("not sound")
    done = run("analyze", tmp_path, "--json")
    assert [line["findings"]["murmur"]["verdict"] for line in messages(done)] == ["absent"] * 5
    assert "Passed over 1 file in" in done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, sound = tmp_path_factory.mktemp("damaged"), heart(length_s=2)
    for form in ("FLAC", "Ogg", "MP3", "m4a", "left only"):
        FORMS[form](folder, sound)
    return folder


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.m4a"])
@given(
    kept=st.floats(0, 1) | st.just(1),
    edits=st.dictionaries(st.integers(0, 90) | st.integers(0, 9999), st.integers(0, 255)),
)
def test_a_damaged_file_gives_a_result_or_an_error(folder, name, kept, edits):
    content = bytearray((folder / name).read_bytes())
    for place, value in edits.items():
        content[place % len(content)] = value
    (folder / "damaged").write_bytes(content[: int(kept * len(content))])
    try:
        assert stetho.analyze(folder / "damaged").duration_s >= 0
    except StethoError as error:
        assert "damaged: " in str(error)


@given(
    place=st.floats(0, 1),
    cut=st.integers(0, 6),
    text=st.sampled_from(["", "0", "9999", "-", "null", '"', "1e999", "x"]),
)
def test_damaged_model_metadata_gives_a_result_or_an_error(folder, place, cut, text):
    model = onnx.load(shipped_path("heart"))
    card, at = model.metadata_props[0].value, int(place * len(model.metadata_props[0].value))
    model.metadata_props[0].value = card[:at] + text + card[at + cut :]
    onnx.save(model, folder / "model.onnx")
    try:
        assert stetho.analyze(folder / "a.wav", model=folder / "model.onnx").duration_s == 2
    except StethoError as error:
        assert "model.onnx" in str(error)


def test_a_file_past_the_longest_is_refused_before_it_is_read(tmp_path):
    path = FORMS["claims no data"](tmp_path, heart())
    with path.open("r+b") as file:
        file.truncate(73 * 3600 * 8000)
    with pytest.raises(StethoError, match="72 hours"):
        FileSource(path)
