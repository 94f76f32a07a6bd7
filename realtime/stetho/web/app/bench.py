"""How long sound takes from the audio callback to the app's pixels, in a real browser."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

from stetho.errors import StethoError
from stetho.findings import BOTH
from stetho.live.station import Opened
from stetho.records.library import Library
from stetho.sources.base import Source
from stetho.web.app.server import Server

TO_PIXELS = "callback to pixels"
_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
)
_BROWSER_WAIT_S, _SETTLE_S = 60, 3


class Drawn(NamedTuple):
    latencies_s: list[float]
    """For each block: from its callback until the page has reported the frame after the one that drew its end."""
    frames_per_s: float
    lost_samples: int


@contextmanager
def _headless_browser(url: str, folder: Path) -> Iterator[None]:
    if not (program := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        raise StethoError("it needs Chromium, Chrome or Edge, and none was found")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # it refuses otherwise
    command = [
        program,
        "--headless",
        "--window-size=1280,900",
        f"--user-data-dir={folder}",
        *_QUIET,
        *as_root,
        url,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            yield
        finally:
            browser.terminate()


@contextmanager
def serving(library: Library) -> Iterator[Server]:
    """On a thread of this process."""
    server = Server(library)
    (thread := Thread(target=server.run)).start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def to_pixels(open_source: Callable[[], Source], duration_s: float, mode: str = BOTH) -> Drawn:
    """Shows a paced source on the Listen screen. It raises StethoError if no browser can."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Library(Path(folder, "records"))) as server,
        _headless_browser(server.guard.single_use_url(), Path(folder, "browser")),
    ):
        desk, feed = server.desk, server.feed
        if not feed.visited.wait(_BROWSER_WAIT_S):
            raise StethoError("the browser did not open the app")
        desk.mode, feed.is_timed = mode, True
        desk.open("the benchmark", lambda: Opened("stethoscope", "the benchmark", open_source()))
        give_up_at = time.monotonic() + _BROWSER_WAIT_S
        while not feed.to_pixels_s:
            if time.monotonic() > give_up_at:
                raise StethoError("the page drew no sound")
            time.sleep(0.1)
        time.sleep(_SETTLE_S)
        feed.to_pixels_s.clear()
        frames, started_s = feed.frames, time.monotonic()
        time.sleep(duration_s)
        with desk.running() as station:
            frames_per_s = (feed.frames - frames) / (time.monotonic() - started_s)
            return Drawn(list(feed.to_pixels_s), frames_per_s, station.watcher.lost_samples)
