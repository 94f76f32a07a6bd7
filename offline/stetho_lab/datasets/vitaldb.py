"""The VitalDB Arrhythmia Database (Eun et al. 2025): ECG beat times of patients in surgery. It has no sound."""

import csv
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher, Recording

if TYPE_CHECKING:
    from stetho.arrays import Doubles

SINUS, FIBRILLATION = "N", "AFIB/AFL"  # flutter, which can be regular, is merged into the second
NEARLY_PATTERNLESS = ("MAT", "Unclassifiable")  # neither is taught as having a pattern
_HOME = "https://github.com/vitaldb/arrdb"
_LONGEST_BEAT_S = 3.0


def read(root: Path) -> Iterator[Recording]:
    for path in found(root, "Annotation_file_*.csv"):
        yield Recording(DATASET, path, patient=path.stem.rpartition("_")[2])


def rhythms(recording: Recording) -> "Iterator[tuple[str, Doubles]]":
    """Each unbroken run of one rhythm: its label, and the seconds from beat to beat."""
    import numpy as np  # `--help` lists the data sets, and must be quick

    with recording.path.open(newline="", encoding="utf-8-sig") as table:
        beats = [
            row
            for row in csv.DictReader(table)
            if row["beat_type"] in ("N", "S", "V") or row["bad_signal_quality"] == "True"
        ]
    for (rhythm, bad), run in groupby(beats, lambda row: (row["rhythm_label"], row["bad_signal_quality"])):
        if bad != "True" and rhythm not in ("", "Noise"):
            intervals_s = np.diff([float(row["time_second"]) for row in run])
            breaks = np.flatnonzero((intervals_s <= 0) | (intervals_s > _LONGEST_BEAT_S))
            yield from ((rhythm, part[1:]) for part in np.split(intervals_s, breaks) if len(part) > 2)


DATASET = DataSet(
    "vitaldb_arrhythmia",
    "heart",
    "rhythms",
    Publisher(
        "VitalDB Arrhythmia Database, Eun et al. 2025",
        _HOME,
        "MIT",
        (f"{_HOME}/archive/dccaf305042b221bf5fe9eef702e4905205a4a5b.zip",),
        first_hand=True,
    ),
    read,
)
