"""Training, calibration and evaluation of the shipped kinds of model."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from stetho import StethoError
from stetho.models.model import load_model, shipped_path
from stetho.results import Event, Summary
from stetho_lab.datasets import read_corpus
from stetho_lab.datasets.record import Recording, Span
from stetho_lab.evaluation import breaths, heart
from stetho_lab.scoring.figures import Figure, auroc, ratio
from stetho_lab.scoring.listening import Hearing
from stetho_lab.scoring.runs import Run, patient_key
from stetho_lab.scoring.splits import assign_folds
from stetho_lab.training.recipe import load_recipe
from support import ROOT, messages, run

MODES = ["heart", "lung"]


def test_no_patient_is_in_two_folds(samples):
    folds = assign_folds(read_corpus(samples))
    assert (
        len({(patient_key(r), fold) for r, fold in folds.items()})
        == len(set(map(patient_key, folds)))
        < len(folds)
    )


@pytest.mark.parametrize("mode", MODES)
def test_no_test_patient_was_trained_on_and_each_is_scored_by_a_stranger(samples, mode):
    shipped = Run.open(mode)
    for recording in read_corpus(samples):
        fold, model = shipped.fold_of(recording), shipped.stranger_to_patient(recording)
        if recording.test_only and recording.facts.get("part") != "intra":
            assert (fold, model) == (None, shipped_path(mode))
        elif fold is not None:
            assert model in (None, shipped.fold_path(fold))


def test_the_metrics_on_cases_worked_by_hand():
    visits = [
        ("a", "Present", "present"),
        ("b", "Present", "unsure"),
        ("c", "Unknown", "unsure"),
        ("d", "Absent", "present"),
    ]
    assert ratio(np.array([row[1:] for row in heart.earnings(visits)])) == 8 / 14

    spans = (
        Span(1, 1.1, "S1"),
        Span(1.1, 1.3, "systole"),
        Span(1.3, 1.4, "S2"),
        Span(1.4, 1.8, "diastole"),
        Span(1.8, 1.9, "S1"),
    )
    events = [Event("S1", 0.2, 0.3), Event("S1", 1.05, 1.15), Event("S1", 1.3, 1.4), Event("S1", 1.82, 1.92)]
    recording = Recording("", Path(), "a", spans=spans)
    hearing = Hearing(recording, Summary(None, "heart", 2, "good", [], {}, [], events, ""), [], {}, False)
    assert heart.sound_matches(hearing) == ("a", 4, 6) and heart.annotated_bpm(recording) == pytest.approx(75)

    cycles = np.array(
        [(0, 0, -1, -1), (0, 0, -1, -1), (1, 0, 1, -1), (1, 1, 1, -1), (0, 1, -1, -1), (0, 1, 1, -1)]
    )
    assert (breaths.four_classes(cycles), breaths.two_classes(cycles)) == (0.625, 0.875)
    assert breaths.sprsound_score(cycles) == pytest.approx((0.875 + 6 / 7) / 2)

    rows = np.random.default_rng(0).integers(0, (2, 9), (200, 2))
    assert auroc(rows) == pytest.approx(roc_auc_score(*rows.T))


@pytest.mark.parametrize("mode", MODES)
def test_evaluate_gives_figures_and_plots(samples, tmp_path, mode):
    figures = messages(
        run("evaluate", mode, "--data", samples, "--out", tmp_path / "a.html", "--json", program="stetho-lab")
    )
    values = {figure["name"]: figure["value"] for figure in reversed(figures)}
    assert values["S1/S2 F1" if mode == "heart" else "SPRSound task 1-1"] > 0.7
    assert (tmp_path / "a.html").read_text().count("<img") >= 4


@pytest.mark.parametrize("mode", MODES)
def test_the_model_card_holds_the_figures_of_the_shipped_weights(mode):
    figures = list(map(json.loads, shipped_path(mode).with_suffix(".jsonl").read_text().splitlines()))
    assert {figure["model"] for figure in figures} == {load_model(mode).identity}
    assert shipped_path(mode).stat().st_size < 2_000_000
    measured = {Figure(**{key: f[key] for key in Figure.__annotations__}).text() for f in figures}
    quoted = re.findall(
        r"[\d.]+(?:%| bpm| s| ms| a minute)? \([\d.]+%? to [\d.]+%?\)",
        (ROOT / f"docs/{mode}-model.md").read_text("utf-8"),
    )
    assert len(quoted) > 10 and set(quoted) <= measured


@pytest.mark.parametrize("mode", MODES)
def test_training_learns_and_repeats_from_its_seed(samples, mode):
    pytest.importorskip("torch", reason="torch is not installed")
    from stetho_lab.datasets.audio import load_sounds
    from stetho_lab.training.driver import STAGES
    from stetho_lab.training.export import to_onnx
    from stetho_lab.training.loop import fit

    recipe, losses = load_recipe(mode, None, ("steps=60", "batch=8", "width=16", "learning_rate=0.02")), []
    sounds = load_sounds(read_corpus(samples, STAGES[mode].DATASETS), 4000)
    first, second = (to_onnx(fit(STAGES[mode](recipe, sounds), losses.append)) for _ in range(2))
    assert first == second and np.mean(losses[-8:]) < 0.9 * np.mean(losses[:4])


def test_a_run_calibrates_resumes_and_refuses_another_recipe(samples, tmp_path):
    pytest.importorskip("torch", reason="torch is not installed")
    from stetho_lab.training.driver import train

    # Thresholds that let so brief a training confirm a rhythm.
    settings = (
        "steps=120",
        "batch=8",
        "width=24",
        "learning_rate=0.01",
        "folds={0: [a], 1: [], 2: []}",
        "thresholds.sound=0",
    )
    done = train(load_recipe("heart", None, settings), samples, tmp_path)
    model = load_model("heart", done.model_path)
    assert (
        model.caveat and model.card.thresholds["murmur_absent"] < model.card.thresholds["murmur_present"] < 50
    )
    done.fold_path(2).unlink()
    assert (
        load_model("heart", train(load_recipe("heart", None, settings), samples, tmp_path).model_path).version
        == model.version
    )
    with pytest.raises(StethoError, match="another recipe"):
        train(load_recipe("heart"), samples, tmp_path)
