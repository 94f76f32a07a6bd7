"""RespiratoryDatabase@TR (Altan and Kutlu): adults with COPD. Most files start with a cough.

Many hold wheezes and crackles with no label, so they teach only coughs and what a chest sounds like.
"""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Recording, mendeley


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "H*_[LR]?.wav"):
        yield Recording(DATASET, path, patient=path.stem.split("_")[0])


DATASET = DataSet(
    "respiratory_tr",
    "lung",
    "coughs",
    mendeley("RespiratoryDatabase@TR, Altan and Kutlu", "p9z4h98s6j", 1),
    read,
)
