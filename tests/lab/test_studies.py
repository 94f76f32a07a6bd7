"""The `study` and `predict` commands."""

import json
import re
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import skops.io
import soundfile
from click.testing import CliRunner

import stetho
from stetho_lab.cli import main
from stetho_lab.studies import features, tables
from stetho_lab.studies.cohort import Library
from stetho_lab.studies.config import load_study
from stetho_lab.studies.fitted import class_scores
from stetho_lab.studies.runner import prepare, run_trials
from stetho_lab.studies.saved import SavedPipeline

SMALL = ["heart-classical", "--quick", "--only", "svm", "--only", "decision-tree"]
WITHOUT_TORCH = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "onnx") else find(name, *rest)
from stetho_lab.cli import main
main()
"""


def lab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def options(corpus, folder, cache=None):
    return [
        "--data",
        str(corpus),
        "--out",
        str(folder / "out"),
        "--cache",
        str(cache or folder / "cache"),
        "--jobs",
        "1",
    ]


def scores(folder):
    return json.loads((folder / "out" / "scores.json").read_text("utf-8"))["tasks"]


@pytest.fixture(scope="module")
def small(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    assert lab("study", *SMALL, *options(corpus, folder)).exit_code == 0
    return folder


def test_the_list_names_the_three_studies():
    listed = lab("study", "--list").stdout
    assert all(f"{name}: " in listed for name in ("heart-classical", "lung-representations", "lung-ablation"))


@pytest.mark.parametrize(
    ("name", "rows", "models"),
    [
        ("heart-classical", 8, ["abnormal.onnx", "abnormal.skops"]),
        ("lung-representations", 8, ["disease.onnx", "disease.skops"]),
        ("lung-ablation", 30, ["icbhi-abnormal.skops", "icbhi-disease.skops", "pooled-sounds.skops"]),
    ],
)
def test_a_quick_study_writes_its_page_and_models_that_abstain_on_noise(name, rows, models, corpus, tmp_path):
    pytest.importorskip("torch", reason="the CNN and the streaming network need the train extra")
    result = lab("study", name, "--quick", *options(corpus, tmp_path))
    assert result.exit_code == 0, result.output
    assert sum(map(len, scores(tmp_path).values())) == rows
    page = (tmp_path / "out" / "study.html").read_text("utf-8")
    for part in ("Dry run", "(leaky)", "each device", ', by patient"', "each fold", "importance", "--quick"):
        assert part in page
    chest = sorted((corpus / "circor2022").rglob("*.wav"))[0]
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.05, 80_000), 4000)
    for model in models:
        caveat, of_chest, of_hiss = lab(
            "predict", tmp_path / "out" / model, chest, tmp_path / "hiss.wav"
        ).stdout.splitlines()
        assert "Experimental, not a diagnosis: balanced accuracy" in caveat
        assert of_chest.startswith(f"{chest}: ")
        assert "unsure" in of_hiss and "heard" not in of_hiss
        if model.endswith(".onnx"):
            summary = stetho.analyze(chest, name.split("-")[0], tmp_path / "out" / model)
            assert set(summary.findings) in ({"abnormal"}, {"asthma", "COPD", "pneumonia"})


@pytest.mark.unix
def test_a_killed_run_resumes_to_the_same_scores_without_torch(small, corpus, tmp_path):
    command = [
        sys.executable,
        "-c",
        WITHOUT_TORCH,
        "study",
        *SMALL,
        "--only",
        "streaming",
        *options(corpus, tmp_path),
    ]
    with subprocess.Popen(command) as run:
        while len(list(tmp_path.glob("cache/folds/*.json"))) < 9 and run.poll() is None:
            time.sleep(0.005)
        run.kill()
    assert run.returncode == -signal.SIGKILL
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "for lack of torch: streaming" in again.stderr
    assert re.search(r"\d\d fits, [1-9]\d* of them already done", again.stderr), again.stderr
    assert scores(tmp_path) == scores(small)


def test_another_seed_gives_other_scores(small, corpus, tmp_path):
    folder = tmp_path / "50% done? é"  # MLflow takes the store's path as an address
    assert lab("study", *SMALL, "seed=1", *options(corpus, folder, small / "cache")).exit_code == 0
    assert scores(folder) != scores(small)
    assert list(tmp_path.iterdir()) == [folder] and (folder / "out" / "mlflow.db").is_file()


def test_two_processes_give_the_same_scores(small, corpus, tmp_path):
    assert lab("study", *SMALL, *options(corpus, tmp_path), "--jobs", 2).exit_code == 0
    assert scores(tmp_path) == scores(small)


def test_a_cluster_gives_the_same_scores(small, corpus, tmp_path):
    from distributed import Client, LocalCluster, get_task_stream

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        with get_task_stream(client) as stream:
            result = lab("study", *SMALL, *options(corpus, tmp_path), "--cluster", cluster.scheduler_address)
        assert any("run_fold" in str(task["key"]) for task in stream.data)
    assert result.exit_code == 0, result.output
    assert scores(tmp_path) == scores(small)


def test_features_are_cached_by_content_and_settings(corpus, tmp_path, monkeypatch):
    decoded, load = [], features.load
    monkeypatch.setattr(features, "load", lambda path: decoded.append(path.name) or load(path))

    def decodes(root, *overrides):
        decoded.clear()
        prepare(
            load_study("heart-classical", overrides, only=["svm"]).tasks["abnormal"],
            Library(root),
            tmp_path / "cache",
        )
        return list(decoded)

    everything = decodes(corpus)
    shutil.copytree(corpus / "physionet2016", tmp_path / "physionet2016", copy_function=shutil.copyfile)
    assert everything and not decodes(tmp_path, "search.folds=4")
    changed = next(tmp_path.rglob(everything[0]))
    changed.write_bytes(changed.read_bytes()[:-2] + b"\x01\x01")
    assert decodes(tmp_path) == everything[:1]
    assert decodes(tmp_path, "preprocess.band_hz=[30,300]") == everything


def test_mlflow_has_every_setting_and_the_scores_once(small, corpus):
    assert lab("study", *SMALL, *options(corpus, small)).exit_code == 0
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{small / 'out' / 'mlflow.db'}")
    runs = client.search_runs([client.get_experiment_by_name("abnormal").experiment_id])
    assert sorted(run.info.run_name for run in runs) == ["decision-tree", "svm"]
    for run in runs:
        assert run.data.params["preprocess.band_hz"] == "[25.0, 400.0]"
        assert (
            run.data.metrics["patient.accuracy"]
            == scores(small)["abnormal"][run.info.run_name]["patient"]["Accuracy"]
        )


def test_a_step_is_flagged_only_if_the_score_rises_without_it(corpus, tmp_path):
    rows = load_study("lung-ablation", quick=True, only=["all-steps", "no-smote"]).tasks["icbhi-disease"]
    with_step, without = trials = prepare(rows, Library(corpus), tmp_path)
    run_trials(trials, tmp_path, print)
    for outcome in with_step.outcomes["patient"]:
        outcome.scores[:] = np.eye(3)[with_step.cohort.labels[outcome.tested] - 1].tolist()
    for trial, flag in ((without, "likely shortcut"), (with_step, "")):
        for outcome in trial.outcomes["patient"]:
            outcome.scores[:] = np.eye(3)[trial.cohort.labels[outcome.tested]].tolist()
        assert tables.comparisons(trials)[1][-1] == flag


def test_a_folder_of_something_else_is_left_alone(small, corpus):
    before = (small / "out" / "study.html").read_bytes()
    assert "never overwritten" in lab("study", *SMALL, "folds=3", *options(corpus, small)).stderr
    assert (small / "out" / "study.html").read_bytes() == before


def test_layers_of_settings(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "extends: heart-classical\nfolds: 3\nrows: {mine: {classifier: {smote: true}}}"
    )
    overrides = ["preprocess.band_hz=[30,350]", "rows.svm.classifier.parameters.tol=0.01"]
    rows = load_study(str(tmp_path / "mine.yaml"), overrides).tasks["abnormal"]
    assert (rows["mine"].folds, rows["mine"].preprocess.band_hz, rows["mine"].classifier.smote) == (
        3,
        (30, 350),
        True,
    )
    assert rows["adaboost-50-300-hz"].preprocess.band_hz == (50, 300)
    assert rows["svm"].classifier.parameters == {"tol": 0.01}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "neither a YAML file"),
        ([*SMALL, "folds"], "not an override"),
        ([*SMALL, "folds=1"], "folds: input should be greater"),
        ([*SMALL, "preprocess.bnad_hz=1"], "preprocess.bnad_hz: there is no such setting"),
        ([*SMALL, "features.kind=mel"], "the cnn takes pictures"),
        ([*SMALL, "--only", "svn"], "no task or row 'svn'"),
        ([*SMALL, "dry_run=null", "classifier.parameters.depth=2"], "cannot fit the tree"),
        ([*SMALL, "data.sets=[kauh]"], "at least 2 classes"),
    ],
)
def test_a_wrong_setting_is_one_line(arguments, message, small, corpus, tmp_path):
    result = lab("study", *arguments, *options(corpus, tmp_path, small / "cache"))
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("study", "row"),
    [
        ("heart-classical", "k-nn"),
        ("heart-classical", "random-forest"),
        ("heart-classical", "adaboost"),
        ("lung-representations", "log-mel"),
        ("lung-representations", "mfcc-svm"),
    ],
)
def test_a_saved_pipeline_scores_a_file_as_it_did_in_the_study(study, row, small, corpus, tmp_path):
    if row == "log-mel":
        pytest.importorskip("torch", reason="the CNN needs the train extra")
    (rows,) = load_study(study, ["search.method=null"], quick=True, only=[row]).tasks.values()
    (trial,) = prepare(rows, Library(corpus), small / "cache")
    model, classes = trial.fit(np.arange(len(trial.table.owners))).model, trial.cohort.classes
    (tmp_path / "model").write_bytes(
        SavedPipeline(rows[row].preprocess, rows[row].features, classes, "", model).to_bytes()
    )
    expected = class_scores(model, trial.table.values[trial.table.owners == 0, 0], len(classes)).mean(axis=0)
    assert SavedPipeline.load(tmp_path / "model").scores(
        trial.cohort.cases[0].recording.path
    ) == pytest.approx(expected)


def test_predict_goes_on_past_a_bad_file(small, corpus):
    good = sorted((corpus / "physionet2016").rglob("*.wav"))[0]
    result = lab("predict", small / "out" / "abnormal.skops", "missing.wav", good, "--json")
    error, prediction = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, error["type"]) == (1, "error")
    assert list(prediction["scores"]) == ["normal", "abnormal"]
    assert sum(prediction["scores"].values()) == pytest.approx(1, abs=0.001)
    assert "not a diagnosis" in prediction["experimental"]


@pytest.mark.parametrize(
    ("change", "message"), [({"model": shutil.rmtree}, "is not a model"), ({"format": 2}, "newer stetho")]
)
def test_a_model_that_holds_code_or_a_newer_format_is_refused(small, tmp_path, change, message):
    path = small / "out" / "abnormal.skops"
    stored = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    skops.io.dump(stored | change, tmp_path / "changed.skops")
    assert message in lab("predict", tmp_path / "changed.skops", "any.wav").stderr
