"""Trains a second network for labels that the shipped models do not have."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.models.model import shipped_path
from stetho_lab.config import Tree, merged
from stetho_lab.datasets.record import HEART_STATES, Recording
from stetho_lab.own_labels.network import LabelNetwork
from stetho_lab.training.loop import fit
from stetho_lab.training.network import Network
from stetho_lab.training.recipe import Recipe, load_recipe
from stetho_lab.training.scenes import PHASES, Bag, Piece, SceneMaker

_SHORTER_RUN = {"steps": 1000, "batch": 16, "scene_frames": 300}
_FIXED = ("mode", "views", "mean_frames", "lag_frames")  # both networks read the same features
_HELPERS = (*(f"helper_phase_{n}" for n in range(PHASES)), "contact")


def label_recipe(mode: str, seed: int, changes: Tree) -> Recipe:
    """The mode's own recipe, shortened, with `changes`."""
    if fixed := [name for name in changes if name in _FIXED]:
        raise StethoError(
            f"{fixed[0]} cannot be changed: a model of labels shares the shipped model's features"
        )
    plain = {"seed": seed, "prevalence": None, "chances": {"move": 0, "drowned": 0}, **_SHORTER_RUN}
    return load_recipe(mode, changes=merged(plain, changes))


def output_names(findings: Sequence[str]) -> list[str]:
    """Helper outputs come first. They are trained for what they teach the network, and never read."""
    return [*_HELPERS, *(name + part for name in findings for part in ("", "_weight"))]


class LabelScenes(SceneMaker):
    """Draws every class equally often. A recording's `findings` are its labels."""

    FRAME_TARGETS = ("phase", "contact")
    FINDINGS = ()

    def __init__(self, recipe: Recipe, sounds: dict[Recording, Floats], findings: Sequence[str]) -> None:
        self.OUTPUTS = tuple(output_names(findings))  # type: ignore[misc]
        self.TELLING_BAND_HZ = recipe.views[0].mel_span_hz  # type: ignore[misc]
        shares = {pool: 1.0 for recording in sounds for pool in self.pools_of(recording)}
        weights = recipe.loss_weights | dict.fromkeys(findings, 2.0)
        super().__init__(recipe.model_copy(update={"shares": shares, "loss_weights": weights}), sounds)

    def pools_of(self, recording: Recording) -> Iterable[str]:
        yield repr(list(recording.findings.values()))

    def draw(self, pool: str) -> Recording:
        recordings = [recording for source in self.pools[pool].values() for recording in source]
        return recordings[self.rng.integers(len(recordings))]

    def body_interference(self, length: int) -> Floats:
        return self.noise(length)

    def body_piece(self, kind: str, frames: int) -> Piece:
        recording = self.draw(kind)
        events = [span for span in recording.spans if recording.findings.get(span.label)]
        piece = self.cut(recording, frames, events[self.rng.integers(len(events))] if events else None)
        for first, last, label in piece.spans:
            if recording.findings.get(label):
                piece.bags.append(Bag(label, 1, max(first, 0), last, 0.3))
            elif label in HEART_STATES:
                piece.targets["phase"][max(first, 0) : last] = HEART_STATES.index(label)
        # A label with marked events is unknown for a piece that holds none of them.
        missed = {span.label for span in events} - {label for *_, label in piece.spans}
        piece.labels |= {name: value for name, value in recording.findings.items() if name not in missed}
        self.disturb(piece)
        return piece


def start_path(mode: str, start_from: str) -> Path:
    return shipped_path(mode) if start_from == "shipped" else Path(start_from)


def train_labels(
    recipe: Recipe,
    sounds: dict[Recording, Floats],
    findings: Sequence[str],
    colour_jitter_db: float | None,
    start_from: str | None,
    on_step: Callable[[float], None],
) -> Network:
    maker = LabelScenes(recipe, sounds, findings)
    torch.manual_seed(recipe.seed)
    start = LabelNetwork(recipe, len(maker.OUTPUTS), colour_jitter_db)
    if start_from:
        start.start_from(start_path(recipe.mode, start_from).read_bytes(), maker.OUTPUTS)
    network = fit(maker, on_step, start)
    if not all(np.isfinite(weights.detach().numpy()).all() for weights in network.parameters()):
        raise StethoError("training diverged; lower learning_rate")
    return network
