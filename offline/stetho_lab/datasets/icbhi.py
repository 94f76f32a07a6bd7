"""The ICBHI 2017 respiratory sound database (Rocha et al. 2019): annotated breath cycles, four devices."""

from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found, located
from stetho_lab.datasets.record import DataSet, Publisher, Recording, Span, breath_label, lung_findings


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("utf-8").splitlines() if line.strip()]


def _without_device(name: str) -> str:
    """The split file names the wrong device for one recording."""
    return name.rsplit("_", 1)[0]


def read(root: Path) -> Iterator[Recording]:
    parts = {
        _without_device(name): part for name, part in _rows(located(root, "ICBHI_challenge_train_test.txt"))
    }
    diagnoses = {row[0]: row[1] for row in _rows(located(root, "ICBHI_Challenge_diagnosis.txt"))}
    # Two patients are on both sides of the official split, and must not be trained on.
    tested = {name.split("_")[0] for name, part in parts.items() if part == "test"}
    for path in found(root, "*.wav"):
        patient, *_, device = path.stem.split("_")
        spans = tuple(
            Span(float(start), float(end), breath_label(wheeze == "1", crackles == "1"))
            for start, end, crackles, wheeze in _rows(path.with_suffix(".txt"))
        )
        yield Recording(
            DATASET,
            path,
            patient=patient,
            source=device,
            test_only=patient in tested,
            findings=lung_findings(spans),
            spans=spans,
            category=diagnoses[patient],
            groups={"part": parts[_without_device(path.stem)]},
        )


DATASET = DataSet(
    "icbhi2017",
    "lung",
    "findings",
    Publisher(
        "ICBHI 2017 Respiratory Sound Database, Rocha et al. 2019",
        "https://bhichallenge.med.auth.gr/ICBHI_2017_Challenge",
        "freely available for research",
        tuple(
            f"https://bhichallenge.med.auth.gr/sites/default/files/ICBHI_final_database/ICBHI_{name}"
            for name in ("Challenge_diagnosis.txt", "challenge_train_test.txt", "final_database.zip")
        ),
    ),
    read,
    whole_cycles=True,
)
