"""A training recipe. The files in configs/ say what each setting means."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from stetho.dsp.spec import FeatureSpec
from stetho.errors import StethoError
from stetho.files.settings import nearest
from stetho_lab.config import Settings, Tree, checked, merged, read_tree

_SHIPPED = Path(__file__).parent.parent / "configs"
CALIBRATION_SETTINGS = {"prevalence", "false_alarms", "thresholds"}  # changing these needs no new training

Chance = Annotated[float, Field(ge=0, le=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Fold = Annotated[int, Field(ge=0, le=4)]
Speed = Annotated[float, Field(ge=0.5, le=2)]


class Recipe(Settings):
    mode: str
    seed: int = Field(ge=0, lt=2**31)
    views: list[FeatureSpec] = Field(min_length=1, max_length=4)
    mean_frames: int = Field(ge=1, le=10_000)
    lag_frames: int = Field(ge=1, le=100)
    network: Literal["dense", "patches"] = "dense"
    patch_width: int = Field(16, ge=2, le=128)
    width: int = Field(ge=4, le=1024)
    dilations: list[PositiveInt] = Field(min_length=1, max_length=64)
    dropout: float = Field(ge=0, lt=1)
    band_masking: Chance
    reads_colour: bool = False
    steps: int = Field(ge=1, le=1_000_000)
    batch: int = Field(ge=1, le=1024)
    scene_frames: int = Field(ge=150, le=3000)
    learning_rate: Chance
    weight_decay: float = Field(ge=0, le=10)
    shares: dict[str, NonNegativeFloat]
    chances: dict[str, Chance]
    speed: tuple[Speed, Speed]
    loss_weights: dict[str, NonNegativeFloat]
    folds: dict[Fold, list[str]] = Field(min_length=2)
    test_folds: dict[str, Fold]
    prevalence: Share | None
    false_alarms: Share | dict[str, Share]
    thresholds: dict[str, float]


def load_recipe(mode: str, path: Path | None = None, changes: Tree | None = None) -> Recipe:
    """The mode's shipped recipe, under the file at `path`, under `changes`."""
    shipped, given = read_tree(_SHIPPED / f"{mode}.yaml"), read_tree(path) if path else {}
    tree = merged(merged(shipped, given), changes or {})
    tree["folds"] = (shipped | given | (changes or {}))["folds"]  # merged, none could be left out
    if tree["mode"] != mode:
        raise StethoError(f"that is a recipe for {tree['mode']} mode, not for {mode} mode")
    with checked(f"configs/{mode}.yaml"):
        recipe = Recipe.model_validate(tree)
    for table in ("shares", "chances", "loss_weights", "thresholds"):
        for name in getattr(recipe, table).keys() - shipped[table].keys():
            raise StethoError(f"{table}.{name}: there is no such setting; {nearest(name, shipped[table])}")
    return recipe
