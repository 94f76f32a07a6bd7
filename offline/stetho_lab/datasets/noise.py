"""Sounds that are not a body: ESC-10 (Piczak 2015) and the Free Spoken Digit Dataset."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher, Recording


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "* - */*.ogg"):
        # Clips cut from one source share the publisher's fold.
        kind = path.parent.name.partition(" - ")[2]
        yield Recording(DATASET, path, patient=f"esc-{path.name[0]}", source="esc", groups={"kind": kind})
    for path in found(root, "recordings/*.wav"):
        yield Recording(DATASET, path, path.stem.split("_")[1], source="speech", groups={"kind": "Speech"})


DATASET = DataSet(
    "noise",
    None,
    "noise",
    Publisher(
        "ESC-10, Piczak 2015, and the Free Spoken Digit Dataset",
        "https://github.com/karolpiczak/ESC-10 and https://github.com/Jakobovski/free-spoken-digit-dataset",
        "CC BY 3.0 and CC BY-SA 4.0",
        (
            "https://github.com/karolpiczak/ESC-10/archive/ba074f080951b4d289adf406f0e3e0102d66d832.zip",
            "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/refs/heads/master.zip",
        ),
    ),
    read,
)
