"""A user's CSV, as people really save it. The sound is simulated."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from stetho.errors import StethoError
from stetho.sources.simulator import RATE, heart_sound
from stetho_lab.own_labels import sheet
from stetho_lab.own_labels.recordings import read

CLEAN = """file,patient,label,device,start_s,end_s
a.wav,007,normal,one,,
b.wav,007,râle,two,1.5,2.25
ward/c.wav,8,normal,two,,
ward/d.wav,9,râle,one,,
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ward").mkdir()
    for seed, name in enumerate(["a.wav", "b.wav", "ward/c.wav", "ward/d.wav"]):
        sound = heart_sound(np.random.default_rng(seed), "normal", 6)[0]
        soundfile.write(tmp_path / name, 0.5 * sound / np.abs(sound).max(), RATE)
    return tmp_path


def reading(folder, text):
    (folder / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    recordings, warnings = read(folder, folder / "labels.csv")
    return [(r.path.name, r.patient, r.source, r.findings, r.spans) for r in recordings], warnings


def test_a_clean_table(folder):
    assert reading(folder, CLEAN) == (
        [
            ("a.wav", "007", "one", {"râle": False}, ()),
            ("b.wav", "007", "two", {"râle": True}, ((1.5, 2.25, "râle"),)),
            ("c.wav", "8", "two", {"râle": False}, ()),
            ("d.wav", "9", "one", {"râle": True}, ()),
        ],
        [],
    )


SAVED_OTHERWISE = {
    "byte order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows code page": CLEAN.encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1.5;2.25", "1,5;2,25"),
    "a title and blank rows": "Ward study, spring\n\n" + CLEAN + ",,,,,\n\n",
    "other headings": CLEAN.replace("file,patient,label", "File name, Patient ID ,LABEL").replace(
        "_s", " (s)"
    ),
    "a repeated header": CLEAN + CLEAN.splitlines()[0],
    "Windows paths": CLEAN.replace("ward/", "C:\\Study\\Ward\\").replace("a.wav", "A.WAV"),
    "bare names": CLEAN.replace("ward/", "").replace(".wav", ""),
    "lost leading zeros": CLEAN.replace("b.wav,007", "b.wav,7.0"),
    "other spellings": CLEAN.replace("9,râle", "9, RA\u0302LE ").replace("8,normal", "8,No râle"),
    "a full stop and an exponent": CLEAN.replace("8,normal", "8,normal.").replace("1.5", "1.5E+00"),
    "minutes and empty marks": CLEAN.replace("1.5,", "0:01.5,").replace(",,\n", ",NA,#N/A\n"),
}


@pytest.mark.parametrize("text", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_other_ways_to_save_it_read_the_same(folder, text):
    assert reading(folder, text) == reading(folder, CLEAN)


WRONG_ROWS = {
    "e.wav,1,normal": "row 6: no audio file e.wav",
    "clinic/c.wav,1,normal": "row 6: no audio file clinic/c.wav",
    "a.wav,,normal": "row 6: no patient",
    "a.wav,1.23E+11,normal": "row 6: the spreadsheet rounded",
    "a.wav,8,normal": "rows 2, 6: a.wav has more than one patient",
    "a.wav,7,râle": "rows 2, 6: a.wav is labelled both",
    "b.wav,7,râle,two,3,": "row 6: '' is not a time",
    "b.wav,7,râle,two,3,2": "row 6: the event does not end",
    "b.wav,7,râle,two,1500,2500": "rows 3, 6: an event lies past the end of b.wav",
    "b.wav,7,râle,two,1,5,2,5": "row 6: more cells",
    "b.wav,7,\x1b[2J": "row 6: a label must be",
}


@pytest.mark.parametrize(("row", "message"), WRONG_ROWS.items())
def test_a_wrong_row_is_named(folder, row, message):
    with pytest.raises(StethoError, match=message):
        reading(folder, CLEAN + row)


def test_a_few_words_in_another_script_are_kept(folder):
    assert reading(folder, CLEAN.replace("8,normal", "8,池懊办绢"))[0][2][3] == {
        "râle": False,
        "池懊办绢": True,
    }


def test_all_wrong_rows_are_named_at_once(folder):
    (folder / "a.wav").write_text("not sound")
    (folder / "other").mkdir()
    (folder / "other" / "c.wav").write_bytes((folder / "b.wav").read_bytes())
    with pytest.raises(
        StethoError, match=r"row 4: c.wav could be other/c.wav or ward/c.wav.*row 2: .*a.wav: not an audio"
    ):
        reading(folder, CLEAN.replace("ward/c", "c"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named file"),
        ("file,label\na.wav,normal", "no column named patient"),
        ("file,patient,label,label\n", "two columns"),
        ("file,patient,label,start_ms,end_ms\n", "in seconds"),
        ("file,patient,label\n", "no rows"),
        ('file,patient,label,note\na.wav,1,normal,"soft\nb.wav,2,normal,', "never closed"),
    ],
)
def test_a_wrong_table_is_explained(folder, text, message):
    with pytest.raises(StethoError, match=message):
        reading(folder, text)


def test_a_table_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(sheet, "LARGEST_FILE_BYTES", 10)
    with pytest.raises(StethoError, match="not a CSV file under"):
        reading(folder, CLEAN)


def test_a_label_that_follows_the_device_is_warned_of(folder):
    (warning,) = reading(folder, CLEAN.replace("normal,two", "normal,one").replace("râle,one", "râle,two"))[1]
    assert "device alone tells râle" in warning


def test_the_same_audio_under_two_patients_is_warned_of_even_when_converted(folder):
    sound = soundfile.read(folder / "a.wav")[0]
    soundfile.write(folder / "copy.flac", 0.3 * resample_poly(sound, 2, 1), 2 * RATE)
    (warning,) = reading(folder, CLEAN + "copy.flac,10,normal,one")[1]
    assert "a.wav (007) and copy.flac (10)" in warning
    assert not reading(folder, CLEAN + "copy.flac,007,normal,one")[1]
