"""Users' own labels, from training to the live analyzer. The sound is simulated."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import stetho
from browsing import check_accessible
from stetho.analysis.placement import Weighed
from stetho.analysis.verdicts import Conditions, Evidence
from stetho.errors import StethoError
from stetho.files.predictions import Predictions
from stetho.models.model import ModelStream, load_model
from stetho.sources.simulator import RATE, heart_sound
from stetho_lab.cli import main
from stetho_lab.datasets.record import Recording
from stetho_lab.own_labels.recordings import OWN
from stetho_lab.scoring.listening import Analysis
from support import table

pytest.importorskip("torch", reason="training needs the train extra")

LABEL = "<b>whoosh $x^$ 杂音"


def write_clinic(folder, seeds, label=LABEL):
    folder.mkdir(exist_ok=True)
    rows = ["file,patient,label,device,start_s,end_s"]
    for seed in seeds:
        sound = heart_sound(np.random.default_rng(seed), ("normal", "murmur")[seed % 2], 10, 70 + seed)[0]
        soundfile.write(folder / f"{seed}.wav", 0.5 * sound / np.abs(sound).max(), RATE)
        device, event = "ab"[seed // 2 % 2], "1,9" if seed % 4 == 1 else ","
        rows.append(f"{seed}.wav,p{seed},{('normal', label)[seed % 2]},{device},{event}")
    (folder / "labels.csv").write_text("\n".join(rows), encoding="utf-8")
    return ["--data", folder, "--labels", folder / "labels.csv", "--jobs", 1]


def lab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def figures(result):
    lines = map(json.loads, result.stdout.splitlines())
    return {line["name"]: line for line in lines if line["table"] == "All recordings"}


@pytest.fixture(scope="module")
def model(tmp_path_factory, own_cache):
    folder = tmp_path_factory.mktemp("trained")
    result = lab(
        "train",
        "heart",
        *write_clinic(folder, range(8)),
        "--start-from",
        "shipped",
        "--out",
        folder / "out",
        "steps=30",
        "folds=2",
    )
    assert result.exit_code == 0, result.output
    return folder / "out" / "heart.onnx"


def test_it_runs_live_under_the_users_label_with_a_caveat(model, tmp_path):
    write_clinic(tmp_path, [20, 21])
    replay = ["replay", tmp_path / "21.wav", "--speed", "10", "--model", model, "--json"]
    command = [sys.executable, "-c", "from stetho.cli import main; main()", *replay]
    summary = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
    assert {name: found["verdict"] for name, found in summary["findings"].items()} == {LABEL: "present"}
    assert "not a diagnosis: balanced accuracy" in summary["experimental"]
    assert summary["heart_rate_bpm"] == pytest.approx(91, abs=3)
    assert stetho.analyze(tmp_path / "20.wav", model=model).findings[LABEL].verdict == "absent"
    assert "<b>" not in (model.parent / "study.html").read_text(encoding="utf-8")


def test_the_shipped_half_is_untouched_and_blocks_do_not_matter(model):
    sound = heart_sound(np.random.default_rng(0), "murmur", 4)[0].astype("f4")

    def logits(path, blocks):
        stream, chain = ModelStream(load_model("heart", path)), load_model("heart").card.feature_chain(RATE)
        return np.concatenate([stream.logits(chain.push(part)) for part in np.array_split(sound, blocks)])

    shipped, both = logits(None, 1), logits(model, 1)
    assert both[:, : shipped.shape[1]] == pytest.approx(shipped, abs=1e-5)
    assert logits(model, 37) == pytest.approx(both, abs=1e-4)


def test_it_abstains_on_noise(model):
    analyzer = stetho.Analyzer("heart", RATE, model)
    blocks = np.random.default_rng(0).normal(0, 0.05, (30, RATE))
    assert {analyzer.push(block).findings[LABEL].verdict for block in blocks} == {"unsure"}


def test_evaluate_leaves_out_the_patients_that_the_model_heard(model, tmp_path):
    result = lab(
        "evaluate",
        "heart",
        *write_clinic(tmp_path, range(6, 14)),
        "--model",
        model,
        "--json",
        "--out",
        tmp_path / "page.html",
    )
    auroc = figures(result)[f"{LABEL}: AUROC"]
    assert (auroc["count"], auroc["value"]) == (6, 1)
    assert "Left out 2 of the patients" in result.stderr
    result = lab(
        "evaluate",
        "heart",
        *write_clinic(tmp_path, range(4)),
        "--model",
        model,
        "--out",
        tmp_path / "seen.html",
    )
    assert "flatter" in result.stderr


def test_evaluate_scores_the_shipped_model_on_its_own_finding_only(tmp_path):
    assert (
        "reports murmur, but the labels are"
        in lab("evaluate", "heart", *write_clinic(tmp_path, range(4))).stderr
    )
    found = figures(
        lab(
            "evaluate",
            "heart",
            *write_clinic(tmp_path, range(6), "Murmur"),
            "--json",
            "--out",
            tmp_path / "page.html",
        )
    )
    assert found["murmur: AUROC"]["value"] == 1
    assert found["murmur: marked events that the model also marks"]["count"] == 2


def test_recordings_with_no_known_label_are_never_all_that_is_scored(model, tmp_path):
    clinic, labels = write_clinic(tmp_path, [0, 1, 40]), tmp_path / "labels.csv"
    labels.write_text(labels.read_text("utf-8").replace("p40,normal", "p40,unknown"), "utf-8")
    assert (
        "flatter" in lab("evaluate", "heart", *clinic, "--model", model, "--out", tmp_path / "a.html").stderr
    )
    labels.write_text("file,patient,label\n0.wav,1,unknown")
    assert "nothing can be scored" in lab("evaluate", "heart", *clinic, "--out", tmp_path / "b.html").stderr


def test_training_goes_on_from_a_users_model(model, tmp_path):
    clinic = write_clinic(tmp_path, [0, 1, *range(30, 36)])
    result = lab(
        "train",
        "heart",
        *clinic,
        "--start-from",
        model,
        "--out",
        tmp_path / "out",
        "steps=1",
        "folds=2",
        "learning_rate=0",
    )
    before, after = (
        stetho.analyze(tmp_path / "31.wav", model=path) for path in (model, tmp_path / "out" / "heart.onnx")
    )
    assert after.findings == before.findings
    assert after.model != before.model
    assert "trained on 2 of the patients, so they are not scored" in result.stderr
    assert len(Predictions.read(tmp_path / "out/heart.predictions.json").files) == 6


def test_a_label_may_be_named_like_a_finding_but_not_like_another_output():
    from stetho_lab.own_labels.export import label_card

    card = label_card("heart", ["murmur"])
    assert len(set(card.labels)) == len(card.labels)
    assert card.labels[-2:] == ("murmur", "murmur_weight")
    for name in ("S1", "contact", "cough_now"):
        with pytest.raises(StethoError, match="rename it"):
            label_card("heart", [name])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("stepz=1", "no such setting"),
        ("steps=many", "steps: input should be"),
        ("steps=0", "greater than or equal to 1"),
        ("lag_frames=2", "cannot be changed"),
    ],
)
def test_a_wrong_setting_is_one_line(setting, message, tmp_path):
    assert (
        message
        in lab("train", "heart", *write_clinic(tmp_path, range(4)), "--out", tmp_path / "out", setting).stderr
    )


def test_a_study_takes_own_labels_and_shows_no_published_figure(tmp_path):
    result = lab(
        "study",
        "heart-classical",
        "--only",
        "svm",
        *write_clinic(tmp_path, range(12)),
        "--out",
        tmp_path / "out",
    )
    published, _, by_patient = (cell.strip() for cell in result.stdout.splitlines()[-1].split("|")[2:5])
    assert (published, by_patient) == ("–", "1.000")
    prediction = json.loads(
        lab("predict", tmp_path / "out" / "labels.skops", tmp_path / "3.wav", "--json").stdout
    )
    assert prediction["class"] == LABEL


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory, own_cache):
    """It learns nothing, so it hears as the shipped model does. Two files have the wrong label."""
    folder = tmp_path_factory.mktemp("calibrated")
    clinic, labels = write_clinic(folder, range(24), "murmur"), folder / "labels.csv"
    wrong = labels.read_text().replace("p2,normal", "p2,murmur").replace("p3,murmur", "p3,normal")
    labels.write_text(wrong)
    settings = ("steps=1", "folds=2", "learning_rate=0", "false_alarms=0.2")
    result = lab("train", "heart", *clinic, "--start-from", "shipped", "--out", folder / "out", *settings)
    assert result.exit_code == 0, result.output
    return folder, clinic


def test_train_scores_the_shipped_model_as_evaluate_does_and_forces_no_guess(calibrated, tmp_path):
    folder, clinic = calibrated
    scores = json.loads((folder / "out/scores.json").read_text())["tasks"]["heart"]["streaming"]
    evaluated = figures(lab("evaluate", "heart", *clinic, "--json", "--out", tmp_path / "a.html"))
    assert list(scores) == ["verdicts", "shipped", "difference"]
    assert scores["shipped"] == {name: figure["value"] for name, figure in evaluated.items()}
    assert scores["difference"] == pytest.approx(
        {n: scores["verdicts"][n] - v for n, v in scores["shipped"].items()}
    )
    rows = [row for row in table(folder / "out/heart.predictions.csv") if row["model"] == "streaming"]
    right = [row["verdict"] == "present" for row in rows if row["label"] == "present"]
    assert len(rows) == 24 and scores["verdicts"]["murmur: sensitivity"] == np.mean(right)


def test_a_model_is_calibrated_only_with_enough_patients(calibrated, model):
    fitted, plain = (
        load_model("heart", path).card.thresholds for path in (calibrated[0] / "out/heart.onnx", model)
    )
    assert 0 < fitted["murmur_scale"] != 1 and fitted["murmur_absent"] < 0 < fitted["murmur_present"]
    assert fitted["noisy"] == load_model("heart").card.thresholds["noisy"]
    assert plain[f"{LABEL}_scale"] == 1 and "is not calibrated" in (model.parent / "study.html").read_text(
        "utf-8"
    )


def test_a_model_that_learnt_nothing_clears_nobody():
    from stetho_lab.own_labels.calibration import fitted
    from stetho_lab.own_labels.export import label_card
    from stetho_lab.own_labels.training import label_recipe

    def analysis(n):
        recording = Recording(OWN, Path(), str(n), findings={"rub": n < 6})
        weighed = Weighed(Conditions(10, -5, 0), {"rub": Evidence(n / 60)})
        return Analysis(recording, None, [], {}, True, [weighed])

    found = fitted(
        "rub", list(map(analysis, range(60))), label_recipe("heart", 0, {}), label_card("heart", ["rub"]), 5
    )
    assert found["rub_scale"] > 0 and found["rub_absent"] < found["rub_bias"] - 1 < found["rub_present"]


def test_the_worst_errors_are_the_wrong_labels_and_corrections_feed_the_next_run(calibrated, tmp_path):
    clinic = calibrated[1]
    lab("evaluate", "heart", *clinic, "--out", tmp_path / "a.html")
    predictions = Predictions.read(tmp_path / "a.predictions.json")
    assert len(predictions.files) == 24 and {one.file for one in predictions.errors[:2]} == {"2.wav", "3.wav"}
    (tmp_path / "fixed.csv").write_text("file,patient,label\n2.wav,p2,normal\n3.wav,p3,murmur")
    lab("evaluate", "heart", *clinic, "--labels", tmp_path / "fixed.csv", "--out", tmp_path / "b.html")
    assert Predictions.read(tmp_path / "b.predictions.json").errors == predictions.errors[2:]
    assert "never overwritten" in lab("evaluate", "heart", *clinic, "--out", tmp_path / "b.htm").stderr
    for text, message in (("[]", "holds no predictions"), ('{"type": "predictions", "version": 2}', "newer")):
        (tmp_path / "c.json").write_text(text)
        with pytest.raises(StethoError, match=message):
            Predictions.read(tmp_path / "c.json")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_reads_by_itself_at_any_width(calibrated, browser, width):
    with browser.new_page(viewport={"width": width, "height": 800}, is_mobile=width < 500) as page:
        page.goto((calibrated[0] / "out/study.html").as_uri())
        page.locator("stetho-viewer canvas").first.wait_for()
        for words in (
            "Scored",
            "the shipped heart.onnx",
            "unsure verdict counts as wrong",
            "Not a medical device",
        ):
            assert words in page.inner_text("main")
        sizes = page.eval_on_selector_all("figure img", "all => all.map(i => [i.width, i.naturalWidth])")
        assert len(sizes) >= 5 and all(shown == drawn <= width - 32 for shown, drawn in sizes)
        assert page.evaluate("innerWidth") == width and page.locator("mark.worst").count()
        assert page.locator(".scroller").evaluate_all("all => all.every(s => s.scrollWidth <= s.clientWidth)")
        check_accessible(page)
