import pytest
from click.testing import CliRunner

from stetho.dsp import bandpass, design, mfcc
from stetho_lab.cli import main
from support import messages


def failed_stages(*arguments):
    result = CliRunner().invoke(main, ["parity", "--json", *map(str, arguments)], catch_exceptions=False)
    failed = [line["stage"] for line in messages(result) if not line["passed"]]
    assert result.exit_code == bool(failed)
    return failed, [line["stage"] for line in messages(result)]


def test_every_stage_agrees_on_real_recordings(real, data):
    pytest.importorskip("torch", reason="torch is not installed")
    failed, checked = failed_stages(*real.values(), *sorted(data.glob("icbhi2017*/**/*.wav"))[:3])
    assert failed == [] and "ONNX against torch" in checked


def test_a_broken_bandpass_is_caught(monkeypatch):
    monkeypatch.setattr(
        bandpass,
        "butterworth_bandpass",
        lambda band, rate: design.butterworth_bandpass((band[0] + 0.5, band[1]), rate),
    )
    assert "bandpass" in failed_stages("--mode", "heart")[0]


def test_a_broken_window_is_caught(monkeypatch):
    monkeypatch.setattr(design, "hann", design.np.hanning)
    monkeypatch.setattr("stetho.dsp.frontend.lay_out", mfcc.lay_out.__wrapped__)
    assert failed_stages("--mode", "heart")[0] == ["framing and MFCC"]


def test_an_export_that_differs_from_torch_is_caught(monkeypatch):
    pytest.importorskip("torch", reason="torch is not installed")
    monkeypatch.setattr("stetho_lab.training.network._DB_PER_UNIT", 10.1)
    assert failed_stages("--mode", "lung")[0] == ["ONNX against torch"]
