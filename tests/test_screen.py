"""The screens, in a real pseudo-terminal."""

import os

import pytest
from rich.console import Console
from rich.text import Text

from stetho.live.session import Session
from stetho.sources.file import FileSource
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.paint import Painter
from support import heart, lung, moving, pcm, read_pcm, save
from terminals import terminal


@pytest.mark.parametrize("size", [(60, 20), (80, 24), (160, 48), (701, 90)])
@pytest.mark.parametrize("colours", ["truecolor", None])
@pytest.mark.parametrize(
    "mode, sound, words",
    [
        ("heart", heart("murmur"), "▲ MURMUR HEARD"),
        ("lung", lung("wheeze"), "▲ WHEEZE HEARD"),
        ("both", heart("murmur"), "Also listening in lung mode"),
    ],
)
def test_the_dashboard_fills_the_window_exactly(size, colours, mode, sound, words, tmp_path):
    session = Session(FileSource(save(tmp_path / "a.wav", sound)), mode)
    session.source.name, watcher, dashboard = "心音\x1b[2J.wav", session.watch(), Dashboard(4000)
    session.run()
    dashboard.add(watcher.fresh_updates())
    painter = Painter(Console(color_system=colours, force_terminal=True))
    rows = [Text.from_ansi(row) for row in dashboard.rows(painter, session.view(), size)]
    assert [row.cell_len for row in rows] == [size[0]] * size[1]
    text = "\n".join(row.plain for row in rows)
    assert r"\x1b[2J" in text and "Not a medical device" in text and words in text


@pytest.mark.unix
def test_replay_keys(tmp_path):
    with terminal("replay", save(tmp_path / "a.wav", heart("murmur", 300))) as press:
        press("", "Heart rate")
        press(" ", "paused")
        press("\x1b[C" * 13, " 1:0")
        press("", "MURMUR HEARD")
        press("\x1b[D" * 20, " 0:00")
        press("?", "half the speed")
        press("] ", "2 × speed")
        press("q", "  heart rate ")


def test_the_input_is_chosen_and_the_mode_switched_without_breaking_the_recording(stethoscope, tmp_path):
    stethoscope.start()
    with terminal("listen", "--record", tmp_path / "a.wav") as press:
        press("", "Which input")
        press("0\n", "recording")
        press("m", "Breath rate")
        size = (tmp_path / "a.wav").stat().st_size
        press("", lambda: (tmp_path / "a.wav").stat().st_size > size + 200_000)
        press("q", "  breath rate ")
    samples, rate = read_pcm(tmp_path / "a.wav")
    assert len(samples) >= 2 * rate and len(list(tmp_path.glob("*.wav"))) == 1


@pytest.mark.unix
def test_an_examination_by_its_keys_while_sound_is_piped_in(tmp_path):
    theirs, ours = os.pipe()
    arguments = ("exam", "--stdin", "--rate", 4000, "--format", "s16le", "--out", tmp_path / "e")
    with open(theirs) as source, open(ours, "wb", 0) as pipe, terminal(*arguments, stdin=source) as press:  # noqa: PTH123
        press("", "Place the chestpiece here")
        press("nquiet <room>", "quiet <room>_")
        press("\n2", "PULMONIC")
        pipe.write(pcm(heart("murmur")) + pcm(moving()))
        press("", "Pulmonic: murmur heard")
        press("sss", "Review the results")
        press("\x1b[C", "Heard at: Pulmonic")
        press("x", "Why set take1 aside?")
        press("the wrong child\n", "take that was set aside at: Pulmonic")
        press("\n", "The report to send")
    page = (tmp_path / "e/report.html").read_text()
    assert "quiet &lt;room&gt;" in page and "Skipped: Aortic, Tricuspid, Mitral" in page
    assert "Reason: the wrong child" in page and "Murmur: unsure" in page
