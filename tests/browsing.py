"""The app as its own process, and pages in headless Chromium."""

import shutil
import signal
from contextlib import ExitStack, contextmanager

import pytest

from support import ROOT, Running, eventually

AXE = ROOT / "node_modules/axe-core/axe.min.js"
PATIENCE_MS = 60_000


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=PATIENCE_MS)
    with api.sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


class App(ExitStack):
    """`stetho app`, running. Its pages gather script errors and breaches of the content policy in `problems`."""

    def __init__(self, browser, *arguments):
        super().__init__()
        self._browser, self.problems = browser, []
        self.running = self.enter_context(Running("app", "--no-browser", *arguments))
        self.callback(self.running.end, signal.SIGTERM)
        self.url = eventually(lambda: self.running.of("app"), 120)[0]["url"]

    def open(self, screen="", width=1280, height=800, **options):
        context = self._browser.new_context(viewport={"width": width, "height": height}, **options)
        self.callback(context.close)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and self.problems.append(line.text))
        page.goto(f"{self.url}#/{screen}")
        return page


@pytest.fixture
def start_app(browser, tmp_path):
    """Starts the app on a records folder, by default `tmp_path / "records"`."""
    with ExitStack() as closing:
        apps = []

        def start(records=tmp_path / "records", *more):
            apps.append(closing.enter_context(App(browser, "--records", records, *more)))
            return apps[-1]

        yield start
        assert [problem for app in apps for problem in app.problems] == []


def check_accessible(page):
    """No axe-core violation, and nothing wider than the window."""
    if not AXE.exists():
        pytest.skip("it needs axe-core: npm install")
    page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate("axe.run()")["violations"]
    assert [
        (one["id"], node["html"], node["failureSummary"]) for one in violations for node in one["nodes"]
    ] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
