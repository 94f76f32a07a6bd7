"""How long Review takes to open a long recording, and to draw each zoom and pan.

The page is timed in headless Chromium, from the click or the key to the end of the frame that shows the result.
The sound is simulated: a heart, with a murmur in every fifth minute.
"""

import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from playwright.sync_api import sync_playwright

from stetho.dsp.resample import Resampler
from stetho.files.storage import WavWriter
from stetho.recordings import analyze
from stetho.records.library import Library
from stetho.records.patient import Patient
from stetho.records.protocol import find_protocol
from stetho.sources import simulator

# Out to the whole recording and in to a tenth of a second, with a pan each way at every step.
KEYS = [key for zoom in "-" * 10 + "+" * 16 for key in (zoom, "PageDown", "PageUp")] + ["0", "n", "b"]
OPEN = """async () => {
  const start = performance.now();
  document.querySelector(".entries a").click();
  const drawn = () => document.querySelector("stetho-viewer")?.shadowRoot.querySelector(".strip path");
  while (!drawn()) await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}"""
PRESS = """async (stage, key) => {
  const start = performance.now();
  stage.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def record(records: Path, minutes: int, rate: int) -> None:
    exam = Library(records).plan(find_protocol("heart"), Patient("long"))
    path, rng = exam.next_take(0), np.random.default_rng(0)
    wav, resampler = WavWriter(path, rate, 2), Resampler(simulator.RATE, rate)
    for minute in range(minutes):
        sound, _ = simulator.heart_sound(rng, "murmur" if minute % 5 == 4 else "normal", 60, 80)
        wav.write(resampler.push(sound.astype(np.float32)))
    wav.close()
    exam.add_take(0, path, analyze(path))
    exam.save()


def page_ms(records: Path, rounds: int) -> tuple[list[float], list[float]]:
    """Each round is a new run of the app, so nothing of the recording is in its memory."""
    openings, moves = [], []
    command = [sys.executable, "-c", "from stetho.cli import main; main()", "app", "--no-browser", "--json"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for _ in range(rounds):
            with subprocess.Popen([*command, "--records", str(records)], stdout=subprocess.PIPE) as app:
                try:
                    page = browser.new_page(viewport={"width": 1600, "height": 1000})
                    page.goto(f"{json.loads(app.stdout.readline())['url']}#/review")
                    page.get_by_text("None yet").wait_for()
                    openings.append(page.evaluate(OPEN))
                    moves += [page.get_by_role("application").evaluate(PRESS, key) for key in KEYS]
                    page.close()
                finally:
                    app.terminate()
    return openings, moves


@click.command(help=__doc__)
@click.option("--minutes", default=60, type=click.IntRange(1, 120), show_default=True)
@click.option(
    "--rate", default=4000, type=click.IntRange(2000, 96_000), show_default=True, help="Of the file."
)
@click.option("--rounds", default=5, type=click.IntRange(1), show_default=True)
def main(minutes: int, rate: int, rounds: int) -> None:
    with TemporaryDirectory() as scratch:
        record(Path(scratch), minutes, rate)
        print(f"{minutes} minutes at {rate} Hz")
        for name, each in zip(("Opening", "A zoom or pan"), page_ms(Path(scratch), rounds), strict=True):
            print(
                f"{name}: median {statistics.median(each):.0f} ms, slowest {max(each):.0f} ms, of {len(each)}"
            )


if __name__ == "__main__":
    main()
