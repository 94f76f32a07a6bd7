"""Sounds that are not a body: ESC-10 (Piczak 2015) and the Free Spoken Digit Dataset."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import Recording


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "* - */*.ogg"):
        # Clips cut from one source share the publisher's fold.
        kind = path.parent.name.partition(" - ")[2]
        yield Recording("noise", path, patient=f"esc-{path.name[0]}", source="esc", facts={"kind": kind})
    for path in found(root, "recordings/*.wav"):
        yield Recording("noise", path, path.stem.split("_")[1], source="speech", facts={"kind": "Speech"})
