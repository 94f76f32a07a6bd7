"""PhysioNet/CinC Challenge 2016 (Liu et al. 2016): mostly adults, from six sources, a to f."""

import csv
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from stetho_lab.datasets.layout import found, located
from stetho_lab.datasets.record import HEART_STATES, DataSet, Publisher, Recording, Span

if TYPE_CHECKING:
    from stetho.arrays import Doubles

_RATE_HZ = 2000
_VALVE_DISEASE = {"MVP", "AD", "AS", "MR"}


def _spans(path: Path) -> tuple[Span, ...]:
    if not path.exists():
        return ()
    from scipy.io import matlab  # the table of data sets is also read without the lab's extra

    try:
        rows = matlab.loadmat(path, simplify_cells=True)["state_ans"]
    except matlab.MatReadError as error:
        raise ValueError(error) from None
    return tuple(
        Span((int(start) - 1) / _RATE_HZ, (int(end) - 1) / _RATE_HZ, str(state))
        for (start, state), (end, _) in pairwise(rows)
        if str(state) in HEART_STATES
    )


def _patient(source: str, name: str, row: dict[str, str]) -> str:
    """Sources c, d and f publish no key, so each of their recordings stands alone."""
    if source == "a" and (prefix := re.match(r"C\d+", row.get("Original record name", ""))):
        return f"a-{prefix[0]}"
    if source == "b" and row.get("Subject ID"):
        return f"b-{row['Subject ID']}"
    if source == "e" and row.get("# Raw record"):
        return f"e-{row['Diagnosis'].strip()}-{row['# Raw record']}"
    return name


def _murmur(source: str, diagnosis: str, abnormal: bool, row: dict[str, str]) -> dict[str, bool]:
    """Abnormal is not murmur: in b and e it means coronary disease."""
    if source == "b":
        mark = next((value for key, value in row.items() if key.startswith("Murmurs")), "")[:1]
        return {"2": {"murmur": False}, "4": {"murmur": True}}.get(mark, {})
    if diagnosis in _VALVE_DISEASE:
        return {"murmur": True}
    return {} if abnormal else {"murmur": False}


def ecg_intervals_s(recording: Recording) -> "Doubles | None":
    """From R peak to R peak, for the recordings of source a that have an ECG beside them."""
    import numpy as np
    from sleepecg import detect_heartbeats

    path = recording.path.with_suffix(".dat")
    return (
        np.diff(detect_heartbeats(np.fromfile(path, "<i2").astype(float), _RATE_HZ)) / _RATE_HZ
        if path.exists()
        else None
    )


def read(root: Path) -> Iterator[Recording]:
    appendix_path = located(root, "Online?Appendix_training?set.csv")
    notes = appendix_path.parent
    with appendix_path.open(newline="", encoding="latin-1") as table:
        appendix = {row["Challenge record name"]: row for row in csv.DictReader(table)}
    # The publisher's validation/ folder only holds copies of these.
    for folder in dict.fromkeys(path.parent for path in found(root, "training-?/*.wav")):
        source = folder.name[-1]
        reference = (notes / "updated" / folder.name / "REFERENCE_withSQI.csv").read_text("utf-8")
        for name, label, quality in csv.reader(reference.split()):
            if not (path := folder / f"{name}.wav").exists():
                continue
            row, abnormal = appendix.get(name, {}), label == "1"
            diagnosis = row.get("Diagnosis", "").strip()
            yield Recording(
                DATASET,
                path,
                patient=_patient(source, name, row),
                source=source,
                findings=_murmur(source, diagnosis, abnormal, row),
                unjudgeable=quality == "0",
                spans=_spans(notes / "hand_corrected" / f"{folder.name}_StateAns" / f"{name}_StateAns.mat"),
                spans_doubtful=quality == "0",
                category="abnormal" if abnormal else "normal",
                groups={"diagnosis": diagnosis},
            )


DATASET = DataSet(
    "physionet2016",
    "heart",
    "findings",
    Publisher(
        "PhysioNet/Computing in Cardiology Challenge 2016, Liu et al. 2016",
        "https://physionet.org/content/challenge-2016/1.0.0/",
        "Open Data Commons Attribution License 1.0",
        tuple(
            f"https://physionet.org/files/challenge-2016/1.0.0/{name}.zip"
            for name in ("training", "annotations")
        ),
        known_sums=(
            ("training.zip", "e750fbfd0ca60288f44eb45e4065b356defb821f249baa28b8cb02b576ae6dcb"),
            ("annotations.zip", "142e265049e33136f9d9da6886a88f0a2401be674988aa6a6cfaef7ff55a1f0b"),
        ),
    ),
    read,
)
