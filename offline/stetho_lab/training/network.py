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
_PATCH_FRAMES = 4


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


class Patches(nn.Module):
    """The same small detectors at many places of the spectrogram, each pooled over a group of places."""

    index: Tensor

    def __init__(self, index: Tensor, channels: int, width: int) -> None:
        """`index` has shape (groups, places, points), and points into the last few rows laid end to end."""
        super().__init__()
        groups, self.places, points = index.shape
        self.register_buffer("index", index.flatten(), persistent=False)
        self.detect, self.out = nn.Linear(points, channels), nn.Linear(groups * channels, width, bias=False)

    def forward(self, rows: Tensor) -> Tensor:
        found = self.detect(rows.index_select(-1, self.index).reshape(-1, self.detect.in_features))
        pooled = functional.relu(found.reshape(-1, self.places, self.detect.out_features).amax(1))
        return self.out(pooled.reshape(-1, *rows.shape[1:-1], self.out.in_features))


def _across_pitch(bands: int, row: int) -> Tensor:
    """Patches of 8 bands, at every second band, in three groups from low to high."""
    starts = torch.linspace(0, bands - 8, ((bands - 8) // 6 + 1) * 3).round().long()
    within = (torch.arange(_PATCH_FRAMES)[:, None] * row + torch.arange(8)).flatten()
    return (starts[:, None] + within).view(3, -1, len(within))


def _across_time(bands: int, row: int, fine_bands: int) -> Tensor:
    """Patches of 7 frames of the fine view, ending at each of those in the newest row."""
    fine = (torch.arange(_PATCH_FRAMES)[:, None] * row + torch.arange(bands, row)).flatten()
    return fine.unfold(0, 7 * fine_bands, fine_bands)[None, -(row - bands) // fine_bands :]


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
        self.colour = nn.Linear(self.bands - 1, recipe.width, bias=False) if recipe.colour else None
        self.patches, row = nn.ModuleList(), to_bands.shape[1]
        if recipe.pitch_channels:
            self.patches.append(Patches(_across_pitch(self.bands, row), recipe.pitch_channels, recipe.width))
        if recipe.click_channels:
            self.patches.append(
                Patches(_across_time(self.bands, row, specs[1].n_mels), recipe.click_channels, recipe.width)
            )
        self.blocks = nn.ModuleList(Block(recipe.width, dilation) for dilation in recipe.dilations)
        self.leave = nn.Sequential(
            nn.Linear(recipe.width, recipe.width), nn.ReLU(), nn.Linear(recipe.width, outputs)
        )
        self.state_shapes = [(_PATCH_FRAMES - 1, to_bands.shape[1])]
        self.state_shapes += [(2 * dilation, recipe.width) for dilation in recipe.dilations]

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Without `state`, the frames are the first that the network hears."""
        sizes = [frames * width for frames, width in self.state_shapes]
        pasts, kept = None if state is None else state.split(sizes), []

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

        bands = (features[..., : self.columns] @ self.to_bands).clamp(-_LARGEST_DEPARTURE, _LARGEST_DEPARTURE)
        padded = after_past(self._masked(bands) if self.training else bands)
        hidden = self.enter(_taps(padded[_PATCH_FRAMES - 2 :], 2, 1))
        for patches in self.patches:
            hidden = hidden + patches(_taps(padded, _PATCH_FRAMES, 1))
        if self.colour:
            hidden = hidden + self.colour(self._colouring(features))
        for block in self.blocks:
            change = block(after_past(hidden))
            if self.training and self.recipe.dropout:
                change = change * functional.dropout(torch.ones_like(change[:1]), self.recipe.dropout)
            hidden = hidden + change
        return self.leave(hidden), torch.cat(kept)

    def _colouring(self, features: Tensor) -> Tensor:
        """The mean spectrum without its level. Training tilts and bends it at random."""
        shape = features[..., self.columns + 1 : self.columns + self.bands]
        if self.training:
            shape = shape + torch.randn_like(shape[:1]) * 25 / torch.arange(1, self.bands)
        return shape * (self.recipe.colour / 50)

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
