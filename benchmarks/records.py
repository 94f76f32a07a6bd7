"""How long the list of many examinations takes, in the app and in the terminal, and how long a search does.

The page is timed in headless Chromium, from the click or the key to the frame that shows the rows.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.sync_api import sync_playwright

from stetho.records.library import Library
from stetho.records.simulated import add_simulated_examinations

STETHO = [sys.executable, "-c", "from stetho.cli import main; main()"]
SETTLING_MS = 2000
# Does `act`, and answers with the milliseconds until the frame after the count of examinations has changed.
TIMED = """([act, text]) => new Promise((resolve) => {
  const count = () => document.querySelector(".screen-patients [role=status] span")?.textContent;
  const [before, start] = [act === "search" && count(), performance.now()];
  const watcher = new MutationObserver(() => {
    if (!count() || count() === before) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  const address = location.hash === "#/patients" ? "#/patients/records" : "#/patients";
  if (act === "open") return void (location.hash = address);
  const search = document.querySelector("[type=search]");
  search.value = text;
  search.dispatchEvent(new Event("input"));
})"""


def fill(folder: Path, count: int) -> None:
    """Copies of the simulated examinations, each with its own patient and time. Their takes are links, to save room."""
    originals = Library(folder / "originals", simulated=True)
    add_simulated_examinations(originals)
    rows, now = originals.rows(), datetime.now().astimezone()
    for number in range(count):
        original, copy = Path(rows[number % len(rows)].folder), folder / "records" / f"exam_{number:07}"
        copy.mkdir(parents=True)
        for path in original.glob("*-take*"):
            (copy / path.name).hardlink_to(path)
        started = (now - timedelta(minutes=10 * (count - number))).isoformat(timespec="seconds")
        own = {
            "patient": f"P-{number:06}",
            "name": f"Name {number % 997}",
            "started": started,
            "simulated": False,
        }
        index = json.loads((original / "exam.json").read_bytes()) | own
        (copy / "exam.json").write_text(json.dumps(index), "utf-8")


def terminal_s(*arguments: object) -> float:
    start_s = time.perf_counter()
    subprocess.run([*STETHO, "records", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start_s


def page_ms(records: Path, rounds: int) -> dict[str, list[float]]:
    """Each round is a new run of the app, which has only the index on disk to go by."""
    times_ms = defaultdict(list)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for _ in range(rounds):
            command = [*STETHO, "app", "--no-browser", "--json", "--records", str(records)]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as app:
                try:
                    page = browser.new_page()
                    page.goto(json.loads(app.stdout.readline())["url"])
                    page.wait_for_selector("h1", state="attached")
                    for when in ("while the models load", "later"):
                        times_ms[f"The list, in the app, {when}"].append(page.evaluate(TIMED, ["open", ""]))
                        page.wait_for_timeout(SETTLING_MS)
                    for text in ("P-000012", "murmur", "name 42", "wheeze p-0", "nobody", ""):
                        times_ms["A search, in the app"].append(page.evaluate(TIMED, ["search", text]))
                    page.close()
                finally:
                    app.terminate()
    return times_ms


@click.command(help=__doc__)
@click.option("--examinations", default=10_000, type=click.IntRange(50), show_default=True)
@click.option("--rounds", default=5, type=click.IntRange(1), show_default=True)
def main(examinations: int, rounds: int) -> None:
    with TemporaryDirectory() as scratch:
        fill(Path(scratch), examinations)
        records = Path(scratch, "records")
        print(f"{examinations:,} examinations")
        print(f"Reading them all once, with no index: {terminal_s(records):.1f} s")
        times_ms = {"The list, in the terminal": [1000 * terminal_s(records) for _ in range(rounds)]}
        times_ms |= page_ms(records, rounds)
        for name, each in times_ms.items():
            print(
                f"{name}: median {statistics.median(each):.0f} ms, slowest {max(each):.0f} ms, of {len(each)}"
            )


if __name__ == "__main__":
    main()
