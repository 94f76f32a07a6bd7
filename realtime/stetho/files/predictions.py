"""What a model made of each labelled recording. The lab writes this file, and the app opens it for review."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from stetho.errors import StethoError
from stetho.findings import MODES
from stetho.results import Summary, Verdict

FORMAT_VERSION = 1
SUFFIX = ".predictions.json"
LARGEST_FILE_BYTES = 500_000_000


class Answer(NamedTuple):
    verdict: Verdict
    probability: float


@dataclass(frozen=True)
class Prediction:
    file: str
    """Under the data folder, with forward slashes."""
    patient: str
    device: str
    mode: str
    labels: dict[str, bool]
    """Whether it is labelled with each finding, also those that the model does not report."""
    spans: list[tuple[float, float, str]]
    """The labelled events: start, end and label."""
    answers: dict[str, Answer]
    summary: Summary | None = field(default=None, compare=False)
    """If the Analyzer gave the answers. It is stored only for errors."""

    @property
    def misjudged(self) -> list[str]:
        """The findings whose verdict is not their label. `unsure` is never right."""
        return [
            name
            for name, answer in self.answers.items()
            if name in self.labels and answer.verdict != ("present" if self.labels[name] else "absent")
        ]

    @property
    def error(self) -> float:
        """0 if it is right, up to 1 for `unsure` and up to 2 for a wrong verdict, by how far off the probability is."""
        return max(
            (
                (self.answers[name].verdict != "unsure")
                + abs(self.labels[name] - self.answers[name].probability)
                for name in self.misjudged
            ),
            default=0.0,
        )

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "answers": {name: answer._asdict() for name, answer in self.answers.items()},
            "summary": self.summary.to_dict() if self.summary and self.misjudged else None,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Prediction":
        answers = {
            name: Answer(a["verdict"], float(a["probability"])) for name, a in stored["answers"].items()
        }
        if stored["mode"] not in MODES or any(a.verdict not in get_args(Verdict) for a in answers.values()):
            raise ValueError("not a prediction")
        return cls(
            str(stored["file"]),
            str(stored["patient"]),
            str(stored["device"]),
            stored["mode"],
            {name: bool(heard) for name, heard in stored["labels"].items()},
            [(float(start_s), float(end_s), str(label)) for start_s, end_s, label in stored["spans"]],
            answers,
            stored["summary"] and Summary.from_dict(stored["summary"]),
        )


@dataclass(frozen=True)
class Predictions:
    model: str
    """Which model answered, in words."""
    written: str
    data: Path
    tables: list[str]
    """The paths of the tables of labels. A public data set has none."""
    files: list[Prediction]

    @property
    def errors(self) -> list[Prediction]:
        """The worst first."""
        return sorted((one for one in self.files if one.misjudged), key=lambda one: -one.error)

    def to_json(self) -> str:
        files = [one.to_dict() for one in self.files]
        about = {"type": "predictions", "version": FORMAT_VERSION}
        return json.dumps(about | vars(self) | {"data": str(self.data), "files": files}) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Predictions":
        try:
            if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
                raise StethoError(
                    f"{path} is not a file under {LARGEST_FILE_BYTES // 10**6} MB; check the name"
                )
            stored = json.loads(path.read_bytes())
            if stored["type"] == "predictions" and stored["version"] > FORMAT_VERSION:
                raise StethoError(f"{path} is in format {stored['version']}, which needs a newer stetho")
            return cls(
                str(stored["model"]),
                str(stored["written"]),
                Path(stored["data"]),
                list(map(str, stored["tables"])),
                list(map(Prediction.from_dict, stored["files"])),
            )
        except OSError as error:
            raise StethoError(f"cannot read {path}: {error.strerror}") from None
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
            raise StethoError(
                f"{path} holds no predictions; give the NAME{SUFFIX} that `stetho-lab` wrote beside its page"
            ) from None
