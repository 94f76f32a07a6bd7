"""A trained model: a stateful ONNX step, with its features, labels and thresholds inside the file."""

import hashlib
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from stetho.advice import experimental_text
from stetho.arrays import Floats
from stetho.errors import InvalidValueError, StethoError
from stetho.findings import MODES
from stetho.models.card import METADATA_KEY, ModelCard
from stetho.models.features import stacked_width

onnxruntime.disable_telemetry_events()  # in case a program loaded it before stetho

LARGEST_FILE_BYTES = 100_000_000


def _version_of(graph: bytes) -> str:
    return hashlib.sha256(graph).hexdigest()[:12]


class Model:
    """The weights and their card. It holds no stream's state, so any number of streams can share it."""

    def __init__(self, graph: bytes, name: str = "model") -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # a pool would spin between calls
        options.log_severity_level = 4
        self.name, self.version = name, _version_of(graph)
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            self.card = ModelCard.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            self.state_size: int = self._session.get_inputs()[1].shape[0]
            features = np.zeros((1, 2 * stacked_width(self.card.specs)), np.float32)
            logits, _ = self.step(features, np.zeros(self.state_size, np.float32))
            if logits.shape != (1, len(self.card.labels)) or not np.isfinite(logits).all():
                raise InvalidValueError("its outputs do not match its labels")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            reason = f" ({error})" if isinstance(error, StethoError) else ""
            raise StethoError(
                f"{name} is not a stetho model{reason}; give an .onnx file made by `stetho-lab train`"
            ) from None

    @property
    def identity(self) -> str:
        return f"{self.name} {self.version}"

    @cached_property
    def caveat(self) -> str | None:
        """What must stand beside the results of any model but the shipped ones."""
        shipped = shipped_path(self.card.mode)
        if _version_of(shipped.read_bytes()) == self.version:
            return None
        return experimental_text(self.card.score)

    def step(self, features: Floats, state: Floats) -> tuple[Floats, Floats]:
        logits, state = self._session.run(("logits", "next_state"), {"features": features, "state": state})
        return logits, state


def shipped_path(mode: str) -> Path:
    return Path(__file__).parent / f"{mode}.onnx"


@cache
def _shipped(mode: str) -> Model:
    return load_model(mode, shipped_path(mode))


def load_model(mode: str, model: "Model | Path | str | None" = None) -> Model:
    """The given model, checked against `mode`, or else the shipped one."""
    if mode not in MODES:
        raise InvalidValueError(f"mode must be {' or '.join(map(repr, MODES))}, not {mode!r}")
    if model is None:
        return _shipped(mode)
    if not isinstance(model, Model):
        path = Path(model)
        try:
            if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
                raise StethoError(f"{path} is not a model file under 100 MB; check the name")
            model = Model(path.read_bytes(), path.name)
        except OSError as error:
            raise StethoError(f"cannot read the model {path}: {error.strerror}") from None
    if model.card.mode != mode:
        raise StethoError(f"{model.name} is a {model.card.mode} model; use it with --mode {model.card.mode}")
    return model


class ModelStream:
    """One stream through a model: features in, one row of logits for each frame out."""

    def __init__(self, model: Model) -> None:
        self._model, self._state = model, np.zeros(model.state_size, np.float32)
        self._early_rows = model.card.lag_frames

    def logits(self, features: Floats) -> Floats:
        """Over all calls, row i describes frame i: rows about the time before the stream are dropped."""
        if not len(features):
            return np.zeros((0, len(self._model.card.labels)), np.float32)
        logits, self._state = self._model.step(features, self._state)
        dropped = min(self._early_rows, len(logits))
        self._early_rows -= dropped
        return logits[dropped:]
