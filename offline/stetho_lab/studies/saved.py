"""A reference pipeline on disk. It is stored with skops, which builds only listed types and runs no code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import skops.io

from stetho.arrays import Doubles
from stetho.errors import StethoError, printable
from stetho.models.model import LARGEST_FILE_BYTES
from stetho.recordings import load
from stetho_lab.studies.features import describe
from stetho_lab.studies.fitted import class_scores
from stetho_lab.studies.preprocess import segments_of
from stetho_lab.studies.settings import Features, Preprocess

FORMAT_VERSION = 1
_TRUSTED = ["stetho_lab.studies.classical.CorrelationPruner", "sklearn.tree._tree.Tree"]


@dataclass(frozen=True)
class SavedPipeline:
    preprocess: Preprocess
    features: Features
    classes: list[str]
    score: str
    model: Any
    """A scikit-learn estimator, or the bytes of an ONNX graph."""

    def to_bytes(self) -> bytes:
        settings = {"preprocess": self.preprocess.model_dump(), "features": self.features.model_dump()}
        return skops.io.dumps(vars(self) | settings | {"format": FORMAT_VERSION})

    @classmethod
    def load(cls, path: Path) -> "SavedPipeline":
        if not path.is_file() or path.stat().st_size > 10 * LARGEST_FILE_BYTES:
            raise StethoError(f"{path} is not a model file under 1 GB; check the name")
        try:
            stored = skops.io.load(path, trusted=_TRUSTED)
            if stored["format"] != FORMAT_VERSION:
                raise StethoError(f"{path} is in format {stored['format']!r}, which needs a newer stetho")
            preprocess, features = Preprocess(**stored["preprocess"]), Features(**stored["features"])
            return cls(
                preprocess,
                features,
                list(map(printable, stored["classes"])),
                printable(stored["score"]),
                stored["model"],
            )
        except StethoError:
            raise
        except Exception:  # a damaged archive can fail in any part of skops
            raise StethoError(f"{path} is not a model saved by `stetho-lab study`") from None

    def scores(self, file: str) -> Doubles:
        """The mean over the recording's segments, cut as in training."""
        sound = load(file)
        try:
            segments, rate = segments_of(*sound, self.preprocess)
        except StethoError as error:
            raise StethoError(f"{file}: {error}") from None
        return class_scores(self.model, describe(segments, rate, self.features), len(self.classes)).mean(
            axis=0
        )
