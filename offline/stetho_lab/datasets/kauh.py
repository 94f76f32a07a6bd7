"""King Abdullah University Hospital's lung sounds (Fraiwan et al. 2021), each under three filters."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Recording, mendeley

# Labelled normal, but they hold asthma patients' audio.
_MISLABELLED = {"BP100", "DP100", "EP76"}
_FILTERS = {"B": "bell", "D": "diaphragm", "E": "extended"}


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "[BDE]P*.wav"):
        name, description = path.stem.split("_", 1)
        if name in _MISLABELLED:
            continue
        diagnosis, sound = description.lower().split(",")[:2]
        yield Recording(
            DATASET,
            path,
            patient=name[2:],
            source=_FILTERS[name[0]],
            test_only=True,
            findings={"wheeze": "w" in sound.split(), "crackles": bool({"c", "crep"} & set(sound.split()))},
            category=diagnosis.strip(),
        )


DATASET = DataSet(
    "kauh",
    "lung",
    "test",
    mendeley("Lung sounds of King Abdullah University Hospital, Fraiwan et al. 2021", "jwyy9np4gv", 3),
    read,
    device="Littmann 3200 (KAUH)",
)
