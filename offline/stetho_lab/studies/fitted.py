"""What any classifier is given to learn from, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from scipy.special import softmax

from stetho.arrays import Doubles, Floats, Integers

_BATCH = 64


class Training(NamedTuple):
    """A training part. Nothing of the test part can be reached from it."""

    values: Floats
    """Shape (segments, copies, ...), as in a Table."""
    labels: Integers
    groups: Any
    """Each segment's patient, or None under the leaky split."""
    class_count: int


@dataclass
class Fitted:
    model: Any
    """A scikit-learn estimator, or the bytes of an ONNX graph."""
    curves: dict[str, list[float]] = field(default_factory=dict)
    chosen: dict[str, Any] = field(default_factory=dict)
    threshold: float | None = None


def _graph_scores(graph: bytes, values: Floats) -> Doubles:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    batches = (values[start : start + _BATCH] for start in range(0, len(values), _BATCH))
    return np.concatenate([session.run(None, {"pictures": batch})[0] for batch in batches])


def class_scores(model: Any, values: Floats, class_count: int) -> Doubles:
    """Shape (segments, classes); each row sums to 1. A class that was never trained on scores 0."""
    if isinstance(model, bytes):
        return _graph_scores(model, values)
    scores = np.zeros((len(values), class_count))
    if hasattr(model, "predict_proba"):
        scores[:, model.classes_] = model.predict_proba(values)
    else:
        margins = model.decision_function(values)
        margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
        scores[:, model.classes_] = softmax(margins, axis=1)
    return scores


def scores_of_findings(probabilities: Doubles, members: Doubles) -> Doubles:
    """Class scores from each finding's probability. `members` says which findings make up each class."""
    if members.sum(axis=1).max() > 1:
        scores = np.where(members, probabilities[:, None], 1 - probabilities[:, None]).prod(axis=2)
    else:  # the findings exclude each other, and the class without any has what they leave
        nothing = (1 - probabilities.sum(axis=1, keepdims=True)).clip(0)
        scores = np.where(members.any(axis=1), probabilities @ members.T, nothing)
    return (scores + 1e-9) / (scores + 1e-9).sum(axis=1, keepdims=True)
