"""A training recipe, read from YAML."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from stetho.dsp.spec import FeatureSpec
from stetho.errors import StethoError

CONFIG_FOLDER = Path(__file__).parent.parent / "configs"
CALIBRATION_SETTINGS = ("prevalence", "false_alarms", "thresholds")  # changing these needs no new training


@dataclass(frozen=True)
class Recipe:
    """The files in configs/ say what each field means."""

    mode: str
    seed: int
    views: list[dict[str, Any]]
    mean_frames: int
    lag_frames: int
    width: int
    dilations: list[int]
    dropout: float
    band_masking: float
    steps: int
    batch: int
    scene_frames: int
    learning_rate: float
    weight_decay: float
    shares: dict[str, float]
    chances: dict[str, float]
    speed: list[float]
    loss_weights: dict[str, float]
    folds: dict[int, list[str]]
    test_folds: dict[str, int]
    prevalence: float | None
    false_alarms: float
    thresholds: dict[str, float]

    @property
    def specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(**view) for view in self.views]


def load_recipe(mode: str, path: Path | None = None, overrides: tuple[str, ...] = ()) -> Recipe:
    """The shipped recipe of a mode, or the one at `path`. Overrides read `steps=100` or `shares.noise=0.2`."""
    path = path or CONFIG_FOLDER / f"{mode}.yaml"
    try:
        values = yaml.safe_load(path.read_bytes())
        for override in overrides:
            name, _, text = override.partition("=")
            group, _, key = name.rpartition(".")
            table = values.get(group, {}) if group else values
            if key not in table:
                raise StethoError(f"the recipe has no setting {name!r}; its settings are {', '.join(values)}")
            table[key] = yaml.safe_load(text)
        return Recipe(**values)
    except (OSError, yaml.YAMLError, TypeError, AttributeError) as error:
        names = ", ".join(field.name for field in fields(Recipe))
        raise StethoError(f"{path} is not a recipe ({error}); it needs exactly: {names}") from None
