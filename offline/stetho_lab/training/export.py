"""A trained network as a stateful ONNX step that carries its own description."""

import io
import warnings

import onnx
import torch

from stetho.model import METADATA_KEY, ModelCard
from stetho_lab.training.network import Network


def to_onnx(network: Network) -> bytes:
    features = torch.zeros(3, 2 * network.columns)
    state = torch.zeros(sum(frames * width for frames, width in network.state_shapes))
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no other package
        torch.onnx.export(
            network.eval(),
            (features, state),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=["features", "state"],
            output_names=["logits", "next_state"],
            dynamic_axes={"features": {0: "frames"}, "logits": {0: "frames"}},
        )
    return graph.getvalue()


def with_card(graph: bytes, card: ModelCard) -> bytes:
    model = onnx.load_from_string(graph)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    return model.SerializeToString()
