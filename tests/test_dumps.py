"""Raw PCM, columns of numbers and WFDB records, and sound that is in no file of its own."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stetho
from stetho import StethoError
from stetho.sources.stored import open_sound
from support import heart, messages, pcm, run, save, verdicts

SOUND = heart("murmur", 8, 75)
COUNTS = (SOUND * 2000 + 2048).astype(int)
TIMES_S = np.arange(len(SOUND)) / 4000


def rows(form, *columns):
    return "".join(form.format(*row) + "\n" for row in zip(*columns, strict=True))


def is_the_murmur(summary):
    return verdicts(summary) == {"murmur": "present"} and abs(summary.heart_rate_bpm - 75) < 2


TIMED = {
    "seconds": rows("{:.5f},{:.4f}", TIMES_S, SOUND),
    "a title and a header": "Board 2, 12 March\n\ntime (s),adc\n" + rows("{:.5f},{}", TIMES_S, COUNTS),
    "semicolons and decimal commas": "Zeit;Spannung µV\n"
    + rows("{:.5f};{:.4f}", TIMES_S, SOUND).replace(".", ","),
    "whole milliseconds": "millis\tvalue\n" + rows("{:.0f}\t{}", np.floor(9000 + 1000 * TIMES_S), COUNTS),
    "microseconds last": "adc timeUs\n" + rows("  {}   {:.0f}", COUNTS, 1e6 * TIMES_S),
    "a row of units": "'Elapsed time','PCG'\n'ms','mV'\n" + rows("{:.2f},{:.3e}", 1000 * TIMES_S, SOUND),
    "quotes, an index, words": rows('"{}","{:.5f}","ok","{}","3.3",', range(len(SOUND)), TIMES_S, COUNTS),
    "a cut last line": rows("{:.5f},{}", TIMES_S, COUNTS) + "8.000",
    "empty rows": rows("{:.5f},{}", TIMES_S, COUNTS).replace("\n4.00000", "\n,\n\n4.00000"),
}
UNTIMED = {
    "counts": rows("{}", COUNTS),
    "a boot message": "rst:0x1 (POWERON_RESET),boot:0x13\nready\n" + rows("{}", COUNTS) + "done\n",
    "decimal commas": rows("{:.4f}", SOUND).replace(".", ","),
    "volts": "voltage\n" + rows("{:.4f}", 1.65 + SOUND),
    "an index": rows("{},{}", range(len(SOUND)), COUNTS),
    "a serial monitor's time": rows("12:01:07.250 -> {}", COUNTS),
    "beside another channel": rows("{:.4f},{:.4f}", np.sin(2 * np.pi * 50.1 * TIMES_S), SOUND),
}


@pytest.mark.parametrize("form", TIMED)
def test_a_time_column_gives_the_rate(tmp_path, form):
    (tmp_path / "a.csv").write_bytes(TIMED[form].encode())
    assert is_the_murmur(stetho.analyze(tmp_path / "a.csv"))


@pytest.mark.parametrize("form", UNTIMED)
def test_without_one_the_option_is_named(tmp_path, form):
    (tmp_path / "a.TXT").write_bytes(UNTIMED[form].encode())
    assert is_the_murmur(stetho.analyze(tmp_path / "a.TXT", rate=4000))
    with pytest.raises(StethoError, match="--rate"):
        stetho.analyze(tmp_path / "a.TXT")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(
        TIMED["semicolons and decimal commas"].replace("\n", "\r\n").encode(encoding)
    )
    assert np.abs(stetho.load(tmp_path / "a.csv")[0] - SOUND).max() < 1e-4


def test_a_jump_in_time_is_a_gap_and_changes_no_rate(tmp_path):
    kept = (TIMES_S < 3) | (TIMES_S >= 3.5)
    (tmp_path / "a.csv").write_text(rows("{:.5f},{}", TIMES_S[kept], COUNTS[kept]))
    summary = stetho.analyze(tmp_path / "a.csv")
    assert is_the_murmur(summary) and summary.duration_s == 8 and "time column jumps" in summary.remarks[0]


@pytest.mark.parametrize(
    "content, words",
    [
        (rows("{:.3f}\t{:.3f}\t{}", TIMES_S[:60], TIMES_S[1:61], COUNTS[:60]), "labels or notes"),
        ("Dear colleague,\n" * 500, "labels or notes"),
        (rows("{:.2f},{}", 40 * TIMES_S, COUNTS).replace("0.00,", "time_s,x\n0.00,", 1), "100 rows a second"),
        (TIMED["seconds"].replace("\n4.00000,", "\n4.00000,oops"), "line 16001, '4.00000,oops"),
    ],
    ids=["labels", "a letter", "too slow", "a broken line"],
)
def test_text_that_is_not_sound_is_named(tmp_path, content, words):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(StethoError, match=words):
        stetho.analyze(tmp_path / "a.csv", rate=4000)


@given(
    form=st.sampled_from(sorted(TIMED)),
    edits=st.dictionaries(
        st.integers(0, 6000), st.sampled_from([*',;\t"\n\0-e#', "nan", "1e999", "9" * 400])
    ),
)
def test_damaged_text_gives_a_result_or_an_error(form, edits):
    text = list(TIMED[form][:9000])
    for place, added in edits.items():
        text[place] = added
    try:
        assert stetho.analyze(io.BytesIO("".join(text).encode()), format="text").duration_s > 0
    except StethoError as error:
        assert "the open file: " in str(error)


def write_record(folder):
    """With an ECG as its second signal, and the samples in a file beside the header."""
    ecg = 300 * (np.arange(len(SOUND)) % 3200 < 80)
    (folder / "r1.dat").write_bytes(np.array([COUNTS, ecg], "<i2").tobytes("F"))
    lines = ["r1 2 4000 32000", "r1.dat 16 1 16 0 0 0 0 PCG", "r1.dat 16 1000 16 0 0 0 0 ECG"]
    (folder / "r1.hea").write_text("\n".join(lines))


def test_a_wfdb_record_is_read_by_either_of_its_files(tmp_path):
    (folder := tmp_path / "心音 [1]").mkdir()
    write_record(folder)
    assert is_the_murmur(stetho.analyze(folder / "r1.hea")) and is_the_murmur(
        stetho.analyze(folder / "r1.dat")
    )
    (folder / "r1.dat").unlink()
    with pytest.raises(StethoError, match="is not beside it"):
        stetho.analyze(folder / "r1.hea")
    (folder / "r1.hea").write_text("Dear colleague")
    with pytest.raises(StethoError, match="not a WFDB record"):
        stetho.analyze(folder / "r1.hea")


def test_a_folder_gives_its_dumps_only_with_a_rate_and_never_its_labels(tmp_path):
    write_record(tmp_path)
    save(tmp_path / "a.wav", SOUND)
    (tmp_path / "a.tsv").write_text("0\t0.1\t1\n")
    (tmp_path / "b.raw").write_bytes(pcm(SOUND))
    (tmp_path / "c.csv").write_text(UNTIMED["counts"])
    done = run("analyze", ".", "--json", cwd=tmp_path)
    assert [line["file"] for line in messages(done)] == ["a.wav"] and "With --rate" in done.stderr
    lines = messages(run("analyze", ".", "--json", "--rate", 4000, "--format", "s16le", cwd=tmp_path))
    assert {line["file"]: line["findings"]["murmur"]["verdict"] for line in lines} == dict.fromkeys(
        ["a.wav", "b.raw", "c.csv", "r1.hea"], "present"
    )


@pytest.mark.parametrize(
    "command", ["analyze", "replay --speed 100", "report --out a.html", "export --out exported"]
)
def test_every_file_command_reads_raw_pcm(tmp_path, command):
    (tmp_path / "a.raw").write_bytes(pcm(SOUND))
    refused = run(*command.split(), "a.raw", cwd=tmp_path)
    assert refused.returncode and "--rate and --format" in refused.stderr
    done = run(*command.split(), "a.raw", "--rate", 4000, "--format", "s16le", cwd=tmp_path)
    written = [path.read_text("utf-8") for path in tmp_path.rglob("*") if path.suffix in (".html", ".csv")]
    assert done.returncode == 0 and "Murmur heard".lower() in "".join([done.stdout, *written]).lower()
    assert ("<stetho-viewer" in "".join(written)) == ("report" in command)  # the page holds the sound


def test_quiet_raw_pcm_is_not_taken_for_mp3_and_a_wav_is_a_wav_by_any_name(tmp_path):
    (tmp_path / "dump").write_bytes(pcm(SOUND / 300))
    assert stetho.analyze(tmp_path / "dump", rate=4000, format="s16le").duration_s == 8
    save(tmp_path / "a.raw", SOUND, codec="pcm_s24le", container="wav")
    assert is_the_murmur(stetho.analyze(tmp_path / "a.raw"))


@pytest.mark.parametrize("codec", ["pcm_s16le", "pcm_s24le"])
def test_a_path_an_open_file_and_an_array_hold_the_same_sound(tmp_path, codec):
    frames = np.round(np.array([SOUND, -SOUND]) * 32768).astype("i2")
    path = save(tmp_path / "a.wav", frames / 32768, codec=codec)
    with path.open("rb") as file:
        for sound in (path, file, file, frames, frames.T):
            with open_sound(sound, 2, 4000) as source:
                assert np.array_equal(next(source.blocks()).samples * 32768, frames[1])
