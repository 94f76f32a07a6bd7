import re

import pytest

from stetho.hardware.profiles import find_profile
from stetho.records.protocol import find_protocol
from support import ROOT, examples_in, run_example

PAGES = [ROOT / "README.md", ROOT / "devices/README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(examples_in(page.read_text("utf-8")))
]


@pytest.mark.parametrize("language, code", EXAMPLES)
def test_the_examples_run(plain, tmp_path, language, code):
    run_example(language, code, plain, tmp_path)


@pytest.mark.parametrize(
    "page, read", [("devices/README.md", find_profile), ("docs/first-use.md", find_protocol)]
)
def test_the_yaml_examples_load(tmp_path, page, read):
    (tmp_path / "a.yaml").write_text(
        re.search(r"```yaml\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]
    )
    assert read(str(tmp_path / "a.yaml")).name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
