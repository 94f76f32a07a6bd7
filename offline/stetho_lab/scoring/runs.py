"""A training run's folder: the model, its fold models, and which patients each has heard."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from stetho.errors import StethoError
from stetho.models.model import Model, shipped_path
from stetho_lab.datasets.record import Recording

RUN_VERSION = 1
SHIPPED_RUNS = Path(__file__).parents[1] / "trained"


@cache
def _model(path: Path, _modified_ns: int) -> Model:
    return Model(path.read_bytes(), path.name)


def cached_model(path: Path) -> Model:
    return _model(path, path.stat().st_mtime_ns)


@dataclass(frozen=True)
class Run:
    folder: Path
    model_path: Path
    patient_folds: dict[str, int]
    """Every patient that was trained on, and the fold whose model left them out."""
    unseen_sources: dict[int, list[str]]
    """For each fold that has a model, the sources that it left out whole."""

    @classmethod
    def open(cls, mode: str, folder: Path | None = None) -> "Run":
        """The run in `folder`, or the one that made the shipped model."""
        home = folder or SHIPPED_RUNS / mode
        try:
            stored = json.loads((home / "patients.json").read_text("utf-8"))
            unseen = {int(fold): sources for fold, sources in stored["unseen_sources"].items()}
            return cls(
                home, home / f"{mode}.onnx" if folder else shipped_path(mode), stored["patient_folds"], unseen
            )
        except (OSError, ValueError, KeyError):
            raise StethoError(
                f"{home} is not a training run; make one with `stetho-lab train {mode}`"
            ) from None

    def save(self) -> None:
        content = {
            "version": RUN_VERSION,
            "unseen_sources": self.unseen_sources,
            "patient_folds": self.patient_folds,
        }
        (self.folder / "patients.json").write_text(
            json.dumps(content, indent=0, sort_keys=True) + "\n", "utf-8"
        )

    @property
    def description(self) -> str:
        return f"{cached_model(self.model_path).identity}, or for a patient that it heard, its fold's model"

    def fold_path(self, fold: int) -> Path:
        return self.folder / f"fold-{fold}.onnx"

    def fold_of(self, recording: Recording) -> int | None:
        return self.patient_folds.get(recording.patient_key)

    def stranger_to_patient(self, recording: Recording) -> Path | None:
        """A model that never heard this patient: the final one if it can be, else a fold's."""
        fold = self.fold_of(recording)
        if fold is None:
            return self.model_path
        return self.fold_path(fold) if fold in self.unseen_sources else None

    def stranger_to_source(self, recording: Recording) -> Path | None:
        folds = [fold for fold, sources in self.unseen_sources.items() if recording.source in sources]
        return self.fold_path(folds[(self.fold_of(recording) or 0) % len(folds)]) if folds else None
