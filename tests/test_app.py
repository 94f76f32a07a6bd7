"""The app's real jobs, in Chromium, with the virtual stethoscope."""

import json
import os
import signal
import subprocess
import threading

import pytest

from browsing import App, check_accessible
from firefox import firefox
from stetho.records.exam import Exam
from stetho.sources.replay import Replay
from stetho.sources.simulator import SimulatedPatient
from stetho.web.app.bench import to_pixels
from support import at_rate, eventually, heart, joined, messages, pcm, read_pcm, run, save

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.unix

MARKUP = "<img src=x onerror=alert(1)> & “Zoë”"
SHORT = """
name: Two sites
sites:
  - {name: Aortic, mode: heart, x: 42, y: 32, seconds: 5}
  - {name: Mitral, mode: heart, x: 68, y: 67, seconds: 5}
"""


@pytest.fixture
def records(tmp_path):
    (tmp_path / "records/protocols").mkdir(parents=True)
    (tmp_path / "records/protocols/short.yaml").write_text(SHORT)
    return tmp_path / "records"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


def playable(path, *sounds):
    return save(path, at_rate(joined(*sounds), 4000, 48_000), 48_000)


def begin(page, patient, name=""):
    """With the keyboard alone, from the form's first field."""
    expect(page.get_by_label("Patient id")).to_be_focused()
    page.keyboard.type(patient)
    page.keyboard.press("Tab")
    page.keyboard.insert_text(name)
    page.get_by_label("Two sites").press("Space")
    page.keyboard.press("Enter")


def open_microphones():
    return len(subprocess.check_output(["pactl", "list", "short", "source-outputs"]).splitlines())


def only_exam(records):
    [folder] = records.glob("exam_*")
    return Exam.open(folder)


def test_a_morning_of_examinations(stethoscope, start_app, records, tmp_path):
    stethoscope.start()
    app = start_app(records)
    page = app.open("examine")
    begin(page, "P-17", MARKUP)
    page.get_by_role("button", name="Use USB Stethoscope").press("Enter")
    shows(page, "Place the chestpiece here.")
    assert "Microphone on" in page.title()
    check_accessible(page)

    stethoscope.begin("play", playable(tmp_path / "chest.wav", heart(length_s=11), heart("murmur", 11)))
    expect(page.locator(".now .verdict.present")).to_contain_text("Heard at: Mitral")
    check_accessible(page)

    press(page, "Note on Mitral")
    page.keyboard.type("discarded")
    page.keyboard.press("Escape")
    press(page, "Note on Aortic")
    page.keyboard.type("half a no")
    eventually(lambda: only_exam(records).records[0].notes == ["half a no"])
    page.reload()
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("half a no")
    page.get_by_role("dialog").get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)

    second = app.open("examine", width=360, color_scheme="dark")
    expect(second.locator(".sites")).to_contain_text(MARKUP)
    check_accessible(second)
    second.get_by_role("button", name="Set aside take").last.click()
    second.keyboard.type("wrong site\n")
    shows(page, "Set aside: wrong site")

    press(page, "Next patient")
    expect(second.get_by_label("Patient id")).to_be_visible()
    shows(page, "Just saved")
    check_accessible(page)
    begin(page, "P-18")
    expect(page.get_by_role("heading", level=1)).to_have_text("P-18")  # no stethoscope had to be chosen
    press(page, "Finish later")
    press(page, "Resume P-18")
    shows(page, "Site 1 of 2")
    assert "P-1" not in page.url + page.title()

    rows = {row["patient"]: row for row in messages(run("records", records, "--json"))}
    assert (rows["P-17"]["name"], rows["P-17"]["notes"], rows["P-17"]["result"]) == (MARKUP, MARKUP, "repeat")
    assert rows["P-18"]["sites_judged"] == 0


def test_nothing_is_lost_to_a_cable_a_kill_or_a_closed_tab(stethoscope, start_app, records, tmp_path):
    stethoscope.start()
    app = start_app(records)
    page = app.open("examine")
    begin(page, "P-1")
    press(page, "Use USB Stethoscope")
    shows(page, "Place the chestpiece here.")
    stethoscope.do("unplug")
    shows(page, "The stethoscope is unplugged")
    stethoscope.do("plug")
    expect(page.get_by_text("The stethoscope is unplugged")).to_have_count(0)

    player = stethoscope.begin("play", playable(tmp_path / "chest.wav", heart("murmur", 14)))
    take = eventually(lambda: [path for path in records.glob("*/*.wav") if path.stat().st_size > 200_000])[0]
    press(page, "Note on Mitral")
    page.keyboard.type("still typing")
    eventually(lambda: only_exam(records).records[1].notes == ["still typing"])
    app.running.end(signal.SIGKILL)
    shows(page, "stetho has stopped, and the microphone with it")
    assert "Microphone" not in page.title()
    assert take.name in only_exam(records).records[0].takes and len(read_pcm(take)[0]) > 90_000

    player.wait()
    app = start_app(records)
    page = app.open("examine")
    press(page, "Resume P-1")
    press(page, "Use USB Stethoscope")
    shows(page, "still typing")
    assert open_microphones() == 1
    page.close()
    eventually(lambda: open_microphones() == 0)
    page = app.open()
    shows(page, "No tab was open, so stetho stopped listening. The examination is saved")


def test_checking_listening_and_recording(stethoscope, start_app, records, tmp_path):
    stethoscope.start()
    page = start_app(records).open()
    page.get_by_label("Kind of stethoscope").select_option("thinklabs-one")
    press(page, "Check USB Stethoscope")
    shows(page, "No sound is arriving")
    shows(page, "Choose the widest filter setting")
    check_accessible(page)
    press(page, "Use it")
    shows(page, "No signal")
    press(page, "Headphones")
    page.get_by_label("Bell").check()
    press(page, "Louder")
    shows(page, "+3 dB")

    press(page, "Record")
    stethoscope.begin("play", playable(tmp_path / "chest.wav", heart("murmur", 30, bpm=90)))
    expect(page.get_by_role("region", name="Heart").locator(".present")).to_contain_text("Murmur heard")
    expect(page.locator(".scope .mark[data-kind=murmur]").last).to_be_attached()
    assert int(page.locator(".rate b").first.inner_text()) == pytest.approx(90, abs=6)
    press(page, "Stop recording")
    shows(page, "The recording is saved")
    check_accessible(page)
    [sidecar] = records.glob("recordings/*.json")
    stored = json.loads(sidecar.read_bytes())
    [summary] = [one for one in (stored["summary"], *stored["other_summaries"]) if one["mode"] == "heart"]
    samples, rate = read_pcm(sidecar.with_suffix(".wav"))
    assert summary["findings"]["murmur"]["verdict"] == "present" and stored["profile"] == "thinklabs-one"
    assert summary["duration_s"] == pytest.approx(len(samples) / rate, abs=0.002)
    press(page, "Stop")
    eventually(lambda: open_microphones() == 0)


def test_a_file_and_a_board(start_app, plain, tmp_path):
    page = start_app().open(width=360, color_scheme="dark")
    (tmp_path / "letter.wav").write_text("Dear doctor")
    page.locator("input[type=file]").set_input_files(tmp_path / "letter.wav")
    expect(page.get_by_role("alert")).to_contain_text("etter.wav: not an audio file")
    check_accessible(page)
    press(page, "Dismiss")
    page.locator("input[type=file]").set_input_files(plain["wheeze"])
    page.get_by_label("Lungs").check()
    for _ in range(3):
        page.get_by_role("button", name="Forward 5 seconds").click(delay=300)
    shows(page, "Whole recording")
    shows(page, "Wheeze heard")
    check_accessible(page)
    press(page, "Play again")
    press(page, "Pause")
    shows(page, "Paused.")
    press(page, "Change")

    board, port = os.openpty()
    press(page, "Board on a serial port…")
    page.locator("[name=port]").fill(os.ttyname(port))
    page.get_by_label("Samples a second").fill("4000")
    page.get_by_label("Format").select_option("s16le")
    press(page, "Use it")
    page.get_by_label("Heart", exact=True).first.check()
    sound, done = pcm(heart("murmur", 60)), threading.Event()

    def send():
        for start in range(0, len(sound), 800):
            if not done.wait(0.1):
                os.write(board, sound[start : start + 800])

    (sender := threading.Thread(target=send)).start()
    try:
        expect(page.locator(".scope .mark[data-kind=S1]").last).to_be_attached()
    finally:
        done.set()
        sender.join()
        os.close(board)
        os.close(port)


def test_the_chosen_theme_outlasts_the_run(start_app):
    page = start_app().open(color_scheme="light")
    press(page, "Use the dark theme")
    page.goto(start_app().url)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_the_demonstration_keeps_to_itself(browser, tmp_path, monkeypatch):
    for name in ("TMPDIR", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with App(browser, "--demo") as app:
        page = app.open()
        shows(page, "Simulated: ")
        page.get_by_role("link", name="Examine").click()
        press(page, "Resume SIM-04")
        shows(page, "Listening. Hold still.")
        page.get_by_role("link", name="Patients").click()
        shows(page, "SIM-02")
    assert app.problems == [] and list(tmp_path.rglob("*.json")) == []


def test_it_draws_in_firefox(tmp_path):
    with App(None, "--demo") as app, firefox(tmp_path) as tab:
        tab.do("navigate", url=app.url, wait="complete")
        eventually(lambda: tab.evaluate("!!document.querySelector('.scope .mark[data-kind=S1]')"), 120)
        tab.evaluate("location.hash = '#/examine'")
        eventually(lambda: tab.evaluate("!!document.querySelector('[aria-label^=Resume]')"))
        tab.evaluate("document.querySelector('[aria-label^=Resume]').click()")
        eventually(lambda: tab.evaluate("document.querySelector('.chest .body')?.getBBox().width"))
        assert tab.logged == []


def test_the_time_to_pixels_can_be_measured(browser):
    drawn = to_pixels(lambda: Replay(SimulatedPatient), 1)
    assert drawn.latencies_s and min(drawn.latencies_s) > 0 and drawn.frames_per_s > 0
