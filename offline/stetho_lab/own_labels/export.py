"""One ONNX step that runs the shipped network beside a network of labels.

The shipped half is untouched, so beats, rates, quality and abstaining on noise stay as they are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import onnx
from onnx import compose, helper

from stetho.errors import StethoError
from stetho.models.card import MOST_FINDINGS, ModelCard
from stetho.models.model import Model, load_model, shipped_path
from stetho_lab.own_labels.evaluation import HEARD_KEY
from stetho_lab.own_labels.training import output_names
from stetho_lab.training.export import to_onnx, with_card
from stetho_lab.training.network import Network

_PREFIX = "shipped/"
# As log-odds. Classes are drawn equally often in training, so until it is calibrated a verdict
# needs about three to one.
_THRESHOLDS = {"scale": 1.0, "bias": 0.0, "present": 1.0, "absent": -1.0, "share": 0.0, "recurring": 0.0}


def label_card(mode: str, findings: Sequence[str]) -> ModelCard:
    """A label may take over the name of a shipped finding, but not that of any other output."""
    card, outputs = load_model(mode).card, output_names(findings)
    kept = set(card.labels) - set(card.findings)
    for name in findings:
        if name in kept or name.endswith(("_now", "_weight")) or name.startswith(("helper_", _PREFIX)):
            raise StethoError(
                f"the label {name!r} is a name that {mode} models use for something else; rename it"
            )
    if len(findings) > MOST_FINDINGS:
        raise StethoError(f"a model takes at most {MOST_FINDINGS} labels, not {len(findings)}")
    own = outputs[-2 * len(findings) :]
    labels = (
        *(_PREFIX + name if name in own else name for name in card.labels),
        *(name if name in own else f"helper_{n}" for n, name in enumerate(outputs)),
    )
    thresholds = {f"{name}_{part}": value for name in findings for part, value in _THRESHOLDS.items()}
    return replace(
        card,
        labels=labels,
        thresholds=card.thresholds | thresholds,
        findings=tuple(findings),
        score="",
        weights={},
    )


def _renamed(graph: onnx.GraphProto, names: dict[str, str]) -> list[onnx.NodeProto]:
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    return list(graph.node)


def beside_shipped(network: Network, card: ModelCard) -> bytes:
    """The label network's weights keep their names, so that training can go on from this file."""
    model = onnx.load_from_string(to_onnx(network))
    own, shipped = model.graph, compose.add_prefix(onnx.load(shipped_path(card.mode)), _PREFIX).graph
    logits = helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, ("frames", len(card.labels)))
    nodes = [
        *_renamed(shipped, {f"{_PREFIX}features": "features"}),
        *_renamed(own, {"logits": "labels/logits"}),
        helper.make_node("Concat", [f"{_PREFIX}logits", "labels/logits"], ["logits"], axis=1),
    ]
    inputs, outputs = [*own.input, *shipped.input[1:]], [logits, *own.output[1:], *shipped.output[1:]]
    graph = helper.make_graph(nodes, "labels", inputs, outputs, [*shipped.initializer, *own.initializer])
    joined = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    return with_card(joined.SerializeToString(), card)


def with_thresholds(graph: bytes, thresholds: dict[str, float]) -> bytes:
    card = Model(graph).card
    return with_card(graph, replace(card, thresholds=card.thresholds | thresholds))


def with_history(graph: bytes, score: str, heard: Iterable[str]) -> bytes:
    """Adds the by-patient score, and a digest of each file that was trained on, for `evaluate` to avoid."""
    model = onnx.load_from_string(with_card(graph, replace(Model(graph).card, score=score)))
    model.metadata_props.add(key=HEARD_KEY, value=" ".join(sorted(heard)))
    return model.SerializeToString()
