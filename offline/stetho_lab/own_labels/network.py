"""The shipped architecture, with a way to hear the mean spectrum, which the shipped models are denied."""

from collections.abc import Sequence

import onnx
import torch
from torch import Tensor, nn

from stetho.errors import StethoError
from stetho.models.model import Model
from stetho_lab.training.network import Network, State
from stetho_lab.training.recipe import Recipe

_COLOUR_PER_UNIT = 60.0  # a spectrum's coefficient n is of about this size over n


class LabelNetwork(Network):
    def __init__(self, recipe: Recipe, outputs: int, colour_jitter_db: float | None) -> None:
        """With a jitter, it hears the mean spectrum's shape, which training bends at random by so much."""
        super().__init__(recipe, outputs)
        self.head, self.leave, self.jitter_db = self.leave, nn.Sequential(), colour_jitter_db
        if colour_jitter_db is not None:
            width = recipe.width
            self.colour = nn.Sequential(nn.Linear(self.bands - 1, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, features: Tensor, state: State = None) -> tuple[Tensor, State]:
        hidden, state = super().forward(features, state)
        if self.jitter_db is not None:
            # Coefficient 0 is the level, and is left out.
            shape = features[..., self.columns + 1 : self.columns + self.bands] * torch.arange(1, self.bands)
            if self.training:
                shape = shape + torch.randn_like(shape[:1]) * (self.jitter_db * self.bands**0.5)
            hidden = hidden + self.colour(shape / _COLOUR_PER_UNIT)
        return self.head(hidden), state

    def start_from(self, graph: bytes, outputs: Sequence[str]) -> None:
        """Takes a shipped or label model's weights. Of its last layer, only outputs of the same name."""
        stored = {
            one.name.replace("leave.", "head."): torch.tensor(onnx.numpy_helper.to_array(one))
            for one in onnx.load_from_string(graph).graph.initializer
        }
        weights = self.state_dict()
        try:
            known = Model(graph).card.labels[-len(stored["head.2.bias"]) :]
            for name, values in weights.items():
                if name.startswith("head.2."):
                    for label in set(outputs) & set(known):
                        values[outputs.index(label)] = stored[name][known.index(label)]
                elif name in stored or not name.startswith("colour."):
                    weights[name] = stored[name]
            self.load_state_dict(weights)
        except (KeyError, RuntimeError):
            raise StethoError("the weights to start from do not fit; use their width and dilations") from None
