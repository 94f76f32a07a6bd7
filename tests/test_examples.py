"""The programs in examples/, run as a user would. The sound is simulated."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from support import ROOT, at_rate, heart, save

EXAMPLES = ROOT / "examples"


def test_the_notebook_gives_a_table_a_viewer_and_one_plot(browser, tmp_path, monkeypatch):
    pytest.importorskip("nbclient")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    command = [sys.executable, "-c", "from nbclient.cli import main; main()", "--output", tmp_path / "run"]
    subprocess.run([*command, EXAMPLES / "folder.ipynb"], check=True, cwd=tmp_path)
    cells = json.loads((tmp_path / "run.ipynb").read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert "6/6" in "".join(line for output in outputs for line in output.get("text", ()))
    table, summary, plot, beats = (output["data"] for output in outputs if "data" in output)
    assert re.findall("present|absent", "".join(table["text/html"])) == ["absent", "absent", "present"] * 2
    assert "image/png" in plot and "systole_s" in "".join(beats["text/html"])

    with browser.new_page() as page:
        page.set_content("".join(summary["text/html"]))
        page.locator("stetho-viewer canvas").first.wait_for()
        assert "murmur heard" in page.inner_text("ul")


def test_the_live_program_hears_a_murmur(stethoscope, tmp_path):
    stethoscope.start()
    murmur = save(tmp_path / "murmur.wav", at_rate(heart("murmur", 30), 4000, 48_000), 48_000)
    command = [sys.executable, EXAMPLES / "live.py", "stetho", "10"]
    stethoscope.begin("play", murmur)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert re.search(r"[78]\d bpm, murmur present", done.stdout) and "verdict='present'" in done.stdout
    unchosen = subprocess.run([*command[:2], "Littmann"], capture_output=True, text=True)
    assert unchosen.returncode == 1 and "USB Stethoscope" in unchosen.stderr


def test_the_service_answers_an_upload_and_refuses_what_is_not_sound(plain):
    with subprocess.Popen(
        [sys.executable, EXAMPLES / "service.py", "0"], stderr=subprocess.PIPE, text=True
    ) as service:
        try:
            address = next(found[0] for line in service.stderr if (found := re.search(r"http://\S+", line)))
            post = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            with post(f"{address}/analyze?mode=lung", plain["wheeze"].read_bytes()) as answer:
                assert json.load(answer)["findings"]["wheeze"]["verdict"] == "present"
            with pytest.raises(urllib.error.HTTPError) as refusal:
                post(f"{address}/analyze", b"not sound")
            with refusal.value as answer:
                assert (answer.code, "not an audio file" in json.load(answer)["error"]) == (400, True)
        finally:
            service.kill()
