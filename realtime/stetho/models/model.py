"""A trained model: a stateful ONNX step, with its features, labels and thresholds inside the file."""

import hashlib
import math
from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import permutations
from os import PathLike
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
# A step costs about as much for three frames as for one. A fourth would put a heart sound's event past 300 ms.
STEP_FRAMES = 3


def _version_of(graph: bytes) -> str:
    return hashlib.sha256(graph).hexdigest()[:12]


def _open(graph: bytes, frames: int | None = None) -> onnxruntime.InferenceSession:
    """Told the number of frames, it works out all indices once. The bits are the same."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # a pool would spin between calls
    options.log_severity_level = 4
    if frames:
        options.add_free_dimension_override_by_name("frames", frames)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Model:
    """The weights and their card. It holds no stream's state, so any number of streams can share it."""

    def __init__(self, graph: bytes, name: str = "model") -> None:
        self.name, self.version, self._graph = name, _version_of(graph), graph
        try:
            self._session = _open(graph)
            self.card = ModelCard.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            _, *pasts = self._session.get_inputs()
            self._inputs = ["features", *(past.name for past in pasts)]
            self._outputs = [output.name for output in self._session.get_outputs()]
            self._past_shapes = [past.shape for past in pasts]
            if sum(math.prod(shape) for shape in self._past_shapes) > LARGEST_FILE_BYTES:
                raise InvalidValueError("its state is too large")
            features = np.zeros((1, 2 * stacked_width(self.card.specs)), np.float32)
            logits, *_ = self.step(features, self.empty_state())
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

    def empty_state(self) -> list[Floats]:
        return [np.zeros(shape, np.float32) for shape in self._past_shapes]

    def step(self, features: Floats, state: list[Floats]) -> list[Floats]:
        """The logits, then the next state."""
        return self._session.run(self._outputs, dict(zip(self._inputs, (features, *state), strict=True)))

    @cached_property
    def _live_session(self) -> onnxruntime.InferenceSession:
        return _open(self._graph, STEP_FRAMES)

    def bound_step(self, inputs: list[Floats], outputs: list[Floats]) -> Callable[[], None]:
        """The same for STEP_FRAMES, from and into these very arrays, which spares the setting up."""
        binding, wrap = self._live_session.io_binding(), onnxruntime.OrtValue.ortvalue_from_numpy
        for name, array in zip(self._inputs, inputs, strict=True):
            binding.bind_ortvalue_input(name, wrap(array))
        for name, array in zip(self._outputs, outputs, strict=True):
            binding.bind_ortvalue_output(name, wrap(array))
        return partial(self._live_session.run_with_iobinding, binding)


def shipped_path(mode: str) -> Path:
    return Path(__file__).parent / f"{mode}.onnx"


@cache
def _shipped(mode: str) -> Model:
    return load_model(mode, shipped_path(mode))


def load_model(mode: str, model: "Model | Path | str | None" = None) -> Model:
    """The given model, checked against `mode`, or else the shipped one."""
    if not isinstance(mode, str) or mode not in MODES:
        raise InvalidValueError(f"mode must be {' or '.join(map(repr, MODES))}, not {mode!r}")
    if model is None:
        return _shipped(mode)
    if not isinstance(model, Model | PathLike | str):
        raise InvalidValueError(f"model must be the path of an .onnx file, not a {type(model).__name__}")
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
        self._model, self._early_rows = model, model.card.lag_frames
        self._state, self._spare = model.empty_state(), model.empty_state()
        self._features = np.zeros((STEP_FRAMES, 2 * stacked_width(model.card.specs)), np.float32)
        self._logits = np.zeros((STEP_FRAMES, len(model.card.labels)), np.float32)
        self._bound: list[Callable[[], None]] = []

    def _live_step(self, features: Floats) -> Floats:
        """Two states take turns, each written from the other."""
        if not self._bound:
            self._bound = [
                self._model.bound_step([self._features, *before], [self._logits, *after])
                for before, after in permutations([self._state, self._spare])
            ]
        self._features[:] = features
        self._bound[0]()
        self._bound.reverse()
        self._state, self._spare = self._spare, self._state
        return self._logits.copy()

    def logits(self, features: Floats) -> Floats:
        """Over all calls, row i describes frame i: rows about the time before the stream are dropped."""
        if len(features) == STEP_FRAMES:
            logits = self._live_step(features)
        elif len(features):
            logits, *state = self._model.step(features, self._state)
            for kept, past in zip(self._state, state, strict=True):
                kept[:] = past
        else:
            return self._logits[:0]
        if self._early_rows:
            logits, self._early_rows = logits[self._early_rows :], max(self._early_rows - len(logits), 0)
        return logits
