"""The Respiratory Rate Database of the Universities of Jaén and Oviedo: healthy adults at paced rates."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher, Recording

_HOME = "https://github.com/QHPC-SP-Research-Lab/Respiratory-Rate-Database"
_WITH_ASTHMA = "2023042619451"


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "Dataset */*/*.wav"):
        yield Recording(
            DATASET,
            path,
            patient=path.stem,
            source="Thinklabs" if "Thinklabs" in path.parts[-3] else "ESP32",
            # Nobody labelled the sounds. That they hold no finding is our inference from these people's health.
            findings={} if path.stem == _WITH_ASTHMA else {"wheeze": False, "crackles": False},
            breaths_per_min=float(path.parent.name),
        )


DATASET = DataSet(
    "rrujo",
    "lung",
    "findings",
    Publisher(
        "Respiratory Rate Database, Universities of Jaén and Oviedo",
        _HOME,
        "MIT",
        (f"{_HOME}/archive/33c3afe2d2d97204031f4f833042f9ca1dde3c85.zip",),
        first_hand=True,
    ),
    read,
)
