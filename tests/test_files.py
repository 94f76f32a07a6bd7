"""Every form in which users bring a recording."""

import struct
import tracemalloc

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stetho.sources.channels import ChannelPicker

import stetho
from stetho import StethoError
from stetho.models.model import shipped_path
from stetho.sources.file import FileSource
from support import MODE_OF, at_rate, heart, moving, save, sound_of, verdicts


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
def test_each_form_gives_the_result_of_the_clean_file(real, form, tmp_path):
    for kind, mode in MODE_OF.items():
        clean = stetho.analyze(real[kind], mode)
        summary = stetho.analyze(FORMS[form](tmp_path, 0.9 * sound_of(real[kind])), mode)
        assert verdicts(summary) == verdicts(clean), kind
        assert summary.heart_rate_bpm == pytest.approx(clean.heart_rate_bpm, abs=3), kind


def test_a_heart_at_1_khz(real, tmp_path):
    for kind in ("murmur", "clear heart"):
        summary = stetho.analyze(coded("a.wav", "pcm_s16le", 1000)(tmp_path, sound_of(real[kind])))
        assert verdicts(summary) == verdicts(stetho.analyze(real[kind]))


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


@given(st.lists(st.integers(0, 12_000), max_size=30))
def test_the_channel_does_not_depend_on_the_blocks(cuts):
    sound = heart(length_s=3)
    frames, picker = np.array([hum(sound), sound], "f4"), ChannelPicker(4000, 2)
    assert np.array_equal(
        np.concatenate([picker.push(part) for part in np.split(frames, sorted(cuts), axis=1)]), sound
    )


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
