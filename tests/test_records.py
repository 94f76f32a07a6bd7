"""The list of examinations says what their folders do, and nothing that is done to it loses any."""

import json
import random
import shutil
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stetho
from examined import CLEAR, MURMUR, UNFINISHED, examined, files_of
from stetho.errors import StethoError
from stetho.records import changes, importing, index, places, reading
from stetho.records.exam import Exam, held
from stetho.records.exports import Exports
from stetho.records.library import Library, NotListedError
from stetho.records.opinions import Opinion, opinions_path, save_opinion
from stetho.records.patient import Patient
from stetho.records.protocol import find_protocol
from stetho.records.rows import Query, key_of
from stetho.records.simulated import add_simulated_examinations
from stetho.records.visit import Visit
from support import heart, joined, lung, messages, pcm, python, run, save, table


@pytest.fixture
def morning(tmp_path):
    folder = tmp_path / "records"
    examined(folder / "a", "A-1", MURMUR, name="Zoë Ñandú", age="7 years")
    examined(folder / "b", "A-2", CLEAR, note="cried throughout")
    examined(folder / "c", "A-3", UNFINISHED)
    examined(folder / "2026" / "d", "a-1", CLEAR, days_ago=40)
    return Library(folder)


def results(rows):
    return {Path(row.folder).name: row.result for row in rows}


def test_each_examination_is_heard_repeat_or_not_heard_the_latest_first(morning):
    assert [(row.result, row.findings) for row in morning.rows()] == [
        ("repeat", "Incomplete, so repeat: Tricuspid, Mitral."),
        ("not heard", "No murmur heard."),
        ("heard", "Murmur heard at Mitral."),
        ("not heard", "No murmur heard."),
    ]
    assert [row.patient for row in morning.unfinished()] == ["A-3"]
    assert morning.patients() == [Patient("A-3"), Patient("A-2"), Patient("A-1", "Zoë Ñandú", "7 years")]
    assert list(results(morning.visits(morning.rows()[-1]))) == ["a", "d"]


@pytest.mark.parametrize(
    "query, found",
    [
        (Query("NANDU zoe"), "a"),
        (Query("murmur"), "a"),  # and not those in which none was heard
        (Query("A-1"), "ad"),
        (Query("cried"), "b"),
        (Query(f"{datetime.now() - timedelta(40):%Y-%m-%d}"), "d"),
        (Query(results=("heard", "repeat"), days=1), "ac"),
        (Query(results=("not heard",), days=30), "b"),
        (Query("A-1 cried"), ""),
    ],
    ids=range(8),
)
def test_searches_and_filters(morning, query, found):
    assert "".join(sorted(results(query.of(morning.rows())))) == found


def test_a_finding_shows_beside_what_is_missing_and_when_it_is_set_aside(tmp_path):
    exam = Exam.open(examined(tmp_path / "a", kinds=("murmur", "normal")))
    [row] = Library(tmp_path).rows()
    assert row.result == "heard" and row.findings.endswith("Incomplete, so repeat: Tricuspid, Mitral.")
    exam.set_aside(0, exam.records[0].takes[0], "another child")
    exam.save()
    [row] = Library(tmp_path).rows()
    assert row.result == "repeat" and "Murmur in a take that was set aside" in row.findings


def test_what_only_a_listener_heard_is_shown_as_theirs_and_is_among_the_referrals(morning):
    morning.rows()
    save_opinion(
        opinions_path(morning.folder / "b/04-mitral-take1.wav"), Opinion("L1", {"murmur": "present"})
    )
    [row] = Query("A-2 murmur", ["heard"]).of(morning.rows())
    assert (row.result, row.listeners) == ("not heard", "Listener L1: disagrees: murmur heard (Mitral).")


def test_the_index_spares_reading_and_may_be_lost_or_damaged(morning, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_A_FILE", 0)
    rows, cache = morning.rows(), morning.folder / index.CACHE_NAME
    whole = cache.read_bytes()
    for damaged in (b"", whole[:-9], b"[]", b'{"about": 1}'):
        cache.write_bytes(damaged)
        assert Library(morning.folder).rows() == rows
    monkeypatch.delattr(reading, "read_row")
    assert Library(morning.folder).rows() == rows
    code = f"import sys, pathlib, stetho.records.library as l; l.Library(pathlib.Path({str(morning.folder)!r})).rows()"
    assert python(f"{code}; print('numba' in sys.modules)").stdout.strip() == "False"


def test_whatever_is_done_to_the_folders_the_index_agrees_with_them(morning, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_A_FILE", 0)
    rng, seen = random.Random(1), set()

    def cut_short(folder, _):
        for take in sorted(folder.glob("*.wav"))[:1]:
            take.write_bytes(take.read_bytes()[:9000])

    steps = [
        cut_short,
        lambda folder, new: shutil.copytree(folder, new),
        lambda folder, new: folder.rename(new),
        lambda folder, new: changes.correct(folder, Patient(new.name)),
        lambda folder, new: (shutil.rmtree(folder), examined(folder, new.name, rng.choice([CLEAR, MURMUR]))),
        lambda folder, _: (changes.restore if folder.parent.name == places.BIN_NAME else changes.put_in_bin)(
            folder
        ),
    ]
    for number in range(40):
        rng.choice(steps)(Path(rng.choice(morning.refresh().rows).folder), morning.folder / f"n{number}")
        truth = {path.parent: reading.read_row(path.parent) for path in morning.folder.rglob("exam.json")}
        for library in (Library(morning.folder), morning):
            assert {Path(row.folder): row for row in library.refresh().rows} == truth
        seen |= {row.result for row in truth.values()}
    assert seen == {"heard", "repeat", "not heard"}


def test_a_lost_take_or_a_damaged_examination_is_to_be_repeated_and_is_never_left_out(morning):
    morning.rows()
    (morning.folder / "b/04-mitral-take1.wav").write_bytes(b"RIFF")
    (morning.folder / "2026/d/exam.json").write_text("{")
    rows = {Path(row.folder).name: row for row in morning.rows()}
    assert rows["b"].result == rows["d"].result == "repeat" and "is damaged" in rows["d"].findings


def test_a_list_that_is_not_yet_whole_says_so(morning):
    assert [morning.refresh(patience_s=-1).unread for _ in range(4)] == [3, 2, 1, 0]


def test_a_key_leads_only_to_a_listed_examination(morning, tmp_path):
    outside = examined(tmp_path / "outside")
    assert all(morning.folder_of(row.key) == Path(row.folder) for row in morning.rows())
    shutil.rmtree(morning.folder / "a")
    for key in (key_of(outside), key_of(morning.folder / "a"), "..", str(outside)):
        with pytest.raises(NotListedError):
            morning.folder_of(key)


@pytest.mark.unix
def test_links_do_not_lead_out_of_the_records(morning, tmp_path):
    (morning.folder / "link").symlink_to(examined(tmp_path / "outside"))
    (morning.folder / "loop").symlink_to(morning.folder)
    assert len(morning.rows()) == 4


def test_the_bin_gives_back_every_byte_even_if_the_name_was_taken(morning):
    folder = morning.folder / "a"
    before, binned = files_of(folder), changes.put_in_bin(folder)
    assert "a" not in results(morning.rows())
    assert results(morning.shelf(morning.listing().rows, binned=True)) == {"a": "heard"}
    newer = files_of(examined(folder, "B-1"))
    assert files_of(changes.restore(binned)) == before and files_of(folder) == newer


def test_an_examination_under_way_is_neither_moved_nor_changed(morning):
    with held(folder := morning.folder / "c"):
        for change in (changes.put_in_bin, lambda folder: changes.correct(folder, Patient("B"))):
            with pytest.raises(StethoError, match="in use"):
                change(folder)
    assert Exam.open(folder).patient == "A-3"


def test_a_corrected_id_is_the_only_one_in_exports_and_an_old_report_is_marked(morning, tmp_path):
    (report := morning.folder / "a/report.html").write_text("A-1")
    changes.correct(report.parent, Patient.typed(" B-9 ", "", "18m"))
    exam = Exam.open(report.parent)
    assert (exam.patient, exam.age, exam.corrections[0]["name"]) == ("B-9", "18 months", "Zoë Ñandú")
    assert not report.exists() and report.with_name("outdated-report.html").read_text() == "A-1"
    with Exports(tmp_path / "out") as exports:
        exports.add(Visit.of_exam(exam))
    assert {row["patient"] for row in table(tmp_path / "out/summaries.csv")} == {"B-9"}
    assert not any(b"A-1" in content for content in files_of(tmp_path / "out").values())


@pytest.mark.parametrize(
    "typed, age",
    [("", ""), ("7", "7 years"), ("1,5", "1.5 years"), ("２Y 1mo", "2 years 1 month"), ("3 wks", "3 weeks")],  # noqa: RUF001
)
def test_ages_as_people_type_them(typed, age):
    assert Patient.typed("A", age=typed).age == age


@given(st.text("0123456789 .,-/ymdw", max_size=8) | st.sampled_from(["2019", "200", "7 8", "-1", "seven"]))
def test_an_age_is_refused_or_reads_back_the_same(typed):
    try:
        age = Patient.typed("A", age=typed).age
    except StethoError:
        return
    assert Patient.typed("A", age=age).age == age and typed not in ("2019", "200", "7 8", "-1", "seven")


def test_simulated_examinations_never_mix_with_real_ones(morning, tmp_path):
    add_simulated_examinations(morning)
    simulated = morning.rows(simulated=True)
    assert {row.result for row in simulated} == {"heard", "repeat", "not heard"}
    shutil.copytree(simulated[0].folder, morning.folder / "copied")
    examined(morning.folder / "e", simulated[0].patient)
    assert sorted(results(morning.rows())) == list("abcde") and len(morning.patients()) == 4
    assert len(morning.visits(morning.rows()[0])) == 1
    places.remember(places.Place(morning.folder), tmp_path / "demo")
    assert Library(tmp_path / "demo", simulated=True).refresh().rows == []
    resumed = run("exam", "--resume", simulated[1].folder, "--stdin", "--rate", 4000, "--format", "s16le")
    assert resumed.returncode == 1 and "simulated patient" in resumed.stderr
    with pytest.raises(StethoError, match="give the patient an id"):
        morning.plan(find_protocol("heart"), Patient(""))


def imported(library, files, patient="A-9", **options):
    with ExitStack() as closing:
        files = [
            importing.Given(name, closing.enter_context(path.open("rb")), site) for name, path, site in files
        ]
        return importing.import_files(
            library, Patient(patient), files, **{"started": datetime.now()} | options
        )


def test_imported_files_keep_their_results_and_sound_and_do_not_clear_other_sites(tmp_path):
    library, clear = Library(tmp_path / "records"), save(tmp_path / "clear.wav", heart())
    stereo = save(tmp_path / "two.flac", np.stack([0 * heart(), heart("murmur")]), codec="flac")
    imported(library, [("9_AV.wav", clear, "Aortic")])
    assert library.rows()[0].findings == "Incomplete, so repeat: Pulmonic, Tricuspid, Mitral."
    files = [("../9_MV.flac", stereo, "Mitral"), ("9_MV2.wav", clear, "Mitral")]
    folder = imported(library, [*files, ("9_Tc.wav", save(tmp_path / "l.wav", lung("wheeze")), "Trachea")])
    visit = Visit.of_exam(Exam.open(folder))
    assert reading.read_row(folder).findings.startswith("Murmur heard at Mitral. Wheeze heard at Trachea.")
    assert visit.faults == [] and visit.results[3].summary.channel == 2
    assert np.array_equal(stetho.load(folder / "04-mitral-take1.wav")[0], stetho.load(stereo, channel=2)[0])


def test_an_import_that_is_refused_names_the_cause_and_leaves_nothing(tmp_path, monkeypatch):
    library, good = Library(tmp_path / "records"), ("1_AV.wav", save(tmp_path / "a.wav", heart()), "Aortic")
    (text := tmp_path / "text").write_text("not sound")
    monkeypatch.setattr(importing, "LONGEST_S", 20)
    for cause, files, options in [
        ("^1_MV.wav: not an audio file", [good, ("1_MV.wav", text, "Mitral")], {}),
        ("^1.wav: longer than", [("1.wav", save(tmp_path / "long.wav", heart(length_s=40)), "Mitral")], {}),
        ("may be 2 people", [good, ("2_MV.wav", good[1], "Mitral")], {}),
        ("choose a site for 1.wav", [("1.wav", good[1], "")], {}),
        ("up to 40 files", [good] * 41, {}),
        ("an id", [good], {"patient": ""}),
        ("check the date", [good], {"started": datetime.now() + timedelta(3)}),
    ]:
        with pytest.raises(StethoError, match=cause):
            imported(library, files, **options)
        assert list(library.folder.glob("*")) == []


def test_records_lists_what_exam_saved_from_anywhere_and_what_is_added(tmp_path):
    (clinic := tmp_path / "clinic").mkdir()
    who, pipe = (
        ("--patient", "A-7", "--name", "Zoë", "--age", 7),
        ("--stdin", "--rate", 4000, "--format", "s16le"),
    )
    run("exam", *who, *pipe, input=pcm(joined(heart("murmur"))), cwd=clinic)
    [row] = messages(run("records", "--json"))
    assert [row[key] for key in ("patient", "name", "age", "result")] == ["A-7", "Zoë", "7 years", "heard"]
    assert Path(row["folder"]).parent == clinic / "recordings"
    examined(tmp_path / "backup/2026/one", "B-1")
    assert "B-1" in run("records", "--add", "backup", cwd=tmp_path).stdout
    assert "A-7" not in run("records", tmp_path / "backup").stdout
    shutil.rmtree(tmp_path / "backup")
    assert "is not there" in run("records").stderr
    assert run("records", "--forget", tmp_path / "backup").stderr == ""


def test_the_terminal_and_the_csv_keep_text_as_text(morning, tmp_path):
    examined(morning.folder / "e", "=1+1", MURMUR, name="\x1b[2J\udcff", note="@one,\ntwo")
    shown = run("records", morning.folder).stdout
    assert "\x1b" not in shown and "does not rule out disease" in shown and shown.count("A-") == 3
    command = ("records", morning.folder, "--today", "--result", "heard", "--csv", tmp_path / "list.csv")
    run(*command)
    first, second = table(tmp_path / "list.csv")
    assert (first["patient"], first["notes"], first["murmur"]) == ("'=1+1", "'@one,\\ntwo", "present")
    assert second["name"] == "Zoë Ñandú" and "never overwritten" in run(*command).stderr


def test_a_damaged_list_of_folders_is_named_and_kept(tmp_path):
    library = Library()
    examined(library.folder / "a")
    library.add_folder(examined(tmp_path / "other/b"))
    assert results(library.rows()).keys() == {"a", "b"}
    stored = library.folder.with_name("folders.json")
    for content in ("{", json.dumps({"version": 2})):
        stored.write_text(content)
        assert len(library.rows()) == 1 and "folders.json" in library.listing().problems[0]
        with pytest.raises(StethoError):
            library.add_folder(tmp_path)
        assert stored.read_text() == content
