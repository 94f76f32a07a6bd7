"""The app in headless Chromium, with the virtual stethoscope. Linux only.

python benchmarks/app.py pixels [SECONDS]   from the audio callback to the screen
python benchmarks/app.py live [MINUTES]     lost samples, and the memory of the server and the page
python benchmarks/app.py start [RUNS]       from the command to the first screen
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from virtual_device import NAME, RATE, stethoscope

from stetho.files.storage import write_new
from stetho.hardware.profiles import user_folder
from stetho.live.inputs import Input
from stetho.recordings import load
from stetho.web.app.bench import to_pixels


@contextmanager
def app(folder):
    command = [Path(sys.executable).parent / "stetho", "app", "--records", folder, "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield psutil.Process(server.pid), json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        yield browser


def pixels(folder, seconds=60):
    with stethoscope(folder, seconds // 60 + 2) as play:
        player = subprocess.Popen(play, stderr=subprocess.DEVNULL)
        drawn = to_pixels(lambda: Input(None, NAME).open(for_ears=True)[0], seconds)
    player.wait()
    p50, p99, most = 1000 * np.percentile(drawn.latencies_s, [50, 99, 100])
    print(
        f"Callback to pixels, {len(drawn.latencies_s)} blocks: p50 {p50:.0f}, p99 {p99:.0f}, most {most:.0f} ms"
    )
    print(f"{drawn.frames_per_s:.1f} frames a second; {drawn.lost_samples} samples lost")


def live(folder, minutes=30):
    with stethoscope(folder, minutes) as play, chromium() as browser, app(folder) as (server, url):
        # At the device's own rate nothing resamples, so the recording can be compared with what was played.
        profile = f"version: 1\nname: virtual\nmatches: [{NAME}]\nrate_hz: {RATE}\n"
        write_new(user_folder() / "virtual.yaml", profile)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(url)
        page.get_by_role("button", name=f"Use {NAME}").click()
        page.get_by_role("button", name="Record", exact=True).click(timeout=120_000)
        page.get_by_role("button", name="Stop recording").wait_for()
        tools, everything = page.context.new_cdp_session(page), browser.new_browser_cdp_session()
        processes = everything.send("SystemInfo.getProcessInfo")["processInfo"]
        renderers = [psutil.Process(one["id"]) for one in processes if one["type"] == "renderer"]
        player, rows = subprocess.Popen(play), []
        server.cpu_percent()
        while player.poll() is None:
            time.sleep(10)
            tools.send("HeapProfiler.collectGarbage")
            sizes = server.memory_info().rss, max(one.memory_info().rss for one in renderers)
            heap, nodes = (
                tools.send("Runtime.getHeapUsage")["usedSize"],
                tools.send("Memory.getDOMCounters")["nodes"],
            )
            rows.append([*np.divide([*sizes, heap], 1e6), nodes])
        print(f"The server used {server.cpu_percent():.0f}% of a core")
        time.sleep(2)
        page.get_by_role("button", name="Stop recording").click()
        page.get_by_text("The recording is saved").wait_for()
    [path] = (folder / "recordings").glob("*.wav")
    played, heard = (np.trim_zeros(load(one)[0]) for one in (folder / "played.wav", path))
    print("Gaps:", json.loads(path.with_suffix(".json").read_text())["gaps"])
    # On a busy machine the player falls behind, and the virtual device then fills in zeros.
    print("Every sample played is in the recording:", np.array_equal(played[played != 0], heard[heard != 0]))
    print("Samples recorded, less those played:", len(heard) - len(played))
    for name, values in zip(
        ("Server, MB", "Page, MB", "Its scripts' heap, MB", "Its nodes"), np.transpose(rows), strict=True
    ):
        early, middle, last = values[min(5, len(values) - 1)], values[len(values) // 2], values[-1]
        print(f"{name}: {early:.1f} after a minute, {middle:.1f} halfway, {last:.1f} at the end")


def start(folder, runs=7):
    times_s = []
    with stethoscope(folder, 0), chromium() as browser:
        for _ in range(runs):
            page, started = browser.new_page(), time.perf_counter()
            with app(folder) as (_, url):
                page.goto(url, wait_until="commit")
                button = page.get_by_role("button", name=f"Use {NAME}")
                while not button.count():  # Playwright's own waits look ever more seldom
                    time.sleep(0.02)
                shown_s = time.perf_counter() - started
                button.click()
                page.get_by_text("Last 5 seconds").wait_for(timeout=120_000)
                times_s.append((shown_s, time.perf_counter() - started))
            page.close()
    shown_s, heard_s = np.median(times_s, axis=0)
    print(
        f"Median of {runs}: the first screen, with its inputs listed, in {shown_s:.2f} s; live sound in {heard_s:.2f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name, XDG_CACHE_HOME=name)
        {"pixels": pixels, "live": live, "start": start}[sys.argv[1]](Path(name), *map(int, sys.argv[2:]))
