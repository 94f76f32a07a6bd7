"""SPRSound (Zhang et al. 2022): children's lungs, with timed events and a label for each recording."""

import json
from collections.abc import Iterator
from pathlib import Path

from stetho_lab.datasets.layout import found, located
from stetho_lab.datasets.record import DataSet, Publisher, Recording, Span, breath_label, lung_findings

_HOME = "https://github.com/SJTU-YONGFU-RESEARCH-GRP/SPRSound"
# Rhonchi and stridor are continuous sounds too, and the data set groups them with wheezes.
_CONTINUOUS = ("Wheeze", "Rhonchi", "Stridor")
_PARTS = {
    "train": ("train2022_json", "train2022_wav"),
    "intra": ("test2022_json/intra_test_json", "test2022_wav"),
    "inter": ("test2022_json/inter_test_json", "test2022_wav"),
}


def _span(event: dict[str, str]) -> Span:
    label = breath_label(any(kind in event["type"] for kind in _CONTINUOUS), "Crackle" in event["type"])
    return Span(float(event["start"]) / 1000, float(event["end"]) / 1000, label)


def read(root: Path) -> Iterator[Recording]:
    release = located(root, "train2022_wav").parent
    for part, (notes, sounds) in _PARTS.items():
        for note in found(release / notes, "*.json"):
            if not (path := release / sounds / f"{note.stem}.wav").exists():
                continue
            annotation = json.loads(note.read_text("utf-8"))
            spans = tuple(sorted(map(_span, annotation["event_annotation"])))
            poor = annotation["record_annotation"] == "Poor Quality"
            yield Recording(
                DATASET,
                path,
                patient=note.stem.split("_")[0],
                test_only=part == "inter",
                findings={} if poor else lung_findings(spans),
                unjudgeable=poor,
                spans=spans,
                groups={"part": part},
            )


DATASET = DataSet(
    "sprsound",
    "lung",
    "findings",
    Publisher(
        "SPRSound, Zhang et al. 2022",
        _HOME,
        "CC BY 4.0",
        (f"{_HOME}/archive/174500e401f4ebf54061414c2fe082c7dccfb9d2.zip",),
    ),
    read,
    device="SPRSound",
    of_children=True,
    calibrates=True,
)
