"""A saved model's answer for a new recording."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from stetho import advice
from stetho.errors import StethoError
from stetho.findings import MODES
from stetho.models.model import LARGEST_FILE_BYTES, Model
from stetho.present import wording
from stetho.recordings import analyze


class Prediction(NamedTuple):
    text: str
    fields: dict[str, Any]


class Predictor(NamedTuple):
    caveat: str | None
    predict: Callable[[str], Prediction]


def _of_network(path: Path) -> Predictor:
    if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
        raise StethoError(f"{path} is not a model file under 100 MB; check the name")
    model = Model(path.read_bytes(), path.name)

    def predict(file: str) -> Prediction:
        summary = analyze(file, model.card.mode, model)
        text = "; ".join(wording.finding_text(name, finding) for name, finding in summary.findings.items())
        return Prediction(text, summary.to_dict())

    return Predictor(model.caveat, predict)


def _of_pipeline(path: Path) -> Predictor:
    from stetho_lab.studies.saved import SavedPipeline

    saved = SavedPipeline.load(path)
    caveat = advice.experimental_text(saved.score)

    def predict(file: str) -> Prediction:
        scores = dict(zip(saved.classes, saved.scores(file).round(4).tolist(), strict=True))
        # A pipeline has heard only chests, and would diagnose rain. The shipped models would not.
        on_a_chest = any(site.noisiness < 0.5 for mode in MODES for site in analyze(file, mode).placements)
        answer = max(scores, key=scores.__getitem__) if on_a_chest else None
        text = (
            f"{answer} (score {scores[answer]:.2f})"
            if answer
            else "unsure: too little heart or breath sound to judge"
        )
        fields = {
            "type": "prediction",
            "schema": 1,
            "file": file,
            "class": answer,
            "scores": scores,
            "experimental": caveat,
        }
        return Prediction(text, fields)

    return Predictor(caveat, predict)


def load_predictor(path: Path) -> Predictor:
    return _of_network(path) if path.suffix.lower() == ".onnx" else _of_pipeline(path)
