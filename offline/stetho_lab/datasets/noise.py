"""Sounds that are not a body: ESC-10 (Piczak 2015) and the Free Spoken Digit Dataset."""

import csv
from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher, Recording


def _clips_of_esc50(root: Path, in_esc10: bool) -> dict[Path, str]:
    """With their kinds. Those outside ESC-10 are not for commercial use, and some are of breathing."""
    if not (tables := found(root, "meta/esc50.csv")):
        return {}
    rows = csv.DictReader(tables[0].read_text("utf-8").splitlines())
    kinds = {row["filename"]: row["category"] for row in rows if (row["esc10"] == "True") == in_esc10}
    return {
        path: kinds[path.name] for path in found(tables[0].parents[1], "audio/*.wav") if path.name in kinds
    }


def read(root: Path) -> Iterator[Recording]:
    clips = {path: path.parent.name.partition(" - ")[2] for path in found(root, "0?? - */*.ogg")}
    for path, kind in (clips or _clips_of_esc50(root, in_esc10=True)).items():
        # Clips cut from one source share the publisher's fold.
        yield Recording(DATASET, path, patient=f"esc-{path.name[0]}", source="esc", groups={"kind": kind})
    for path in found(root, "recordings/*.wav"):
        yield Recording(DATASET, path, path.stem.split("_")[1], source="speech", groups={"kind": "Speech"})


DATASET = DataSet(
    "noise",
    None,
    "noise",
    Publisher(
        "ESC-10, Piczak 2015, and the Free Spoken Digit Dataset",
        "https://github.com/karolpiczak/ESC-50 and https://github.com/Jakobovski/free-spoken-digit-dataset",
        "CC BY 3.0 and CC BY-SA 4.0",
        (
            # A commit from before the move: the very clips that the models heard, and no others.
            "https://github.com/karolpiczak/ESC-10/archive/ba074f080951b4d289adf406f0e3e0102d66d832.zip",
            "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/26eb9aaf76e81b692f806f9140c2d2777410d7a1.zip",
        ),
        first_hand=True,
    ),
    read,
    unwanted=lambda root: _clips_of_esc50(root, in_esc10=False),
)
