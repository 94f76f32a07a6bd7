"""The training loop, shared by every mode."""

from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stetho.analysis.pools import PRIOR_FRAMES, weight_label
from stetho_lab.training.network import Network, network_for
from stetho_lab.training.scenes import PHASES, Scene, SceneMaker

_FRESH_STEPS = 100


def _frame_loss(maker: SceneMaker, logits: Tensor, targets: Tensor) -> Tensor:
    weights, names = maker.recipe.loss_weights, maker.FRAME_TARGETS[1:]
    phase = targets[..., 0].nan_to_num(-100).long()
    phase_loss = functional.cross_entropy(
        logits[..., :PHASES].flatten(0, 1), phase.flatten(), reduction="sum"
    )
    flags = targets[..., 1:]
    flag_logits = logits[..., [maker.OUTPUTS.index(name) for name in names]]
    known = flags.isfinite() * torch.tensor([weights[name] for name in names])
    flag_loss = functional.binary_cross_entropy_with_logits(
        flag_logits, flags.nan_to_num(), known, reduction="sum"
    )
    return (2 * weights["phase"] * phase_loss + flag_loss) / phase.numel()


def _bag_loss(maker: SceneMaker, logits: Tensor, scenes: list[Scene]) -> Tensor:
    """Pools each labelled stretch as the Analyzer pools a placement."""
    bags = [(n, bag) for n, scene in enumerate(scenes) for bag in scene.bags]
    if not bags:
        return logits.new_zeros(())
    outputs, frame = maker.OUTPUTS, torch.arange(len(logits))[:, None]
    gates = [weight_label(bag.label, outputs) for _, bag in bags]
    scene_of = [n for n, _ in bags]
    evidence = logits[:, scene_of, [outputs.index(bag.label) for _, bag in bags]]
    gate = logits[:, scene_of, [outputs.index(name) if name else 0 for name in gates]].sigmoid()
    value, start, end, weight = torch.tensor([[float(field) for field in bag[1:]] for _, bag in bags]).T
    attention = (
        torch.where(torch.tensor([bool(name) for name in gates]), gate, 1) * (frame >= start) * (frame < end)
    )
    prior = torch.tensor([1e-4 if bag.label.endswith("_now") else PRIOR_FRAMES for _, bag in bags])
    pooled = (attention * evidence).sum(0) / (attention.sum(0) + prior)
    weight = weight * torch.tensor([maker.recipe.loss_weights[bag.label] for _, bag in bags])
    smoothed = 0.01 + 0.98 * value
    return functional.binary_cross_entropy_with_logits(pooled, smoothed, weight, reduction="sum") / len(
        scenes
    )


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    rate, decay = network.recipe.learning_rate, network.recipe.weight_decay
    matrices = [p for p in network.blocks.parameters() if p.ndim == 2]
    others = [p for p in network.parameters() if not any(p is matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=decay / 2, fused=True),
    ]


def fit(
    maker: SceneMaker, on_step: Callable[[float], None] = lambda loss: None, start: Network | None = None
) -> Network:
    """Train from the recipe's seed on a GPU or one thread, and return the average of the last stretch of weights."""
    recipe, lag = maker.recipe, maker.recipe.lag_frames
    torch.set_num_threads(1)
    torch.manual_seed(recipe.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = (start or network_for(recipe, len(maker.OUTPUTS))).train().to(device)
    average = torch.optim.swa_utils.AveragedModel(network)
    optimisers = _optimisers(network)
    # bfloat16 is several times faster where the CPU has it, and far slower where it does not.
    use_bfloat16 = (
        torch.cuda.is_bf16_supported(False) if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    staged: deque[Scene] = deque(maxlen=_FRESH_STEPS * recipe.batch)
    for step in range(recipe.steps):
        share = np.interp(step / recipe.steps, [0, 0.03, 0.35, 0.85, 1], [0.05, 1, 1, 0.15, 0.1])
        # Staging a scene costs about as much as learning from it, so each serves twice.
        again = (
            [staged[n] for n in maker.rng.integers(len(staged), size=recipe.batch // 2)]
            if step > _FRESH_STEPS
            else []
        )
        fresh = [maker.scene() for _ in range(recipe.batch - len(again))]
        staged += fresh
        scenes = fresh + again
        features = torch.from_numpy(np.stack([scene.features for scene in scenes], axis=1)).to(device)
        targets = torch.from_numpy(np.stack([scene.targets for scene in scenes], axis=1)).to(device)
        with torch.device(device):
            with torch.autocast(device, torch.bfloat16, enabled=use_bfloat16):
                logits = network(features)[0]
            logits = logits[lag:].float()
            loss = _frame_loss(maker, logits, targets[:-lag]) + _bag_loss(maker, logits, scenes)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * share
            optimiser.step()
        if step >= 0.85 * (recipe.steps - 1) and (recipe.steps - 1 - step) % 5 == 0:
            average.update_parameters(network)
        on_step(loss.item())
    network.load_state_dict(average.module.state_dict())
    return network.cpu().eval()
