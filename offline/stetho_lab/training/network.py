"""The causal network: dilated convolutions over time, with their past kept as explicit state."""

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from stetho.dsp.design import dct_matrix
from stetho_lab.training.config import Recipe

_DB_PER_UNIT = 10.0
_LARGEST_DEPARTURE = 5.0


def _taps(padded: Tensor, count: int, spacing: int) -> Tensor:
    reach = (count - 1) * spacing
    return torch.cat([padded[start : start - reach or None] for start in range(0, reach + 1, spacing)], -1)


class Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.mix = nn.Linear(3 * width, width)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.out.weight, std=0.4 / width**0.5)

    def forward(self, padded: Tensor) -> Tensor:
        """What to add to each frame, given the frames with 2 * dilation earlier ones before them."""
        if self.training:  # the same sum as a convolution, which trains a third faster
            kernel = self.mix.weight.view(len(self.mix.weight), 3, 1, -1).permute(0, 3, 1, 2)
            image = padded[None].permute(0, 3, 1, 2)
            mixed = functional.conv2d(image, kernel, self.mix.bias, dilation=(self.dilation, 1))
            mixed = mixed.permute(0, 2, 3, 1).squeeze(0)
        else:  # exported as Gemm, whose result does not depend on the number of frames
            mixed = self.mix(_taps(padded, 3, self.dilation))
        return self.out(functional.relu(mixed))


class Network(nn.Module):
    """Features of shape (frames, ..., 2 * width of a row) to logits of shape (frames, ..., outputs)."""

    to_bands: Tensor

    def __init__(self, recipe: Recipe, outputs: int) -> None:
        super().__init__()
        specs = recipe.specs
        inverses = [dct_matrix(spec).T for spec in specs for _ in range(specs[0].hop // spec.hop)]
        to_bands = (block_diag(*inverses) / _DB_PER_UNIT).astype(np.float32)
        self.register_buffer("to_bands", torch.from_numpy(to_bands), persistent=False)
        self.recipe, self.columns, self.bands = recipe, len(to_bands), specs[0].n_mels
        self.enter = nn.Linear(2 * to_bands.shape[1], recipe.width)
        self.blocks = nn.ModuleList(Block(recipe.width, dilation) for dilation in recipe.dilations)
        self.leave = nn.Sequential(
            nn.Linear(recipe.width, recipe.width), nn.ReLU(), nn.Linear(recipe.width, outputs)
        )
        self.state_shapes = [(1, to_bands.shape[1])]
        self.state_shapes += [(2 * dilation, recipe.width) for dilation in recipe.dilations]

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Without `state`, the frames are the first that the network hears."""
        sizes = [frames * width for frames, width in self.state_shapes]
        pasts = None if state is None else state.split(sizes)
        kept: list[Tensor] = []

        def after_past(present: Tensor) -> Tensor:
            frames, width = self.state_shapes[len(kept)]
            past = (
                pasts[len(kept)].view(frames, width)
                if pasts
                else present.new_zeros(frames, *present.shape[1:])
            )
            padded = torch.cat([past, present])
            kept.append(padded[-frames:].detach().reshape(-1))
            return padded

        # Only each frame's departure from the mean is used: the mean tells the sensor more than the body.
        bands = (features[..., : self.columns] @ self.to_bands).clamp(-_LARGEST_DEPARTURE, _LARGEST_DEPARTURE)
        padded = after_past(self._masked(bands) if self.training else bands)
        hidden = self.enter(_taps(padded, 2, 1))
        for block in self.blocks:
            change = block(after_past(hidden))
            if self.training and self.recipe.dropout:
                change = change * functional.dropout(torch.ones_like(change[:1]), self.recipe.dropout)
            hidden = hidden + change
        return self.leave(hidden), torch.cat(kept)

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
