import os
import re
import shutil
import subprocess
import sys

import pytest

from stetho.hardware.profiles import find_profile
from stetho.records.protocol import find_protocol
from support import ROOT, SCRIPTS

PAGES = [ROOT / "README.md", ROOT / "devices/README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"```(bash|python)\n(.*?)```", page.read_text("utf-8"), re.S)
    )
]


@pytest.mark.parametrize("language, code", EXAMPLES)
def test_the_examples_run(real, tmp_path, language, code):
    for name, kind in {"mitral": "murmur", "aortic": "clear heart", "back": "wheeze"}.items():
        shutil.copy(real[kind], tmp_path / f"{name}.wav")
    command = ["bash", "-ec", code] if language == "bash" else [sys.executable, "-c", code]
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr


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
