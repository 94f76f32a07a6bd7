"""The real Windows wheels under Wine, in a console and on the virtual stethoscope.

tests/other-platforms makes the folder that STETHO_WINE names.
"""

import os
import subprocess
from pathlib import Path

import pytest

from support import Running, at_rate, eventually, heart, messages, read_pcm, run, save
from terminals import terminal

DEVICE = ("--device", "PulseAudio")  # Wine's name for the virtual stethoscope


@pytest.fixture
def windows(monkeypatch, tmp_path):
    if not os.environ.get("STETHO_WINE"):
        pytest.skip("it needs a Windows Python in STETHO_WINE")
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", f"Z:{tmp_path}/user")
    return Path(os.environ["STETHO_WINE"], "stetho")


@pytest.fixture
def murmur(stethoscope, tmp_path):
    stethoscope.start()
    sound = at_rate(heart("murmur", 200, 100), 4000, 48_000)
    stethoscope.begin("play", save(tmp_path / "murmur.wav", sound, 48_000))


def test_live_sound_is_judged_and_recorded(windows, murmur, tmp_path):
    refused = run("listen", "--device", "nope", program=windows)
    assert refused.returncode == 2 and "no device matches 'nope'" in refused.stderr
    done = run(
        "listen", *DEVICE, "--duration", 8, "--json", "--record", "心音.wav", program=windows, cwd=tmp_path
    )
    assert (
        messages(done)[-1]["findings"]["murmur"]["verdict"] == "present" and "Saved 心音.wav" in done.stderr
    )
    assert len(read_pcm(tmp_path / "心音.wav")[0]) == 8 * 48_000


def test_an_examination_in_a_console(windows, murmur, tmp_path):
    with terminal("exam", *DEVICE, "--out", tmp_path / "e", program=windows) as press:
        press("", "┌─ From the front ─")
        press("", "Aortic: murmur heard")
        press("nà 心", "Note, then Enter")
        press("\rq", "The report to send")
    assert "à 心" in (tmp_path / "e/report.html").read_text("utf-8")


def test_the_app_examines_a_patient(windows, murmur, browser, tmp_path):
    arguments = ("app", "--no-browser", "--records", tmp_path / "记录")
    with Running(*arguments, program=windows, stderr=subprocess.PIPE) as app, browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(eventually(lambda: app.of("app"), 120)[0]["url"] + "#/examine")
        page.get_by_label("Patient id").fill("Zoë-1")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Use PulseAudio").click()
        eventually(lambda: list(tmp_path.glob("记录/*/01-aortic-take1.json")), 120)
    # No verdict is asked for: on a busy machine Wine loses sound, and each gap ends a take.
    [row] = messages(run("records", tmp_path / "记录", "--json", program=windows))
    assert row["patient"] == "Zoë-1" and "S1" in min(tmp_path.glob("记录/*/01-*.json")).read_text("utf-8")
