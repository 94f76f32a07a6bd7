"""A whole training run: a model for each fold, the final model, and their calibration."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stetho.errors import StethoError
from stetho.files.storage import explained, replace_file
from stetho.models.card import ModelCard
from stetho.models.model import load_model
from stetho_lab.cache import code_version
from stetho_lab.datasets import read_for_mode
from stetho_lab.datasets.audio import load_sounds
from stetho_lab.datasets.record import Recording
from stetho_lab.scoring.listening import hear_all
from stetho_lab.scoring.runs import Run
from stetho_lab.scoring.splits import assign_folds
from stetho_lab.synthesis.basics import RATE
from stetho_lab.training.calibration import calibrate, neutral_thresholds
from stetho_lab.training.export import to_onnx, with_card
from stetho_lab.training.heart_scenes import HeartScenes
from stetho_lab.training.loop import fit
from stetho_lab.training.lung_scenes import LungScenes
from stetho_lab.training.recipe import CALIBRATION_SETTINGS, Recipe
from stetho_lab.training.rhythm import fit_rhythm
from stetho_lab.training.scenes import SceneMaker
from stetho_lab.workers import in_parallel

SCENE_MAKERS: dict[str, type[SceneMaker]] = {"heart": HeartScenes, "lung": LungScenes}


def _save(
    path: Path, graph: bytes, recipe: Recipe, thresholds: dict[str, float], weights: dict[str, Any]
) -> None:
    maker, features = SCENE_MAKERS[recipe.mode], (tuple(recipe.views), recipe.mean_frames, recipe.lag_frames)
    card = ModelCard(recipe.mode, *features, maker.OUTPUTS, thresholds, maker.FINDINGS, weights=weights)
    with explained(path):
        replace_file(path, with_card(graph, card))


def _train_one(recipe: Recipe, corpus: list[Recording], chosen: list[Recording], path: Path) -> None:
    maker, sounds, losses = SCENE_MAKERS[recipe.mode], load_sounds(corpus, RATE), []

    def report(loss: float) -> None:
        losses.append(loss)
        if len(losses) % (stride := max(1, recipe.steps // 10)) == 0:
            print(
                f"{path.stem}: step {len(losses)} of {recipe.steps}, loss {sum(losses[-stride:]) / stride:.3f}",
                file=sys.stderr,
            )

    network = fit(maker(recipe, {recording: sounds[recording] for recording in chosen}), report)
    _save(path, to_onnx(network), recipe, neutral_thresholds(recipe, maker.FINDINGS), {})


def _claim(run: Run, recipe: Recipe) -> None:
    """Only the run that began in a folder may go on in it."""
    settings = recipe.model_dump(mode="json", exclude=CALIBRATION_SETTINGS) | {"code": code_version()}
    text, path = json.dumps(settings) + "\n", run.folder / "recipe.json"
    with explained(path):
        run.folder.mkdir(parents=True, exist_ok=True)
        if any(run.folder.glob("*.onnx")) and not (
            path.exists() and path.read_text("utf-8") == text and Run.open(recipe.mode, run.folder) == run
        ):
            raise StethoError(
                f"{run.folder} holds models of another recipe, corpus or version of the code; choose another --out"
            )
        path.write_text(text, "utf-8")
        run.save()


def calibrate_run(run: Run, recipe: Recipe, recordings: list[Recording]) -> None:
    findings, paths = SCENE_MAKERS[recipe.mode].FINDINGS, {fold: run.fold_path(fold) for fold in recipe.folds}
    for path in paths.values():
        _save(path, path.read_bytes(), recipe, neutral_thresholds(recipe, findings), {})
    own = [one for one in recordings if one.dataset.organ == recipe.mode]
    analyses = hear_all((one for one in own if one.dataset.calibrates), run.stranger_to_patient)
    scored_on: list[tuple[int | None, Path]] = [*paths.items(), (None, run.model_path)]
    for fold, path in scored_on:
        # A fold's model is scored on that fold, so its thresholds and its rhythm come from the others.
        others = [analysis for analysis in analyses if run.fold_of(analysis.recording) != fold]
        ecgs = [one for one in own if one.dataset.role == "rhythms" and run.fold_of(one) != fold]
        rhythm = fit_rhythm(ecgs, (analysis.summary.beat_intervals_s for analysis in others), recipe.seed)
        weights = {"irregular_rhythm": rhythm} if rhythm else load_model(recipe.mode).card.weights
        _save(path, path.read_bytes(), recipe, calibrate(others, findings, recipe), weights)


def train(recipe: Recipe, data: Path, folder: Path, say: Callable[[str], None]) -> Run:
    corpus = [one for one in read_for_mode(data, recipe.mode, say) if one.dataset.role != "test"]
    folds = assign_folds(corpus)
    usable = [r for r in corpus if not r.test_only and recipe.test_folds.get(r.dataset.name) != folds[r]]
    run = Run(folder, folder / f"{recipe.mode}.onnx", {r.patient_key: folds[r] for r in usable}, recipe.folds)
    _claim(run, recipe)
    sounding = [one for one in corpus if one.dataset.role != "rhythms"]
    heard, plans = [one for one in usable if one.dataset.role != "rhythms"], {}
    for fold, sources in recipe.folds.items():
        plans[run.fold_path(fold)] = [r for r in heard if folds[r] != fold and r.source not in sources]
    plans[run.model_path] = heard
    load_sounds(sounding, RATE)  # once, before the workers all want it
    in_parallel(
        "Training",
        _train_one,
        [(recipe, sounding, chosen, path) for path, chosen in plans.items() if not path.exists()],
    )
    calibrate_run(run, recipe, usable)
    return run
