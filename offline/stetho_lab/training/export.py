"""A trained network as a stateful ONNX step that carries its own description."""

import io
import warnings

import onnx
import torch

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.models.card import METADATA_KEY, ModelCard
from stetho.models.model import load_model, shipped_path
from stetho_lab.training.network import Network, network_for
from stetho_lab.training.recipe import Recipe, load_recipe


def to_onnx(network: Network) -> bytes:
    features = torch.zeros(3, 2 * network.columns)
    state = [torch.zeros(shape) for shape in network.past_shapes]
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no other package
        torch.onnx.export(
            network.eval(),
            (features, state),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            do_constant_folding=False,  # keeps the weights' names, so that they can be read back
            opset_version=17,
            input_names=["features", *(f"past_{n}" for n in range(len(state)))],
            output_names=["logits", *(f"next_past_{n}" for n in range(len(state)))],
            dynamic_axes={"features": {0: "frames"}, "logits": {0: "frames"}},
        )
    return graph.getvalue()


def with_card(graph: bytes, card: ModelCard) -> bytes:
    model = onnx.load_from_string(graph)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    return model.SerializeToString()


def from_onnx(graph: bytes, recipe: Recipe, outputs: int) -> Network:
    """The network that `to_onnx` wrote."""
    network, stored = network_for(recipe, outputs), onnx.load_from_string(graph).graph.initializer
    weights = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in stored}
    try:
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
    except (KeyError, RuntimeError):
        raise StethoError("that model was not made from this recipe, so its weights do not fit") from None
    return network.eval()


def shipped_logits_in_torch(mode: str, features: Floats) -> Floats:
    network = from_onnx(shipped_path(mode).read_bytes(), load_recipe(mode), len(load_model(mode).card.labels))
    with torch.no_grad():
        return network(torch.from_numpy(features)[:, None])[0][:, 0].numpy()
