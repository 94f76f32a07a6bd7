"""The five-layer picture classifier: three convolutions and two dense layers."""

import copy
import io
import math
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from stetho_lab.scoring.splits import Fold, deal
from stetho_lab.studies.fitted import Fitted, Training
from stetho_lab.studies.settings import Cnn, Experiment

_VALIDATION_FOLDS = 6
_LARGEST_TURN = math.radians(10)


def build(settings: Cnn, size: int, class_count: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    before = 1
    for channels in settings.channels:
        layers += [
            nn.Conv2d(before, channels, 3, padding=1),
            nn.BatchNorm2d(channels),
            nn.ReLU(),
            nn.MaxPool2d(2),
        ]
        before, size = channels, size // 2
    dense = [nn.Linear(before * size**2, settings.dense), nn.ReLU(), nn.Dropout(settings.dropout)]
    return nn.Sequential(*layers, nn.Flatten(), *dense, nn.Linear(settings.dense, class_count))


def _augmented(pictures: Tensor) -> Tensor:
    count = len(pictures)
    turn, scale = (2 * torch.rand(count) - 1) * _LARGEST_TURN, 0.9 + 0.2 * torch.rand(count)
    cos, sin, flip = scale * turn.cos(), scale * turn.sin(), 2 * torch.randint(2, (count,)) - 1
    maps = torch.stack([flip * cos, -sin, 0 * cos, flip * sin, cos, 0 * cos], 1).view(count, 2, 3)
    grid = functional.affine_grid(maps, list(pictures.shape), align_corners=False)
    return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)


def _to_onnx(network: nn.Module, size: int) -> bytes:
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no other package
        torch.onnx.export(
            nn.Sequential(nn.Unflatten(1, (1, size)), network, nn.Softmax(1)).eval(),
            (torch.zeros(1, size, size),),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            input_names=["pictures"],
            dynamic_axes={"pictures": {0: "segments"}},
        )
    return graph.getvalue()


def fit(settings: Experiment, part: Training) -> Fitted:
    """Stops early on the loss of validation patients cut from the training part, and keeps the best epoch."""
    how, size = settings.cnn, part.values.shape[-1]
    torch.set_num_threads(1)
    torch.manual_seed(settings.seed)
    values, labels = torch.tensor(part.values), torch.tensor(part.labels)
    everything = torch.arange(len(labels)).numpy()
    folds = deal(part.labels, part.groups, _VALIDATION_FOLDS, settings.seed) or [Fold(everything, everything)]
    train, validation = map(torch.tensor, folds[0])
    network = build(how, size, part.class_count).to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), how.learning_rate, fused=True)

    def mean_loss(segments: Tensor, learn: bool) -> float:
        network.train(learn)
        total = 0.0
        for batch in segments[torch.randperm(len(segments))].split(how.batch):
            pictures = values[batch, torch.randint(values.shape[1] if learn else 1, batch.shape), None]
            pictures = _augmented(pictures) if learn and how.augment else pictures
            in_bfloat16 = torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
            with torch.set_grad_enabled(learn), in_bfloat16:
                loss = functional.cross_entropy(network(pictures).float(), labels[batch])
            if learn:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            total += loss.item() * len(batch)
        return total / len(segments)

    training_losses, validation_losses, best_epoch, best = [], [], 0, network
    for epoch in range(how.epochs):
        training_losses.append(mean_loss(train, learn=True))
        validation_losses.append(mean_loss(validation, learn=False))
        if validation_losses[-1] <= min(validation_losses):
            best_epoch, best = epoch, copy.deepcopy(network)
        elif epoch - best_epoch >= how.patience:
            break
    curves = {"training loss": training_losses, "validation loss": validation_losses}
    return Fitted(_to_onnx(best, size), curves, {"epochs": best_epoch + 1})
