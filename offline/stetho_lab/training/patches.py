"""Small patterns that are learnt once for every pitch, and for every moment within a frame."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from stetho.dsp.spec import FeatureSpec

_COARSE_BANDS = 7  # what is left of where in the spectrum a sound lies


class Convolution(nn.Module):
    """Causal in time, and of stride 2 over `places` in frequency."""

    def __init__(self, places: int, channels: int, outputs: int, steps: int, reach: int) -> None:
        super().__init__()
        self.places, self.channels, self.steps, self.reach = places, channels, steps, reach
        self.mix = nn.Linear(steps * reach * channels, outputs)
        self.places_out, self.past_shape = (places - reach) // 2 + 1, ((steps - 1) * places, channels)

    def forward(self, values: Tensor) -> Tensor:
        """Of shape (scenes, time, places, channels)."""
        kernel = self.mix.weight.view(-1, self.steps, self.reach, self.channels).permute(0, 3, 1, 2)
        image = functional.pad(values, (0, 0, 0, 0, self.steps - 1, 0)).permute(0, 3, 1, 2)
        return functional.conv2d(image, kernel, self.mix.bias, (1, 2)).relu_().permute(0, 2, 3, 1)

    def step(self, values: Tensor, past: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
        """The same for a stream, as rows of channels. `moments` is a column of 0, 1, 2 and so on."""
        padded = torch.cat([past, values])
        taps = [
            step * self.places + 2 * place + near
            for place in range(self.places_out)
            for step in range(self.steps)
            for near in range(self.reach)
        ]
        patches = functional.embedding(moments * self.places + torch.tensor(taps), padded)
        return self.mix(patches.view(-1, self.mix.in_features)).relu(), padded[
            -(self.steps - 1) * self.places :
        ]


class Patches(nn.Module):
    """Two convolutions over each view, then the maximum and mean over a frame's bands or steps."""

    def __init__(self, specs: Sequence[FeatureSpec], width: int) -> None:
        super().__init__()
        self.bands, self.per_frame = specs[0].n_mels, [specs[0].hop // spec.hop for spec in specs]
        first = Convolution(self.bands, 1, width, 3, 5)
        self.views = [(first, Convolution(first.places_out, width, 2 * width, 3, 3))]
        self.views += [
            (Convolution(1, spec.n_mels, width, 5, 1), Convolution(1, width, width, 5, 1))
            for spec in specs[1:]
        ]
        self.layers = nn.ModuleList(layer for pair in self.views for layer in pair)
        self.past_shapes = [layer.past_shape for pair in self.views for layer in pair]
        self.columns = [spec.n_mels * count for spec, count in zip(specs, self.per_frame, strict=True)]
        self.outputs = _COARSE_BANDS + sum(2 * last.mix.out_features for _, last in self.views)
        groups = torch.arange(self.bands) * _COARSE_BANDS // self.bands
        coarse = functional.pad(
            functional.one_hot(groups) * _COARSE_BANDS / self.bands, (0, 0, 0, sum(self.columns[1:]))
        )
        self.coarse: Tensor
        self.register_buffer("coarse", coarse, persistent=False)

    def forward(self, bands: Tensor) -> Tensor:
        """Of shape (frames, scenes, columns)."""
        frames, scenes, _ = bands.shape
        parts = []
        for values, (first, last) in zip(
            bands.transpose(0, 1).split(self.columns, -1), self.views, strict=True
        ):
            found = last(first(values.reshape(scenes, -1, first.places, first.channels)))
            image = found.reshape(scenes, frames, -1, last.mix.out_features).permute(0, 3, 1, 2)
            # Far quicker to train through than `amax` and `mean`.
            parts += [
                pool(image, (1, image.shape[3]))[..., 0].permute(2, 0, 1)
                for pool in (functional.max_pool2d, functional.avg_pool2d)
            ]
        return torch.cat([bands @ self.coarse, *parts], -1)

    def step(self, bands: Tensor, pasts: Iterator[Tensor]) -> tuple[Tensor, list[Tensor]]:
        parts, kept = [bands @ self.coarse], []
        for values, layers, count in zip(
            bands.split(self.columns, -1), self.views, self.per_frame, strict=True
        ):
            moments, values = (
                torch.arange(bands.shape[0] * count)[:, None],
                values.reshape(-1, layers[0].channels),
            )
            for layer in layers:
                values, past = layer.step(values, next(pasts), moments)
                kept.append(past)
            values = values.view(-1, count * layer.places_out, layer.mix.out_features)
            parts += [values.amax(1), values.mean(1)]
        return torch.cat(parts, -1), kept
