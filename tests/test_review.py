"""The Review screen, the opinions that it keeps and the labels that it exports."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import check_accessible
from stetho.errors import StethoError
from stetho.files.predictions import Predictions
from stetho.records.library import Library
from stetho.records.opinions import Opinion, opinions_path, read_opinions, save_opinion
from stetho.records.rows import key_of
from stetho.records.visit import Visit
from stetho.results import Event
from stetho.web.report import report_page
from stetho.web.review import labels
from stetho_lab.own_labels.recordings import read
from support import eventually, heart, lung, run, save, table
from viewing import examination, player, selection_s

LISTENER = "=Listener <i>1</i>"


@pytest.fixture
def exam(tmp_path):
    return examination(tmp_path / "records", "heart", [heart(), heart("murmur")])


def opinions_of(exam, site):
    return opinions_path(exam.folder / exam.records[site].takes[0])


def answer(page, choice, listener=None):
    page.get_by_label(re.compile(f"^{choice}")).click()
    if listener:
        page.get_by_label("Your name or initials").fill(listener)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def saved_labels(page, folder):
    """The table's path, and the command that the page gives for it."""
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save labels").click()
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path, shlex.split(page.locator(".labels code").inner_text())


def test_a_listener_judges_and_corrects_beside_the_models_result(exam, start_app, tmp_path):
    stored = {path: path.read_bytes() for path in exam.folder.iterdir()}
    page = start_app().open("review")
    page.get_by_role("link", name="K-17, A <b>name</b>").click()
    expect(page.get_by_role("heading", name="Pulmonic")).to_be_visible()
    assert page.locator(".beat .waves").bounding_box()["width"] > 700
    answer(page, "Agree: murmur heard", LISTENER)

    viewer = page.locator("stetho-viewer")
    viewer.get_by_role("application").press("n")
    start_s, end_s = selection_s(viewer)
    page.keyboard.press("Space")
    assert player(viewer)["length_s"] < 1
    page.get_by_label("To, s").fill(f"{end_s + 0.1:.3f}")
    page.get_by_role("button", name="Correct it").press("Enter")
    expect(viewer.locator(".lane.given")).to_have_text(f"Marked by {LISTENER}: murmur")
    expect(viewer.locator(".lane .mark.rejected")).to_have_count(1)
    page.get_by_label("Your note").fill("Harsh <b>")
    check_accessible(page)
    page.get_by_role("link", name="Aortic").click()  # at once, with the note not yet sent
    answer(page, "Disagree: murmur heard")

    [opinion] = eventually(lambda: [one for one in read_opinions(opinions_of(exam, 1)) if one.note])
    assert (opinion.marks, opinion.rejected) == (
        [Event("murmur", start_s, round(end_s + 0.1, 3))],
        [Event("murmur", start_s, end_s)],
    )
    page.reload()
    expect(page.get_by_label("Disagree: murmur heard")).to_be_checked()
    expect(page.locator(".verdict").first).to_contain_text("No murmur heard")
    assert all(path.read_bytes() == content for path, content in stored.items())
    report = report_page(Visit.of_exam(exam))
    assert "a listener who disagrees, at: Aortic." in report
    assert (
        "Listener &lt;i&gt;1" in report
        and "Disagrees: murmur heard." in report
        and "Not heard at: Aortic" in report
    )

    page.get_by_role("link", name="Labels").click()
    path, command = saved_labels(page, tmp_path)
    check_accessible(page)
    assert [
        (Path(row["file"]).name, row["label"], row["start_s"], row["listener"]) for row in table(path)
    ] == [
        ("01-aortic-take1.wav", "murmur", "", f"'{LISTENER}"),
        ("02-pulmonic-take1.wav", "murmur", "", f"'{LISTENER}"),
        ("02-pulmonic-take1.wav", "murmur", str(start_s), f"'{LISTENER}"),
    ]

    recordings, _ = read(Path(command[4]), path)
    assert [(one.patient, one.findings, len(one.spans)) for one in recordings] == [
        ("K-17", {"murmur": True}, n) for n in (0, 1)
    ]


def test_a_mark_is_redrawn_by_dragging_and_all_can_be_taken_back(exam, start_app):
    page = start_app().open(f"review/{key_of(exam.folder)}/1")
    viewer = page.locator("stetho-viewer")
    (mark := viewer.locator(".lane .mark[data-kind=murmur]").nth(2)).click()
    start_s, end_s = selection_s(viewer)
    box = mark.bounding_box()
    page.mouse.move(box["x"] - 20, box["y"])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 20, box["y"], steps=4)
    page.mouse.up()
    page.get_by_role("button", name="Correct it").click()
    page.get_by_label("Your name or initials").fill("A")
    page.keyboard.press("Enter")
    [opinion] = eventually(lambda: read_opinions(opinions_of(exam, 1)))
    assert opinion.rejected == [Event("murmur", start_s, end_s)] and opinion.verdicts == {"murmur": "present"}
    assert opinion.marks[0].start_s < start_s - 0.1 and opinion.marks[0].end_s > end_s + 0.1
    page.get_by_role("button", name="Remove it").click()
    viewer.locator(".lane .mark.rejected").click()
    page.get_by_role("button", name="Restore it").click()
    page.get_by_label("Clear your answer on murmur").click()
    eventually(lambda: not opinions_of(exam, 1).exists())


def test_a_second_tab_or_listener_overwrites_nothing_and_a_failure_is_shown(exam, start_app):
    app, address = start_app(), f"review/{key_of(exam.folder)}/1"
    first, second = app.open(address), app.open(address, width=390, color_scheme="dark")
    answer(first, "Agree: murmur heard", "A")
    answer(second, "Disagree: no murmur heard", "B")
    expect(second.locator(".other")).to_contain_text("Agrees: murmur heard.")
    check_accessible(second)
    [own, _] = read_opinions(opinions_of(exam, 1))
    save_opinion(opinions_of(exam, 1), replace(own, note="from another tab"))
    first.get_by_label("Cannot tell").first.click()
    expect(first.get_by_role("alert")).to_contain_text("changed in another tab")
    assert [(one.verdicts["murmur"], one.note) for one in read_opinions(opinions_of(exam, 1))] == [
        ("absent", ""),
        ("present", "from another tab"),
    ]


def test_what_is_missing_or_damaged_is_explained(exam, start_app, tmp_path):
    opinions_of(exam, 1).write_text("{")
    (exam.folder / exam.records[0].takes[0]).unlink()
    page = start_app().open(f"review/{key_of(exam.folder)}/1")
    expect(page.get_by_role("alert")).to_contain_text("opinions.json is damaged")
    expect(page.get_by_label("Agree: murmur heard", exact=True)).to_be_disabled()
    expect(page.get_by_role("application")).to_be_visible()
    for site, words in {"Aortic": "could not be opened", "Mitral": "This site was not examined"}.items():
        page.get_by_role("link", name=site).click()
        expect(page.get_by_text(words)).to_be_visible()
        check_accessible(page)
    assert "opinions are left out" in report_page(Visit.of_exam(exam))
    exam.folder.rename(tmp_path / "gone")
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()
    check_accessible(page)


def test_a_runs_worst_error_is_corrected_and_feeds_the_next_run(start_app, tmp_path):
    truths = {"wrong": ("murmur", "none"), "heard": ("murmur", "murmur"), "clear": ("normal", "none")}
    (data := tmp_path / "data").mkdir()
    for seed, (name, (kind, _)) in enumerate(truths.items()):
        save(data / f"{name}.wav", heart(kind, seed=seed, bpm=70 + 9 * seed))
    rows = "".join(f"{name}.wav,{name},{label}\n" for name, (_, label) in truths.items())
    (tmp_path / "first.csv").write_text(f"file,patient,label\n{rows}")
    first = ["evaluate", "heart", "--data", data, "--labels", tmp_path / "first.csv", "--jobs", 1]
    assert run(*first, "--out", tmp_path / "one.html", program="stetho-lab").returncode == 0

    page = start_app(tmp_path / "records", "--review", tmp_path / "one.predictions.json").open("review")
    page.get_by_role("link", name="wrong.wav Labelled no murmur; model: murmur heard").click()
    expect(page.get_by_text("Label: no murmur")).to_be_visible()
    answer(page, "Agree: murmur heard", "A")
    check_accessible(page)
    page.get_by_role("link", name="All errors and labels").click()
    expect(page.get_by_text("Reviewed")).to_be_visible()
    _, [program, *command] = saved_labels(page, tmp_path)
    assert run(*command, "--jobs", 1, "--out", "two.html", program=program, cwd=tmp_path).returncode == 0

    assert [
        len(Predictions.read(tmp_path / f"{name}.predictions.json").errors) for name in ("one", "two")
    ] == [1, 0]


def test_only_settled_recordings_become_labels(tmp_path):
    exam = examination(tmp_path, "lungs", [lung(length_s=3)] * 4)
    both, marks = {"wheeze": "absent", "crackles": "absent"}, [Event("wheeze", 1, 2), Event("cough", 2, 3)]
    save_opinion(opinions_of(exam, 0), Opinion("A", both, marks))
    save_opinion(opinions_of(exam, 1), Opinion("A", {"wheeze": "present", "crackles": "unsure"}))
    save_opinion(opinions_of(exam, 2), Opinion("A", both))
    save_opinion(opinions_of(exam, 2), Opinion("B", {"crackles": "present"}))
    save_opinion(opinions_of(exam, 3), Opinion("A", both))
    exam.set_aside(3, exam.records[3].takes[0], "another child")
    exam.save()
    [exported] = labels.tables(Library(tmp_path), None)
    assert [row["label"] for row in exported.rows] == ["none", "cough"]
    assert [why.split(": ")[1] for why in exported.left_out] == [
        "no verdict on crackles",
        "listeners differ on crackles",
        "it was set aside",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "needs a newer stetho"),
        ({"opinions": [{"listener": "A"}]}, "is damaged"),
        ({"opinions": 3}, "is damaged"),
    ],
)
def test_a_file_of_opinions_that_cannot_be_read_is_never_written_over(tmp_path, change, message):
    save_opinion(path := tmp_path / "a.opinions.json", Opinion("A", note="kept"))
    path.write_text(content := json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(StethoError, match=message):
        save_opinion(path, Opinion("B", note="new"))
    assert path.read_text() == content
