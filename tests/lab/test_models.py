"""Training, calibration and evaluation of the shipped kinds of model."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from stetho import StethoError, findings
from stetho.models.model import load_model, shipped_path
from stetho.results import Event, Summary
from stetho_lab.cli import main
from stetho_lab.config import parse_overrides
from stetho_lab.datasets import DATASETS, read_corpus, read_for_mode
from stetho_lab.datasets.record import Recording, Span
from stetho_lab.evaluation import heart
from stetho_lab.scoring import metrics
from stetho_lab.scoring.figures import Figure
from stetho_lab.scoring.listening import Analysis
from stetho_lab.scoring.metrics import auroc, ratio
from stetho_lab.scoring.runs import Run
from stetho_lab.scoring.splits import assign_folds
from stetho_lab.training.recipe import load_recipe
from support import ROOT, messages, run, table

MODES = ["heart", "lung"]


def test_no_patient_is_in_two_folds(corpus):
    folds = assign_folds(read_corpus(corpus, DATASETS))
    seen_twice = {fold for one, fold in folds.items() if one.visit in ("100", "102")}
    assert len(seen_twice) == 1 and set(folds.values()) == {0, 1, 2, 3, 4}
    assert len({(one.patient_key, fold) for one, fold in folds.items()}) == len(
        {one.patient_key for one in folds}
    )


@pytest.mark.parametrize("mode", MODES)
def test_the_shipped_runs_heard_no_test_patient(data, mode):
    tested = {
        one.patient_key
        for one in read_for_mode(data, mode, print)
        if one.test_only and one.groups.get("part") != "intra"
    }
    assert len(tested) > 10 and tested.isdisjoint(Run.open(mode).patient_folds)


def test_the_metrics_on_cases_worked_by_hand():
    visits = [
        ("a", "Present", "present"),
        ("b", "Present", "unsure"),
        ("c", "Unknown", "unsure"),
        ("d", "Absent", "present"),
    ]
    assert ratio(np.array([row[1:] for row in metrics.earnings(visits)])) == 8 / 14

    spans = (
        Span(1, 1.1, "S1"),
        Span(1.1, 1.3, "systole"),
        Span(1.3, 1.4, "S2"),
        Span(1.4, 1.8, "diastole"),
        Span(1.8, 1.9, "S1"),
    )
    events = [Event("S1", 0.2, 0.3), Event("S1", 1.05, 1.15), Event("S1", 1.3, 1.4), Event("S1", 1.82, 1.92)]
    recording = Recording(DATASETS[0], Path(), "a", spans=spans)
    analysis = Analysis(recording, Summary(None, "heart", 2, "good", [], {}, [], events, ""), [], {}, False)
    assert heart.sound_matches(analysis) == ("a", 4, 6)
    cycles = np.array(
        [(0, 0, -1, -1), (0, 0, -1, -1), (1, 0, 1, -1), (1, 1, 1, -1), (0, 1, -1, -1), (0, 1, 1, -1)]
    )
    assert (metrics.four_classes(cycles), metrics.two_classes(cycles)) == (0.625, 0.875)
    assert metrics.sprsound_score(cycles) == pytest.approx((0.875 + 6 / 7) / 2)

    rows = np.random.default_rng(0).integers(0, (2, 9), (200, 2))
    assert auroc(rows) == pytest.approx(roc_auc_score(*rows.T))


@pytest.mark.parametrize("mode", MODES)
def test_evaluate_gives_every_figure_of_the_model_card(corpus, tmp_path, mode):
    figures = messages(
        run(
            "evaluate",
            mode,
            "--data",
            corpus,
            "--out",
            tmp_path / "a.html",
            "--json",
            "--jobs",
            1,
            program="stetho-lab",
            timeout=600,
        )
    )
    values = {figure["name"]: figure["value"] for figure in reversed(figures)}
    assert values["S1/S2 F1" if mode == "heart" else "SPRSound recordings, wheeze: AUROC"] > 0.9
    assert values.keys() >= findings.MODES[mode].quoted.keys()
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
def test_training_learns_and_repeats_from_its_seed(corpus, mode):
    pytest.importorskip("torch", reason="torch is not installed")
    from stetho_lab.datasets.audio import load_sounds
    from stetho_lab.training.driver import SCENE_MAKERS
    from stetho_lab.training.export import to_onnx
    from stetho_lab.training.loop import fit

    recipe, losses = (
        load_recipe(
            mode, None, {"steps": 60, "batch": 6, "width": 16, "patch_width": 4, "learning_rate": 0.02}
        ),
        [],
    )
    sounds = load_sounds(
        read_corpus(corpus, (one for one in DATASETS if one.role not in ("test", "rhythms"))), 4000
    )
    first, second = (to_onnx(fit(SCENE_MAKERS[mode](recipe, sounds), losses.append)) for _ in range(2))
    assert first == second and np.mean(losses[-8:]) < 0.9 * np.mean(losses[:4])


def test_a_run_holds_folds_out_calibrates_resumes_and_refuses_another_recipe_or_code(
    corpus, tmp_path, monkeypatch
):
    pytest.importorskip("torch", reason="torch is not installed")
    from stetho_lab.training import driver

    heard, train_one = {}, driver._train_one
    monkeypatch.setattr(
        driver, "_train_one", lambda *task: (heard.update({task[3]: task[2]}), train_one(*task))
    )
    # Thresholds that let so brief a training confirm a rhythm.
    settings = (
        "steps=120",
        "batch=8",
        "width=24",
        "learning_rate=1e-2",
        "folds={0: [a], 1: [], 2: []}",
        "thresholds.sound=0",
    )
    recipe = load_recipe("heart", None, parse_overrides(settings))
    done = driver.train(recipe, corpus, tmp_path, print)
    for one in read_corpus(corpus, [DATASETS[0]]):
        if stranger := done.stranger_to_patient(one):
            assert one.patient_key not in {other.patient_key for other in heard[stranger]}
    assert [any(one.source == "a" for one in heard[done.fold_path(fold)]) for fold in (0, 1)] == [False, True]
    model = load_model("heart", done.model_path)
    assert (
        model.caveat and model.card.thresholds["murmur_absent"] < model.card.thresholds["murmur_present"] < 50
    )
    assert model.card.weights != load_model("heart").card.weights
    done.fold_path(2).unlink()
    main(
        ["train", "heart", "--data", str(corpus), "--out", str(tmp_path), "--jobs", "1", *settings],
        standalone_mode=False,
    )
    assert load_model("heart", done.model_path).version == model.version
    [predictions] = tmp_path.glob("heart-*.predictions.csv")
    assert len(table(predictions)) > 20 and list(tmp_path.glob("heart-*.html"))
    with pytest.raises(StethoError, match="another recipe"):
        driver.train(load_recipe("heart"), corpus, tmp_path, print)
    monkeypatch.setattr(driver, "code_version", lambda: "another")
    with pytest.raises(StethoError, match="version of the code"):
        driver.train(recipe, corpus, tmp_path, print)


@pytest.mark.parametrize(
    "override, message",
    [
        ("steps=-5", "steps: input should be greater than or equal to 1"),
        ("stepz=5", "no such setting"),
        ("shares.nois=1", "did you mean 'noise'"),
        ("chances.sensor=2", "less than or equal to 1"),
        ("network=large", "'dense' or 'patches'"),
        ("mode=lung", "a recipe for lung mode"),
        ("steps", "not an override"),
    ],
)
def test_a_wrong_recipe_is_refused(override, message):
    with pytest.raises(StethoError, match=message):
        load_recipe("heart", None, parse_overrides([override]))


def test_a_number_with_an_exponent_is_a_number():
    assert parse_overrides(["learning_rate=1e-3", "a.b=2E2"]) == {"learning_rate": 0.001, "a": {"b": 200}}


def test_a_file_of_many_aliases_is_refused_before_it_unfolds(tmp_path):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]" for n in range(12)]
    (tmp_path / "a.yaml").write_text("\n".join(lines))
    with pytest.raises(StethoError, match="aliases"):
        load_recipe("heart", tmp_path / "a.yaml")
