"""Long runs, on Linux.

python benchmarks/endurance.py live MINUTES    the virtual stethoscope, the dashboard and the recorder
python benchmarks/endurance.py day             24 hours through the Analyzer at full speed
"""

import json
import os
import pty
import subprocess
import sys
import tempfile
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from virtual_device import RATE, stethoscope

from stetho import Analyzer
from stetho.live.bench import simulated_sound
from stetho.recordings import load


def memory_mb(pid="self"):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def drain(terminal):
    with suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass


def live(folder, play):
    environment = os.environ | {"TERM": "xterm-256color"}
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (48, 160))
    threading.Thread(target=drain, args=(ours,), daemon=True).start()
    arguments = ["listen", "--device", "Stethoscope", "--rate", str(RATE), "--record", folder / "heard.wav"]
    stetho = subprocess.Popen(
        [Path(sys.executable).parent / "stetho", *arguments], stdin=theirs, stdout=theirs, env=environment
    )
    time.sleep(15)
    player, memory = subprocess.Popen(play), []
    while player.poll() is None:
        time.sleep(5)
        memory.append(memory_mb(stetho.pid))
    time.sleep(2)
    stetho.terminate()
    stetho.wait()
    played, heard = (np.trim_zeros(load(folder / f"{name}.wav")[0]) for name in ("played", "heard"))
    print("Gaps:", json.loads((folder / "heard.json").read_text())["gaps"])
    print("The recording equals what was played:", np.array_equal(played, heard))
    print(
        f"MB after a minute, median, and at the end: {np.round([memory[11], np.median(memory), memory[-1]])}"
    )


def day():
    analyzer, minute, hours = (
        Analyzer("heart", 44_100),
        simulated_sound("heart", 44_100, 61)[: 60 * 44_100],
        [],
    )
    for hour in range(24):
        started = time.process_time()
        for _ in range(60):
            events = analyzer.push(minute).events
        hours.append(
            (time.process_time() - started, memory_mb(), np.array([e.start_s for e in events]) - 3600 * hour)
        )
    print(
        f"First and last hour: {hours[0][0]:.2f} and {hours[-1][0]:.2f} s, {hours[0][1]:.0f} and {hours[-1][1]:.0f} MB"
    )
    print(f"Largest drift of an event: {1000 * np.abs(hours[-1][2] - hours[0][2]).max():.1f} ms")


if sys.argv[1] == "day":
    day()
else:
    with (
        tempfile.TemporaryDirectory() as name,
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy,
    ):
        try:
            os.setpriority(os.PRIO_PROCESS, busy.pid, 19)  # it takes whatever is idle
            with stethoscope(Path(name), int(sys.argv[2])) as play:
                live(Path(name), play)
        finally:
            busy.kill()
