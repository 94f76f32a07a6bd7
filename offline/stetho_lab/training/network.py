"""The causal network: dilated convolutions over time, with their past kept as explicit state."""

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from stetho.dsp.design import dct_matrix
from stetho_lab.training.patches import Patches
from stetho_lab.training.recipe import Recipe
from stetho_lab.training.scenes import PHASES

_DB_PER_UNIT = 10.0
_LARGEST_DEPARTURE = 5.0
_SHAPE_MFCCS, _LARGEST_BY_COLOUR = 4, 2.0  # log-odds: plain breathing outweighs an odd sensor
State = list[Tensor] | None
"""Each layer's past, apart: joining and splitting them would take a third of a live step."""


def _after_zeros(values: Tensor, frames: int) -> Tensor:
    return torch.cat([values.new_zeros(frames, *values.shape[1:]), values])


class Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.mix = nn.Linear(3 * width, width)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.out.weight, std=0.4 / width**0.5)

    def forward(self, hidden: Tensor) -> Tensor:
        """What to add to each frame of whole scenes, of shape (frames, scenes, width)."""
        kernel = self.mix.weight.view(len(self.mix.weight), 3, 1, -1).permute(0, 3, 1, 2)
        image = _after_zeros(hidden, 2 * self.dilation)[None].permute(0, 3, 1, 2)
        mixed = functional.conv2d(image, kernel, self.mix.bias, dilation=(self.dilation, 1))
        return self.out(functional.relu(mixed.permute(0, 2, 3, 1).squeeze(0)))

    def step(self, hidden: Tensor, past: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The same sum for a stream, and its new past.

        It exports as few nodes, since each costs time in a live step, and as Gemm, whose result, unlike
        Conv's, does not depend on the number of frames.
        """
        padded = torch.cat([past, hidden])
        taps = functional.embedding(rows + torch.tensor([0, self.dilation, 2 * self.dilation]), padded)
        mixed = functional.relu(self.mix(taps.view(-1, self.mix.in_features)))
        return torch.addmm(hidden, mixed, self.out.weight.t()), padded[-2 * self.dilation :]


class Network(nn.Module):
    """Features to logits: of shape (frames, scenes, columns) from their start, or (frames, columns) with a state."""

    to_bands: Tensor

    def __init__(self, recipe: Recipe, outputs: int) -> None:
        super().__init__()
        specs = recipe.views
        inverses = [dct_matrix(spec).T for spec in specs for _ in range(specs[0].hop // spec.hop)]
        to_bands = (block_diag(*inverses) / _DB_PER_UNIT).astype(np.float32)
        self.register_buffer("to_bands", torch.from_numpy(to_bands), persistent=False)
        self.recipe, self.columns, self.bands = recipe, len(to_bands), specs[0].n_mels
        self.patches = Patches(specs, recipe.patch_width) if recipe.network == "patches" else None
        # Without patches, it reads each frame beside the one before.
        self.enter = nn.Linear(self.patches.outputs if self.patches else 2 * to_bands.shape[1], recipe.width)
        self.blocks = nn.ModuleList(Block(recipe.width, dilation) for dilation in recipe.dilations)
        self.leave = nn.Sequential(
            nn.Linear(recipe.width, recipe.width), nn.ReLU(), nn.Linear(recipe.width, outputs)
        )
        self.past_shapes = self.patches.past_shapes if self.patches else [(1, to_bands.shape[1])]
        self.past_shapes += [(2 * dilation, recipe.width) for dilation in recipe.dilations]

    def forward(self, features: Tensor, state: State = None) -> tuple[Tensor, State]:
        # Only each frame's departure from the mean is used: the mean tells the sensor more than the body.
        bands = (features[..., : self.columns] @ self.to_bands).clamp(-_LARGEST_DEPARTURE, _LARGEST_DEPARTURE)
        if state is not None:
            return self._step(bands, state)
        bands = self._masked(bands) if self.training else bands
        hidden = self.enter(
            self.patches(bands) if self.patches else torch.cat([_after_zeros(bands, 1)[:-1], bands], -1)
        )
        for block in self.blocks:
            change = block(hidden)
            if self.training and self.recipe.dropout:
                change = change * functional.dropout(torch.ones_like(change[:1]), self.recipe.dropout)
            hidden = hidden + change
        return self.leave(hidden), None

    def _step(self, bands: Tensor, state: list[Tensor]) -> tuple[Tensor, State]:
        pasts = iter(state)
        if self.patches:
            entered, kept = self.patches.step(bands, pasts)
        else:
            padded = torch.cat([next(pasts), bands])
            entered, kept = torch.cat([padded[:-1], bands], 1), [padded[-1:]]
        hidden, rows = self.enter(entered), torch.arange(bands.shape[0])[:, None]
        for block, past in zip(self.blocks, pasts, strict=True):
            hidden, past = block.step(hidden, past, rows)  # type: ignore[operator]
            kept.append(past)
        return self.leave(hidden), kept

    def _masked(self, bands: Tensor) -> Tensor:
        """Hide a run of bands in some scenes, and roughen others as a codec would."""
        scenes, band = bands.shape[1], torch.arange(bands.shape[2])
        width = torch.randint(1, self.bands // 5 + 1, (scenes, 1)) * (
            torch.rand(scenes, 1) < self.recipe.band_masking
        )
        first = torch.randint(self.bands, (scenes, 1))
        roughness = (torch.rand(scenes, 1) < self.recipe.band_masking) * torch.rand(scenes, 1) * 0.7
        rough = bands + (torch.rand(len(bands), 1, len(band)) - 0.5) * roughness
        return (rough * ((band < first) | (band >= first + width))).to(bands.dtype)


class ColourAwareNetwork(Network):
    """The mean spectrum's rough shape, whatever its level, adds to `contact` and `audible`, and to no finding."""

    to_outputs: Tensor

    def __init__(self, recipe: Recipe, outputs: int) -> None:
        super().__init__(recipe, outputs)
        self.air = nn.Sequential(nn.Linear(_SHAPE_MFCCS, 16), nn.ReLU(), nn.Linear(16, 1), nn.Tanh())
        to_outputs = torch.zeros(1, outputs)
        to_outputs[0, PHASES : PHASES + 2] = _LARGEST_BY_COLOUR
        self.register_buffer("to_outputs", to_outputs, persistent=False)

    def forward(self, features: Tensor, state: State = None) -> tuple[Tensor, State]:
        logits, state = super().forward(features, state)
        shape = features[..., self.columns + 1 : self.columns + 1 + _SHAPE_MFCCS]
        return logits + self.air(shape / (_DB_PER_UNIT * self.bands**0.5)) @ self.to_outputs, state


def network_for(recipe: Recipe, outputs: int) -> Network:
    return (ColourAwareNetwork if recipe.reads_colour else Network)(recipe, outputs)
