"""Teaching clips of three beats (Yaseen et al. 2018). They have no licence, so they are never trained on."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Murmur, Publisher, Recording

_PHASES = {"AS": "systolic", "MR": "systolic", "MVP": "systolic", "MS": "diastolic"}


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "New_*_*.wav"):
        kind = path.stem.split("_")[1]
        murmur = Murmur(_PHASES[kind]) if kind in _PHASES else None
        yield Recording(
            DATASET,
            path,
            path.stem,
            test_only=True,
            findings={"murmur": bool(murmur)},
            category=kind,
            murmur=murmur,
        )


DATASET = DataSet(
    "yaseen2018",
    "heart",
    "test",
    Publisher("Heart sound clips of Yaseen et al. 2018", "https://doi.org/10.3390/app8122344", "none stated"),
    read,
    inside="checks",
)
