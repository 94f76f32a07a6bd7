"""The page in headless Chromium."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from stetho.models.model import load_model
from stetho.web.report.accuracy import measured
from support import at_rate, heart, lung, moving, run, save

TITLE = "<script>document.title = 1</script> & “co”"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    sounds = {
        "AV": heart(length_s=20),
        "MV": heart("murmur", 20),
        "PV": heart(length_s=20),
        "TV <img src=x>": moving().repeat(10),
    }
    for site, sound in sounds.items():
        save(folder / f"1_{site}.wav", at_rate(sound, 4000, 2000), 2000)
    assert (
        run("report", folder, "--title", TITLE, "--one-patient", "--out", folder / "page.html").returncode
        == 0
    )
    return folder / "page.html"


@pytest.fixture(scope="module")
def page(report):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 360, "height": 700}
        )
        page.problems = []
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("data:", report.as_uri())) or page.problems.append(request.url)
            ),
        )
        page.on("console", lambda message: page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(error))
        page.goto(report.as_uri())
        yield page


def test_it_is_small_self_contained_and_fits_a_phone(report, page):
    assert report.stat().st_size < 3_000_000 and page.problems == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 100)") == [True] * 4


def test_the_result_comes_first_and_text_stays_text(page):
    assert page.title() == page.inner_text("h1") == TITLE
    assert page.locator(".verdict").first.inner_text().split("\n") == [
        "▲ Murmur heard",
        "Heard at: Mitral. Not heard at: Aortic, Pulmonic. "
        "Could not be judged at: Tricuspid. Incomplete, so repeat: Tricuspid.",
    ]
    text = page.inner_text("body")
    assert (
        "1_TV <img src=x>.wav" in text
        and "does not rule out disease" in text
        and text.count("Not a medical device") == 1
    )
    assert "hold still" not in text.lower() and "keep listening" not in text.lower()
    assert "normal" not in text.lower() and "healthy" not in text.lower()


def test_a_mark_plays_by_keyboard_and_the_cursor_follows(page):
    site = page.locator("#site-2")
    site.get_by_label("Half speed").check()
    site.locator(".events button").first.focus()
    for key in ["ArrowRight"] * 12 + ["Enter"]:
        page.keyboard.press(key)
    end_s = float(page.evaluate("document.activeElement.dataset.end"))
    audio = site.locator("audio")
    audio.evaluate(
        "audio => new Promise(done => audio.paused ? done() : audio.addEventListener('pause', done))"
    )
    state = audio.evaluate(
        "a => [a.duration, a.playbackRate, a.currentTime, a.webkitAudioDecodedByteCount > 0]"
    )
    assert state == [pytest.approx(20, abs=0.1), 0.5, pytest.approx(end_s, abs=0.6), True]
    assert site.locator(".cursor").evaluate("c => parseFloat(c.style.left)") == pytest.approx(
        5 * end_s, abs=3
    )


def test_it_prints_on_a_few_a4_pages(page):
    assert 2 <= page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") <= 4


@pytest.mark.parametrize("mode", ["heart", "lung"])
def test_the_quoted_accuracy_is_that_of_the_shipped_model(mode):
    assert measured(mode, load_model(mode).identity).rows and not measured(mode, "older").rows


def test_a_file_of_a_few_samples_still_gets_a_page(tmp_path):
    assert run("report", save(tmp_path / "a.wav", heart()[:5]), "--out", tmp_path / "a.html").returncode == 0
    assert "Murmur: unsure" in (tmp_path / "a.html").read_text()


def test_each_wheeze_is_one_mark(tmp_path):
    path = save(tmp_path / "a.wav", lung("wheeze"))
    assert run("report", path, "--mode", "lung", "--out", tmp_path / "a.html").returncode == 0
    assert 5 <= (tmp_path / "a.html").read_text().count('<button class="wheeze"') <= 7


def test_a_finding_late_in_a_long_recording_can_be_played(tmp_path):
    path = save(tmp_path / "a.wav", np.concatenate([heart(length_s=200), heart("murmur")]))
    assert run("report", path, "--out", tmp_path / "a.html").returncode == 0
    assert 'title="murmur at 20' in (tmp_path / "a.html").read_text()
