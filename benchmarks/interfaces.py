"""What a user waits for, through each command and from Python: python benchmarks/interfaces.py DATA"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rich.console import Console

import stetho
from stetho.files.storage import WavWriter
from stetho.live.bench import simulated_sound
from stetho.live.session import Session
from stetho.recordings import load
from stetho.sources.file import find_recordings
from stetho.sources.simulator import SimulatedPatient
from stetho.terminal.dashboard import Dashboard
from stetho.terminal.paint import Painter

SCRIPTS = Path(sys.executable).parent
MODES = ("heart", "lung")


def seconds(work, rounds=5):
    times_s = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - started)
    return float(np.median(times_s))


def command(program, *arguments, rounds=5, **environment):
    line, options = (
        [SCRIPTS / program, *arguments],
        {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL},
    )
    return seconds(lambda: subprocess.run(line, check=True, env=os.environ | environment, **options), rounds)


def simulated(path, mode, rate, length_s):
    sound, wav = simulated_sound(mode, rate, min(length_s, 60)), WavWriter(path, rate, 2)
    for _ in range(max(1, length_s // 60)):
        wav.write(sound)
    wav.close()
    return path


def frame_s(mode):
    session, dashboard = Session(SimulatedPatient(mode), mode), Dashboard(SimulatedPatient.rate)
    painter, watcher, times_s = (
        Painter(Console(force_terminal=True, color_system="truecolor")),
        session.watch(),
        [],
    )

    def draw():
        dashboard.add(watcher.fresh_updates())
        "".join(dashboard.rows(painter, session.view(), (160, 48))).encode()

    for update in session.pipeline.updates(30, longest_s=0.05):
        session.pass_on(update)
        times_s.append(seconds(draw, 1))
    return np.mean(times_s[len(times_s) // 2 :])


def rows(data, work):
    for mode, folder in (("heart", data / "circor2022"), ("lung", data / "icbhi2017")):
        lengths_s = [len(samples) / rate for samples, rate in map(load, find_recordings([folder]))]
        time_s = command("stetho", "analyze", folder, "--mode", mode, "--json", rounds=1)
        yield (
            f"`analyze`, {len(lengths_s):,} real files, {mode}",
            f"{time_s:.1f} s, {sum(lengths_s) / time_s:,.0f} × real time",
        )
    imports_s = command("python", "-c", "import numpy, numba, onnxruntime, av")
    for mode in MODES:
        files = {
            (rate, s): simulated(work / f"{mode}{rate}-{s}.wav", mode, rate, s)
            for rate in (2000, 4000, 44_100, 48_000)
            for s in (5, 20)
        }
        time_s = command("stetho", "analyze", files[4000, 20], "--mode", mode)
        yield (
            f"`analyze`, one 20 s file, {mode}",
            f"{time_s:.2f} s, {time_s / imports_s:.1f} × the libraries' import",
        )
        for length_s in (5, 20):
            times_s = [
                seconds(lambda f=f, m=mode: stetho.analyze(f, m))
                for (_, s), f in files.items()
                if s == length_s
            ]
            yield (
                f"`stetho.analyze`, {length_s} s at 2 / 4 / 44.1 / 48 kHz, {mode}",
                " / ".join(f"{1000 * t:.1f}" for t in times_s) + " ms",
            )
        long_files = (simulated(work / f"{mode}{hours}h.wav", mode, 4000, 3600 * hours) for hours in (1, 10))
        one, ten = (
            command("stetho", "analyze", file, "--mode", mode, "--json", rounds=1) for file in long_files
        )
        yield f"`analyze`, 1 hour / 10 hours, {mode}", f"{one:.1f} / {ten:.1f} s"
        yield f"A dashboard frame at 160×48, {mode}", f"{1000 * frame_s(mode):.1f} ms"
    sites = [simulated(work / f"a_{site}.wav", "heart", 48_000, 20) for site in ("AV", "PV", "TV", "MV")]
    time_s = command("stetho", "report", *sites, "--out", work / "a.html", rounds=1)
    yield "`report`, four 20 s sites", f"{time_s:.2f} s, {(work / 'a.html').stat().st_size / 1e6:.1f} MB"
    yield (
        "`export`, the same",
        f"{command('stetho', 'export', *sites, '--out', work / 'out', rounds=1):.2f} s",
    )
    yield (
        "`--help`, `stetho` / `stetho-lab`",
        " / ".join(f"{command(name, '--help'):.2f}" for name in ("stetho", "stetho-lab")) + " s",
    )
    time_s = command("stetho", "demo", "--duration", "0.1", rounds=1, NUMBA_CACHE_DIR=str(work / "kernels"))
    yield "The first run, which compiles", f"{time_s:.1f} s"


if __name__ == "__main__":
    print("| What | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(Path(sys.argv[1]), Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)
