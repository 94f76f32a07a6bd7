"""The Donate-a-cry corpus: infants crying, recorded on phones."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher, Recording

_HOME = "https://github.com/gveres/donateacry-corpus"
_UPLOADER_LETTERS = 36


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "donateacry_corpus_cleaned*/*/*.wav"):
        yield Recording(
            DATASET, path, path.name[:_UPLOADER_LETTERS].lower(), source="cry", groups={"kind": "Crying"}
        )


DATASET = DataSet(
    "donateacry",
    None,
    "noise",
    Publisher(
        "The Donate-a-cry corpus",
        _HOME,
        "Open Database License 1.0",
        (f"{_HOME}/archive/6baf5aca0460964ad072653585837f968a87c2af.zip",),
        first_hand=True,
    ),
    read,
)
