"""A user's labels, as people really save them. The sound is simulated."""

from datetime import time

import numpy as np
import openpyxl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

import stetho
from stetho.errors import StethoError
from stetho.records.exports.tables import audacity_labels
from stetho.sources.simulator import RATE, heart_sound
from stetho_lab.own_labels import claims, grids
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


def reading(folder, text, *later, **options):
    (folder / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return described(*read(folder, folder / "labels.csv", *later, **options))


def described(recordings, warnings):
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
    "overlapping rows": CLEAN.replace("1.5,2.25", "1.5,2") + "b.wav,7,râle,,1.75,2.25\n" * 2,
    "a clear stretch beside an event": CLEAN + "b.wav,7,normal,,2.24,5",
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
    "b.wav,7,râle,two,3,": "row 6: an event needs both",
    "b.wav,7,râle,two,3,2": "row 6: the event does not end",
    "b.wav,7,râle,two,1500,2500": "rows 3, 6: an event lies past the end of b.wav",
    "b.wav,7,râle,two,1,5,2,5": "row 6: more cells",
    "b.wav,7,normal,two,2,3": "rows 3, 6: b.wav is labelled both râle from 1.5 to 2.25 s and normal from 2 to 3 s",
    "b.wav,7,no râle": "rows 3, 6: b.wav is labelled both",
    'd.wav,9,"no râle, wheeze"': "row 6: it is not clear",
    "d.wav,9,": "row 6: no label",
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
    monkeypatch.setattr(grids, "LARGEST_FILE_BYTES", 10)
    with pytest.raises(StethoError, match="not a file under"):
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


def findings(reading):
    return [[name for name, heard in one[3].items() if heard] for one in reading[0]]


def test_a_workbook_reads_as_its_csv_does(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet("Ward")
    for row in (["Spring"], [], *(line.split(",") for line in CLEAN.splitlines())):
        sheet.append([cell or None for cell in row])
    sheet["B5"], sheet["E5"], sheet["F5"] = 7, time(0, 0, 1, 500_000), 2.25
    book.save(path := folder / "labels.xlsx")
    assert described(*read(folder, path)) == reading(folder, CLEAN)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(StethoError, match="on the sheets Ward and Ward Copy"):
        read(folder, path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(StethoError, match="is damaged"):
        read(folder, path)


def test_columns_of_yes_and_no(folder):
    table = "file,patient,Murmurs,rub,age,diagnosis\na,1,Yes,,4,normal\nb,2,no,x,5,VSD\nc,3,0,,6,\nd,4,,,7,"
    recordings, warnings = reading(folder, table, renames=["diagnosis="])
    assert [one[3] for one in recordings] == [
        {"murmur": True, "rub": False},
        {"murmur": False, "rub": True},
        {"murmur": False, "rub": False},
        {"rub": False},
    ]
    assert "yes and no: rub" in warnings[0] and "unknown or blank murmur: 1" in warnings[1]
    assert findings(reading(folder, table)) == [["murmur"], [], [], []]
    with pytest.raises(StethoError, match=r"row 2: murmur is 'oui'.*--rename"):
        reading(folder, table.replace("Yes", "oui"))
    with pytest.raises(StethoError, match=r"row 2: a.wav is labelled both murmur and normal"):
        reading(folder, "file,patient,murmur,label\na,1,yes,normal")


def test_a_patient_that_was_guarded_against_formulas_is_the_same_patient(folder):
    table = CLEAN.replace("a.wav,007", "a.wav,-7").replace("b.wav,007", "b.wav,'-7")
    assert [one[1] for one in reading(folder, table)[0][:2]] == ["-7", "-7"]


def test_a_recording_labelled_unknown_counts_neither_way(folder):
    assert reading(folder, CLEAN.replace("8,normal", "8,Unknown"))[0][2][3] == {}


def test_several_labels_in_a_cell_and_the_users_own_names(folder):
    table = 'Fichier;patient;label\na;1;AS, AR\nb;2;AR and rub\nc;3;grade 3/6\nd;4;"Wheezes, no rub"'
    assert findings(reading(folder, table, renames=["fichier=file"])) == [
        ["AR", "AS"],
        ["AR", "rub"],
        ["grade 3/6"],
        ["wheeze"],
    ]
    renamed = reading(
        folder, table, renames=["fichier=file", "AS=murmur", "ar=murmur", "grade 3/6=normal", "MS=murmur"]
    )
    assert findings(renamed) == [["murmur"], ["murmur", "rub"], [], ["wheeze"]]
    assert renamed[1] == ["Nothing is named MS, to be renamed."]


def test_a_later_table_corrects_an_earlier_one(folder):
    (folder / "later.csv").write_text("file,patient,label\nb.wav,7,normal\nward/c.wav,8,RÂLE", "utf-8")
    corrected = reading(folder, CLEAN, folder / "later.csv")
    assert findings(corrected) == [[], [], ["râle"], ["râle"]]
    assert corrected[0][1] == ("b.wav", "007", "two", {"râle": False}, ())


def test_audacitys_labels_are_read_with_the_patients_of_a_table(folder):
    (tracks := folder / "tracks").mkdir()
    (tracks / "a.labels.txt").write_text(audacity_labels(summary := stetho.analyze(folder / "a.wav")))
    (tracks / "b.txt").write_bytes(b"1,500000\t2,250000\twheeze\r\n\\\t100,0\t400,0\r\n3,0\t3,0\trub\r\n")
    (tracks / "c.txt").write_text("")
    (tracks / "about.txt").write_text("Marked in spring")
    read_back = reading(folder, "file,patient\na,1\nb,2\nc,3", tracks)
    assert findings(read_back) == [[], ["rub", "wheeze"], []] and not read_back[1]
    assert read_back[0][0][4] == tuple((one.start_s, one.end_s, one.type) for one in summary.events) != ()
    assert read_back[0][1][1:] == ("2", "", {"rub": True, "wheeze": True}, ((1.5, 2.25, "wheeze"),))
    assert "each counts as one" in read(folder, tracks / "b.txt", to_learn=False)[1][0]
    with pytest.raises(StethoError, match=r"no patient is given for a.wav"):
        read(folder, tracks)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5), st.booleans()), max_size=8))
def test_stretches_merge_and_contradict_as_their_seconds_do(stretches):
    told = [
        claims.Claim(None, ("normal", "rub")[heard], heard, (at, at + length))
        for at, length, heard in stretches
    ]
    with_rub, without = (
        {s for c in told if c.heard == side for s in range(*c.times_s)} for side in (True, False)
    )
    spans = claims.merged_spans(told)
    assert [s for start, end, _ in spans for s in range(start, end)] == sorted(with_rub)
    assert all(end not in with_rub for _, end, _ in spans)
    assert any(claims.contradictions(told, ["rub"])) == bool(with_rub & without)
