"""Draws the README's moving picture from the real app, in Chromium: python docs/draw_demo.py docs/demo.gif"""

import io
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Semaphore

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from stetho.live.practice import PracticePatient
from stetho.live.station import Opened
from stetho.records.library import Library
from stetho.sources.base import Block, Source
from stetho.web.app.bench import serving

WINDOW, PICTURE, STEP_S, COLOURS = (1200, 750), (840, 525), 0.1, 96


class Stepped(Source):
    """Goes on only when told to, so that the picture is the same on a busy machine."""

    def __init__(self, patient):
        self.name, self.rate, self._patient = patient.name, patient.rate, patient
        self._allowed, self._done = Semaphore(0), Semaphore(0)

    def blocks(self):
        waiting, position, size = np.zeros(0, np.float32), 0, round(STEP_S * self.rate)
        for block in self._patient.blocks():
            waiting = np.concatenate([waiting, block.samples])
            while len(waiting) >= size:
                if self._allowed.acquire(timeout=3):
                    yield Block(waiting[:size], position)
                    waiting, position = waiting[size:], position + size
                    self._done.release()
                else:
                    yield Block(waiting[:0], position)

    def advance(self, by_s):
        for _ in range(round(by_s / STEP_S)):
            self._allowed.release()
            self._done.acquire()

    def close(self):
        pass


def frames(page, desk):
    def frame(shown_ms):
        time.sleep(0.2)
        image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        return image.resize(PICTURE, Image.Resampling.LANCZOS), shown_ms

    page.get_by_text("Simulated: ").wait_for()
    source = Stepped(patient := PracticePatient("changing"))
    desk.open("", lambda: Opened("simulated", "Simulated patient", source, practice=patient))
    source.advance(25)
    time.sleep(2)
    source.advance(1)
    for _ in range(24):
        source.advance(STEP_S)
        yield frame(100)

    page.get_by_role("link", name="Examine").click()
    page.get_by_label("Patient id").fill("SIM-05")
    page.keyboard.press("Enter")
    page.get_by_text("Site 1 of 4").wait_for()
    source.advance(15)
    for _ in range(10):
        source.advance(1.5)
        yield frame(450)
    while not desk.station.view().exam.reviewing:
        source.advance(1)
    page.get_by_role("button", name="Next patient").click()

    page.get_by_role("link", name="Patients").click()
    page.get_by_text("SIM-05").first.wait_for()
    page.mouse.move(0, 0)
    yield frame(2200)
    page.goto(f"{page.url.partition('#')[0]}#/review/{desk.library.rows()[0].key}/1")
    time.sleep(5)
    yield frame(2200)


def main(path):
    with (
        TemporaryDirectory() as folder,
        serving(Library(Path(folder), simulated=True)) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=dict(zip(("width", "height"), WINDOW, strict=True)))
        page.set_default_timeout(120_000)
        page.goto(server.url)
        images, shown_ms = zip(*frames(page, server.desk), strict=True)
    # One palette for all, so that what stays still is not stored again.
    sample = Image.fromarray(np.concatenate([images[index] for index in (0, -5, -2, -1)]))
    palette = sample.quantize(COLOURS, Image.Quantize.MEDIANCUT)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=rest, duration=list(shown_ms), loop=0, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
