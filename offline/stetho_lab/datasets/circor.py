"""The CirCor DigiScope data set (Oliveira et al. 2021): children's hearts at up to four sites."""

import csv
from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found, located
from stetho_lab.datasets.record import HEART_STATES, DataSet, Murmur, Publisher, Recording, Span

# The publisher's segmentation of this recording is not a segmentation.
_BROKEN_ANNOTATIONS = {"50782_MV_1"}


def _spans(path: Path) -> tuple[Span, ...]:
    if path.stem in _BROKEN_ANNOTATIONS or not path.exists():
        return ()
    rows = [line.split() for line in path.read_text("utf-8").splitlines() if line.strip()]
    spans = (Span(float(a), float(b), HEART_STATES[int(state) - 1]) for a, b, state in rows if state != "0")
    return tuple(sorted(spans))


def _murmur(visit: dict[str, str]) -> Murmur:
    phases = [phase for phase in ("systolic", "diastolic") if visit[f"{phase.title()} murmur timing"]]
    grade = visit["Systolic murmur grading"]
    return Murmur(
        " and ".join(phases), visit["Systolic murmur timing"].lower(), grade != "I/VI" if grade else None
    )


def read(root: Path) -> Iterator[Recording]:
    with located(root, "training_data.csv").open(newline="", encoding="utf-8") as table:
        visits = {row["Patient ID"]: row for row in csv.DictReader(table)}
    for path in found(root, "training_data/*.wav"):
        visit_id, site = path.stem.split("_")[:2]
        visit = {key: "" if value == "nan" else value for key, value in visits[visit_id].items()}
        heard_here = site in visit["Murmur locations"].split("+")
        other_visit = visit["Additional ID"].removesuffix(".0") or visit_id
        yield Recording(
            DATASET,
            path,
            patient=min(visit_id, other_visit),
            findings={"murmur": heard_here} if heard_here or visit["Murmur"] == "Absent" else {},
            unjudgeable=visit["Murmur"] == "Unknown",
            spans=_spans(path.with_suffix(".tsv")),
            category=visit["Murmur"],
            visit=visit_id,
            murmur=_murmur(visit) if heard_here else None,
            groups={
                "site": site,
                "age": visit["Age"],
                "murmur grade": visit["Systolic murmur grading"],
                "loudest site": visit["Most audible location"],
            },
        )


DATASET = DataSet(
    "circor2022",
    "heart",
    "findings",
    Publisher(
        "The CirCor DigiScope Phonocardiogram Dataset, Oliveira et al. 2021",
        "https://physionet.org/content/circor-heart-sound/1.0.3/",
        "Open Data Commons Attribution License 1.0",
        ("https://physionet.org/content/circor-heart-sound/get-zip/1.0.3/",),
        "https://physionet.org/files/circor-heart-sound/1.0.3/SHA256SUMS.txt",
        first_hand=True,
    ),
    read,
    device="CirCor",
    of_children=True,
    calibrates=True,
)
