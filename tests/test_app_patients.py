"""The Patients screen, in Chromium."""

import base64
import zipfile

import pytest
from playwright.sync_api import expect

from browsing import check_accessible
from examined import CLEAR, MURMUR, UNFINISHED, examined, files_of
from stetho.records.exam import Exam, held
from stetho.records.importing import MOST_BYTES
from support import heart, pcm, save, table

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, content] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name));
  }
  for (const type of ["dragover", "drop"]) {
    document.querySelector("h1").dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }
}"""


@pytest.fixture
def records(tmp_path):
    folder = tmp_path / "records"
    examined(folder / "earlier", "Q-1", CLEAR, days_ago=200)
    examined(folder / "heard", "Q-1", MURMUR, name="Zoë", age="7 years", note=MARKUP)
    examined(folder / "clear", "Q-2", CLEAR, name=MARKUP)
    examined(folder / "unfinished", "Q-3", UNFINISHED)
    return folder


def ids(page):
    return page.locator(".examinations .who a")


def press(page, name):
    page.get_by_role("button", name=name).click()


def saved(page, name, folder):
    with page.expect_download() as download:
        press(page, name)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_who_needs_a_referral_today_is_found_and_saved(start_app, records, tmp_path):
    page, addresses = start_app().open("patients"), []
    page.on("request", lambda request: addresses.append(request.url.split("/", 4)[4]))
    expect(ids(page)).to_have_text(["Q-3", "Q-2", "Q-1", "Q-1"])
    expect(page.get_by_role("status").filter(has_text="does not rule out disease")).to_be_visible()
    check_accessible(page)
    page.get_by_label("Today", exact=True).check()
    for name in ("Heard 1", "Repeat 1"):
        page.get_by_role("button", name=name, exact=True).press("Enter")
    expect(ids(page)).to_have_text(["Q-3", "Q-1"])
    expect(page.get_by_role("button", name="Repeat 1")).to_be_focused()
    rows = table(saved(page, "Save as CSV", tmp_path))
    assert [(row["patient"], row["result"]) for row in rows] == [("Q-3", "repeat"), ("Q-1", "heard")]

    page.get_by_label("Search").fill("zoe")
    expect(ids(page)).to_have_text(["Q-1"])
    exports = saved(page, "Save exports", tmp_path)
    with zipfile.ZipFile(exports) as archive:
        assert (
            b"Murmur heard" in archive.read("summaries.csv") and "examination.fhir.json" in archive.namelist()
        )
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Report").click()
    expect(opened.value.locator("body")).to_contain_text("Murmur heard")
    expect(opened.value.locator("stetho-viewer canvas").first).to_be_visible()
    assert opened.value.evaluate("origin") == "null"
    assert not [text for text in (*addresses, exports.name) if "Q-" in text or "zoe" in text.lower()]

    page.get_by_label("Search").fill("nobody")
    press(page, "Show all")
    expect(ids(page)).to_have_count(4)
    assert page.locator("main img").count() == 0 and page.get_by_text(MARKUP).count() == 2


def test_visits_stand_side_by_side_and_a_wrong_id_is_corrected_on_a_phone(start_app, records):
    page = start_app().open("patients", width=360, color_scheme="dark")
    expect(ids(page)).to_have_count(4)
    check_accessible(page)
    page.get_by_role("link", name="Q-2", exact=True).click()
    press(page, "Correct details")
    page.get_by_label("Patient id").fill("q-1")
    expect(page.get_by_text("Joins the visits of Zoë")).to_be_visible()
    page.get_by_label("Age (optional)").fill("2019")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is not an age")
    check_accessible(page)
    page.get_by_label("Age (optional)").fill("7")
    page.keyboard.press("Enter")
    mitral = page.get_by_role("row", name="Mitral").locator("td strong")
    expect(mitral).to_have_text(["No murmur heard", "Murmur heard", "No murmur heard"])
    expect(page.get_by_text("This id is filed under 2 names")).to_be_visible()
    expect(page.locator(".facts")).to_contain_text("Q-2")
    check_accessible(page)
    assert Exam.open(records / "clear").patient == "q-1"


def test_the_bin_undo_and_what_cannot_be_done(start_app, records):
    page, before = start_app().open("patients"), files_of(records / "unfinished")
    with held(records / "unfinished"):
        press(page, "Move to the bin: Q-3")
        expect(page.get_by_role("alert")).to_contain_text("in use")
    page.get_by_role("button", name="Move to the bin: Q-3").dblclick(delay=150)
    expect(ids(page)).to_have_text(["Q-2", "Q-1", "Q-1"])
    press(page, "Undo")
    page.get_by_role("link", name="Q-3", exact=True).click()
    expect(page.get_by_role("link", name="Resume")).to_be_visible()
    press(page, "Move to the bin")
    expect(ids(page)).to_have_count(3)
    page.go_back()
    expect(page.get_by_text("no longer here")).to_be_visible()
    check_accessible(page)
    page.get_by_role("link", name="All patients").click()
    page.get_by_role("link", name="Bin 1").click()
    expect(ids(page)).to_have_text(["Q-3"])
    check_accessible(page)
    press(page, "Restore Q-3")
    expect(page.get_by_text("Nothing here")).to_be_visible()
    assert files_of(records / "unfinished") == before


def test_files_are_dropped_in_and_another_folder_is_added(start_app, tmp_path):
    def drop(files):
        page.evaluate(DROP, [[name, base64.b64encode(content).decode()] for name, content in files.items()])

    page = start_app().open("patients")
    expect(page.get_by_text("No examinations yet")).to_be_visible()
    check_accessible(page)
    drop({"notes.wav": b"not sound"})
    page.get_by_label("Patient id").fill("Q-5")
    page.get_by_label("Site of notes.wav").select_option("Aortic")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("not an audio file")
    press(page, "Cancel")

    drop({"bed1_MV.wav": save(tmp_path / "a.wav", heart("murmur")).read_bytes(), "other.raw": pcm(heart())})
    expect(page.get_by_label("Site of bed1_MV.wav")).to_have_value("Mitral")
    expect(page.get_by_role("dialog")).to_contain_text("500 MB")
    check_accessible(page)
    page.get_by_label("Patient id").fill("Q-5")
    page.get_by_label("Site of other.raw").select_option("Aortic")
    page.get_by_label("Samples a second").fill("4000")
    page.get_by_label("Sample format").select_option("s16le")
    page.get_by_label("may be 2 people").check()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".headlines")).to_contain_text("Heard at: Mitral. Not heard at: Aortic.")

    examined(tmp_path / "backup/old", "Q-6", days_ago=3)
    (examined(tmp_path / "backup/damaged", days_ago=3) / "exam.json").write_text("")
    page.get_by_role("link", name="All patients").click()
    press(page, "Folders")
    page.get_by_label("Another folder").fill("backup")
    press(page, "Add folder")
    expect(page.get_by_role("alert")).to_contain_text("whole path")
    check_accessible(page)
    page.get_by_label("Another folder").fill(f'"{tmp_path / "backup"}"')
    press(page, "Add folder")
    expect(ids(page)).to_have_text(["No id", "Q-5", "Q-6"])
    ids(page).first.click()
    expect(page.get_by_text("This examination cannot be read")).to_be_visible()
    page.go_back()
    press(page, "Folders")
    press(page, "Stop listing")
    page.keyboard.press("Escape")
    expect(ids(page)).to_have_text(["Q-5"])
    examined(tmp_path / "records/from-another-program", "Q-7")
    expect(ids(page)).to_have_text(["Q-7", "Q-5"])

    with (large := tmp_path / "large.wav").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with page.expect_file_chooser() as chooser:
        press(page, "Import files")
    chooser.value.set_files(large)
    expect(page.get_by_role("alert")).to_contain_text("500 MB in all")
