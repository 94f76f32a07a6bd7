"""The report, in Chromium and in Firefox."""

import base64
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import stetho
from browsing import check_accessible
from firefox import firefox
from stetho.models.model import load_model
from stetho.records.rows import key_of
from stetho.records.visit import Visit
from stetho.results import Finding
from stetho.web.report import accuracy, report_page
from support import at_rate, eventually, heart, joined, lung, moving, run, save
from viewing import examination, player, selection_s, view_s

TITLE = "<script>document.title = 1</script> & “co”"
PATIENT = 'K-17 "</style>\\'
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    sounds = {
        "AV": heart(length_s=20),
        "MV": heart("murmur", 20),
        "PV": heart(length_s=20),
        "TV & 'more'": moving().repeat(10),
    }
    for site, sound in sounds.items():
        save(folder / f"1_{site}.wav", at_rate(sound, 4000, 2000), 2000)
    done = run("report", folder, "--title", TITLE, "--one-patient", "--out", folder / "page.html")
    assert done.returncode == 0
    return folder / "page.html"


@pytest.fixture(scope="module")
def lungs(tmp_path_factory):
    records = tmp_path_factory.mktemp("records")
    exam = examination(records, "lungs", [lung("wheeze"), lung("crackles"), lung(), lung()], [PATIENT])
    (exam.folder / "report.html").write_text(report_page(Visit.of_exam(exam)), "utf-8")
    return exam.folder / "report.html"


@pytest.fixture
def read(browser, tmp_path):
    """Opens a report's file, or the report of some summaries. It may ask for nothing, and log nothing."""
    problems = []

    def opened(path=None, summaries=(), **options):
        if not path:
            path = tmp_path / f"{len(browser.contexts)}.html"
            path.write_text(report_page(Visit.of_summaries(summaries)), "utf-8")
        page = browser.new_page(**{"viewport": PHONE} | options)
        page.on(
            "request",
            lambda one: (
                one.url.startswith(("data:", "blob:", tmp_path.parent.as_uri())) or problems.append(one.url)
            ),
        )
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert problems == []


def printed_pages(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("it needs pdftotext, from poppler-utils")
    return (
        subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True)
        .stdout.decode()
        .split("\f")[:-1]
    )


@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (1600, "dark")])
def test_it_is_small_self_contained_and_accessible(report, lungs, read, width, scheme):
    assert report.stat().st_size < 1_100_000
    page = read(
        report if scheme == "light" else lungs, viewport={"width": width, "height": 700}, color_scheme=scheme
    )
    expect(page.locator(".strip canvas")).to_have_count(4)
    check_accessible(page)


def test_the_result_comes_first_and_text_stays_text(report, read):
    page = read(report)
    assert page.title() == page.inner_text("h1") == TITLE
    lead, where = page.locator(".verdict").first.inner_text().split("\n")
    assert "Murmur heard" in lead and where == (
        "Heard at: Mitral. Not heard at: Aortic, Pulmonic. "
        "Could not be judged at: Tricuspid. Incomplete, so repeat: Tricuspid."
    )
    text = page.inner_text("body")
    assert "1_TV & 'more'.wav" in text and "does not rule out disease" in text and "diastolic" in text
    assert text.count("Not a medical device") == 1 and "From beat to beat" in text
    assert not re.search("hold still|keep listening|normal|healthy", text, re.IGNORECASE)


def test_a_phones_first_screen_says_how_far_to_trust_it_and_what_to_do(lungs, report, read):
    page = read(report, viewport={"width": 390, "height": 780})
    expect(page.locator(".next")).to_contain_text(re.compile("clinician listen.*Repeat .*: Tricuspid"))
    trust = page.locator(".trust").last
    expect(trust).to_contain_text(re.compile(r"missed \d+% .* false alarm .* worst groups"))
    expect(trust).to_be_in_viewport(ratio=1)
    expect(read(lungs).locator(".result")).to_contain_text(
        re.compile("with wheeze.*with crackles", re.DOTALL)
    )


def test_the_trust_sentence_follows_the_evaluation(tmp_path, monkeypatch):
    figures = [
        ("All", "Murmur, recordings: sensitivity", 0.9, 400),
        ("All", "Murmur, recordings: false alarms", 0.03, 400),
        ("By age", "Infant: false alarms", 0.12, 50),
        ("By age", "Neonate: sensitivity", 0.0, 2),
        ("By murmur grade", "I/VI: sensitivity", 0.55, 90),
    ]
    lines = (
        dict(zip(("table", "name", "value", "count", "model"), (*one, "new"), strict=True)) for one in figures
    )
    (tmp_path / "heart.jsonl").write_text("\n".join(map(json.dumps, lines)))
    monkeypatch.setattr(accuracy, "shipped_path", lambda mode: tmp_path / mode)
    assert accuracy.trust_sentence("murmur", "heart", "new") == (
        "In children, it missed 10% of recordings with murmur, and raised a false alarm in 3% of the others. "
        "In its worst groups that was 45% (the softest murmurs) and 12% (babies)."
    )
    assert "%" not in accuracy.trust_sentence("murmur", "heart", "older")


@pytest.mark.parametrize("mode", ["heart", "lung"])
def test_the_quoted_accuracy_is_that_of_the_shipped_model(mode):
    model = load_model(mode).identity
    assert accuracy.measured(mode, model).rows and not accuracy.measured(mode, "older").rows
    assert all(
        "%" in accuracy.trust_sentence(name, mode, model) for name in stetho.findings.findings_of(mode)
    )


def test_a_marginal_finding_looks_unlike_a_plain_one(plain, read, tmp_path):
    summary, looks = stetho.analyze(shutil.copy(plain["murmur"], tmp_path / "1_MV.wav")), []
    for probability in (0.62, 0.99):
        page = read(summaries=[replace(summary, findings={"murmur": Finding("present", probability)})])
        box = page.locator(".verdict").first
        assert page.locator(".spot.marginal").count() == (probability < 0.9)
        looks.append(
            (box.locator("strong").inner_text(), box.evaluate("box => getComputedStyle(box).borderStyle"))
        )
    assert looks == [("△ Murmur heard, on weak evidence", "dashed"), ("▲ Murmur heard", "solid")]


def test_the_chest_tells_wheezes_from_crackles_and_needs_a_site(lungs, plain, read):
    assert read(lungs).locator(".spot .tag").all_text_contents() == ["W", "C"]
    assert read(summaries=[stetho.analyze(plain["murmur"])]).locator(".maps").count() == 0


def test_on_a_phone_marks_are_wide_and_the_rest_is_hinted_at(report, read):
    viewer = read(report, has_touch=True).locator("#site-2 stetho-viewer")
    expect(viewer.locator(".place")).to_contain_text("of 0:20")
    assert min(mark.bounding_box()["width"] for mark in viewer.locator(".lane .mark").all()) >= 10
    viewer.get_by_role("slider").tap()
    assert np.mean(view_s(viewer)) == pytest.approx(10, abs=0.2)


def test_the_speed_shown_is_the_speed_played_after_back(report, lungs, read):
    page = read(report)
    viewer = page.locator("#site-2 stetho-viewer")
    viewer.get_by_label("Speed").select_option("0.5")
    page.goto(lungs.as_uri())
    page.go_back()
    viewer.get_by_role("button", name="Play").click()
    assert player(viewer)["speed"] == float(viewer.get_by_label("Speed").input_value())


def test_every_printed_page_has_the_patient_and_its_number(lungs, read):
    pages = printed_pages(read(lungs).pdf(prefer_css_page_size=True))
    assert 2 <= len(pages) <= 4 and "Showing 0:00 to 0:18" in "".join(pages)
    assert all(
        PATIENT in text and f"Page {number} of {len(pages)}" in text for number, text in enumerate(pages, 1)
    )


def test_findings_late_in_a_long_recording_can_be_found_and_played(tmp_path, read):
    sound = joined(heart(length_s=150), heart("murmur"), heart(length_s=150), heart("murmur"))
    page = read(summaries=[stetho.analyze(save(tmp_path / "a.wav", sound))])
    expect(page.get_by_text("Murmur heard within 2:3")).to_be_visible()
    viewer, found_s = page.locator("stetho-viewer"), []
    assert 145 < view_s(viewer)[0] < 165
    for name in ("Next finding", "Previous finding"):
        viewer.get_by_role("button", name=name).click()
        found_s.append(selection_s(viewer)[0])
    assert found_s == pytest.approx([158, 324], abs=8)
    viewer.get_by_role("button", name="Play").click()
    assert 0.1 < player(viewer)["length_s"] < 1


def test_a_file_of_a_few_samples_still_gets_a_page(tmp_path, read):
    page = read(summaries=[stetho.analyze(save(tmp_path / "a.wav", heart()[:5]))])
    assert "Murmur: unsure" in page.inner_text(".result") and view_s(page.locator("stetho-viewer")) == [
        0,
        0.1,
    ]


def test_it_plays_when_the_app_serves_it(lungs, start_app):
    page = start_app(lungs.parent.parent).open("review")
    page.goto(f"{page.url.split('#')[0]}api/patients/{key_of(lungs.parent)}/report")
    viewer = page.locator("#site-1 stetho-viewer")
    viewer.get_by_role("button", name="Play").click()
    assert player(viewer)["length_s"] == pytest.approx(18, abs=0.3)


@pytest.mark.unix
def test_it_draws_plays_and_prints_in_firefox(lungs, stethoscope, tmp_path):
    def inside(selector):
        return f"document.querySelector('stetho-viewer').shadowRoot.querySelector('{selector}')"

    stethoscope.start()  # Firefox plays nothing without an output
    with firefox(tmp_path) as tab:
        tab.do("navigate", url=lungs.as_uri(), wait="complete")
        assert tab.evaluate(f"{inside('.strip path')}.getBBox().height") > 100
        assert (
            tab.evaluate(
                f"new Set({inside('canvas')}.getContext('2d').getImageData(0, 0, 300, 90).data).size"
            )
            > 100
        )
        tab.evaluate(f"{inside('.stage')}.focus()")
        tab.press("n", "s", "s", "l", " ")
        eventually(lambda: tab.evaluate(f"{inside('audio')}.currentTime > 0.2"))
        assert tab.evaluate(f"[{inside('audio')}.playbackRate, {inside('audio')}.error?.message]") == [
            0.5,
            None,
        ]
        assert tab.evaluate(f"{inside('.said')}.textContent").startswith("wheeze, ")
        pages = printed_pages(base64.b64decode(tab.do("print")["data"]))
        assert len(pages) > 1 and all(PATIENT in text for text in pages) and tab.logged == []
