"""`listen --json` beside a stream whose callback does nothing, on Linux: python benchmarks/live_cpu.py [SECONDS]"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from virtual_device import NAME, RATE, stethoscope

IDLE = f"""
import sounddevice, time
with sounddevice.RawInputStream({RATE}, {RATE // 50}, "{NAME}", 1, "int16", 0.04, callback=lambda *_: None):
    time.sleep(1e6)
"""
LISTEN = [Path(sys.executable).parent / "stetho", "listen", "--json", "--device", NAME, "--rate", str(RATE)]
SETTLING_S = 8


def cpu_s(process):
    """To the nanosecond, over all its threads."""
    return (
        sum(
            int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")
        )
        / 1e9
    )


def shares(command, output, duration_s):
    """Of a core. Both run at once, on the same sound."""
    both = [subprocess.Popen(line, stdout=output) for line in (command, [sys.executable, "-c", IDLE])]
    time.sleep(SETTLING_S)
    before_s = np.array([cpu_s(one) for one in both])
    time.sleep(duration_s)
    used_s = [cpu_s(one) for one in both] - before_s
    for process in both:
        process.terminate()
        process.wait()
    return used_s / duration_s


if __name__ == "__main__":
    duration_s = int(sys.argv[1]) if sys.argv[1:] else 40
    with tempfile.TemporaryDirectory() as folder, stethoscope(Path(folder), 2 + duration_s // 60) as play:
        subprocess.Popen(play, stderr=subprocess.DEVNULL)
        with Path(folder, "lines").open("w+") as output:
            ours, idle = shares(LISTEN, output, duration_s)
            output.seek(0)
            assert '"S1"' in output.read(), "it heard no heart"
    print(f"listen --json: {ours:.2%} of a core; an idle stream: {idle:.2%}; {ours / idle:.1f} ×")
