"""The commands that need no device."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import onnx
import psutil
import pytest

import stetho
from stetho.models.model import shipped_path
from support import SCRIPTS, at_rate, eventually, heart, messages, pcm, python, read_pcm, run, save

LISTEN_TO_STDIN = (SCRIPTS / "stetho", "listen", "--stdin", "--rate", "4000", "--format", "s16le")


@pytest.mark.parametrize("program", ["stetho", "stetho-lab"])
def test_each_command_tells_its_version(program):
    assert run("--version", program=program).stdout.split() == [program, version("stetho")]


def test_analyze_prints_each_file_in_order_and_goes_on_after_a_bad_one(tmp_path):
    (tmp_path / "sub").mkdir()
    names = ["a.wav", "b.WAV", "c.wav", "d.wav", "sub/a.wav", "z.wav"]
    for seed, name in enumerate(names):
        save(tmp_path / name, heart("murmur", 6, seed=seed))
    (tmp_path / "c.wav").write_text("not sound")
    (tmp_path / "notes.txt").write_text("ignored")
    done = run("analyze", tmp_path, "--json", "--jobs", 2)
    assert done.returncode == 1
    assert [line["file"] for line in messages(done)] == [str(tmp_path / name) for name in names]
    for line in messages(done):
        if line["file"].endswith("c.wav"):
            assert line["type"] == "error" and "not an audio file" in line["message"]
        else:
            assert line == stetho.analyze(line["file"]).to_dict()


@pytest.mark.unix
def test_the_table_keeps_names_as_text_and_never_says_healthy(tmp_path):
    save(tmp_path / "\x1b[31m[bold]x.wav", heart())
    save(tmp_path / "b.wav", heart("murmur"))
    done = run("analyze", tmp_path)
    assert done.returncode == 0 and "\x1b" not in done.stdout and r"\x1b[31m[bold]x.wav" in done.stdout
    assert "no murmur heard" in done.stdout and "does not rule out disease" in done.stdout


@pytest.mark.parametrize("mode, kind", [("heart", "murmur"), ("lung", "wheeze")])
def test_replay_gives_what_analyze_gives(plain, mode, kind):
    *live, summary = messages(run("replay", plain[kind], "--speed", 30, "--mode", mode, "--json"))
    assert summary == stetho.analyze(plain[kind], mode).to_dict() | {"source": str(plain[kind])}
    assert (
        sorted(
            (line for line in live if line["type"] in {e["type"] for e in summary["events"]}),
            key=lambda e: e["start_s"],
        )
        == summary["events"]
    )


@pytest.mark.parametrize(
    "mode, heard", [("heart", [[], ["murmur"]]), ("lung", [[], ["wheeze"], ["crackles"]])]
)
def test_the_demo_patient_changes(mode, heard):
    summary = messages(run("demo", "--mode", mode, "--speed", 100, "--json"))[-1]
    assert "simulated" in summary["source"]
    assert [
        [n for n, f in site["findings"].items() if f["verdict"] == "present"]
        for site in summary["placements"]
    ] == heard


@pytest.mark.parametrize("form", ["s16le", "s24le", "s32le", "f32le"])
def test_piped_pcm_is_analysed_as_its_recording_is(form, tmp_path):
    sound = at_rate(heart("murmur"), 4000, 8000) + 0.1
    whole = (sound * 2**31).astype("<i4").view("u1").reshape(-1, 4)
    raw = {"s16le": whole[:, 2:], "s24le": whole[:, 1:], "s32le": whole, "f32le": sound}[form].tobytes()
    done = run(
        "listen", "--stdin", "--rate", 8000, "--format", form, "--record", "--json", input=raw, cwd=tmp_path
    )
    [path] = (tmp_path / "recordings").glob("*.wav")
    live, later = messages(done)[-1], stetho.analyze(path).to_dict()
    assert live["findings"]["murmur"]["verdict"] == "present" and live["duration_s"] == 12
    assert (live["events"], live["findings"]) == (later["events"], later["findings"])
    sidecar = json.loads(path.with_suffix(".json").read_text())
    assert (sidecar["version"], sidecar["summary"]["findings"], sidecar["gaps"]) == (1, live["findings"], [])
    assert os.name != "posix" or {file.stat().st_mode & 0o077 for file in path.parent.iterdir()} == {0}


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ("replay missing.wav", 1, "no such file"),
        ("analyze a.wav --model a.wav", 1, "not a stetho model"),
        (f"analyze a.wav --model {shipped_path('lung')}", 1, "--mode lung"),
        ("listen --stdin --rate 4000 --format s16le --record a.wav", 1, "never overwritten"),
        ("report a.wav --out a.wav", 1, "never overwritten"),
        ("listen --stdin --rate 4000", 2, "--format"),
        ("listen --profile thinklab-one", 2, "did you mean 'thinklabs-one'"),
        ("demo --patient wheeze", 2, "no heart patient"),
        ("demo --duration nan", 2, "not a number"),
        ("exam --model a.onnx", 2, "only the shipped models"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(tmp_path, arguments, status, words):
    before = save(tmp_path / "a.wav", heart(length_s=1)).read_bytes()
    done = run(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "") and words in done.stderr.splitlines()[-1]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_without_portaudio_only_live_sound_is_refused(tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "libportaudio2" in run("listen", env=environment).stderr
    assert run("demo", "--duration", 0.1, env=environment).returncode == 0


def test_any_other_model_is_marked_experimental(tmp_path):
    model = onnx.load(shipped_path("heart"))
    model.metadata_props[0].value = json.dumps(
        json.loads(model.metadata_props[0].value) | {"score": "0.8 by patient"}
    )
    onnx.save(model, tmp_path / "heart.onnx")
    lines = messages(run("demo", "--duration", 0.1, "--json", "--model", tmp_path / "heart.onnx"))
    assert (
        lines[0]["message"] == lines[-1]["experimental"] == "Experimental, not a diagnosis: 0.8 by patient."
    )


@pytest.mark.parametrize("package", ["stetho", "stetho_lab"])
def test_help_imports_nothing_heavy(package):
    code = f"""
import atexit, sys, {package}.cli
atexit.register(lambda: print(*sys.modules))
sys.argv.append("--help")
{package}.cli.main()
"""
    done = python(code)
    assert "Usage" in done.stdout and not {"numpy", "rich", "yaml", "torch"} & set(done.stdout.split())


@pytest.mark.parametrize(
    "arguments", ["demo --duration 9999 --speed 20", "analyze --json" + " a.wav" * 99], ids=["live", "files"]
)
def test_a_closed_pipe_ends_quietly(tmp_path, arguments):
    save(tmp_path / "a.wav", heart())
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([SCRIPTS / "stetho", *arguments.split()], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


def test_a_stalled_reader_costs_no_sample(tmp_path):
    raw, path = (np.tile(heart(length_s=60), 20) * 32767).astype("<i2"), tmp_path / "a.wav"
    command = [
        *LISTEN_TO_STDIN,
        "--json",
        "--record",
        path,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(raw.tobytes())
        process.stdin.close()
        eventually(lambda: path.stat().st_size == 44 + raw.nbytes)
        assert json.loads(process.stdout.read().splitlines()[-1])["duration_s"] == 1200
    assert np.array_equal(read_pcm(path)[0], raw)


@pytest.mark.parametrize("mode", ["heart", "lung"])
def test_bench_reports_every_stage_by_block_size(mode):
    lines = messages(run("bench", "--mode", mode, "--duration", 2, "--json"))
    timings = [line for line in lines if line["type"] == "timing"]
    assert len({(line["stage"], line["block_ms"]) for line in timings}) == 35
    assert all(0 < line["p50_us"] <= line["p99_us"] <= line["max_us"] for line in timings)
    assert next(line for line in lines if line["type"] == "delay")["algorithmic_ms"]["total"] < 300
    if shutil.which("chromium"):
        assert next(line for line in lines if line["type"] == "pixels")["p50_us"] > 0
    assert "Throughput" in run("bench", "--mode", mode, "--duration", 1).stdout


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    (home := tmp_path / "home").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    done = run("analyze", save(tmp_path / "a.wav", heart()), env=environment | {"HOME": str(home)})
    assert done.returncode == 0 and list(home.rglob("*onnxruntime*")) == []


def test_the_demo_has_an_irregular_heart_and_runs_both_modes():
    *_, heart_side, lung_side = messages(
        run("demo", "--patient", "irregular", "--mode", "both", "--speed", 100, "--json")
    )
    assert (heart_side["findings"]["irregular_rhythm"]["verdict"], lung_side["mode"]) == ("present", "lung")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
@pytest.mark.parametrize("record", [True, False])
def test_an_output_that_fails_costs_no_recording_and_exits_with_1(tmp_path, record):
    command = [
        *LISTEN_TO_STDIN,
        *["--record", tmp_path / "a.wav"] * record,
    ]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(command, input=pcm(heart(length_s=100)), stdout=full, stderr=subprocess.PIPE)
        assert done.returncode == 1 and b"No space left" in done.stderr and b"Traceback" not in done.stderr
        if record:
            assert len(read_pcm(tmp_path / "a.wav")[0]) == 400_000
            done = subprocess.run(
                [SCRIPTS / "stetho", "analyze", tmp_path / "a.wav"], stdout=full, stderr=subprocess.PIPE
            )
            assert (done.returncode, done.stderr) == (
                1,
                b"Error: the results could not be written: No space left on device\n",
            )


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_workers_end_with_the_command(tmp_path, ending):
    path = save(tmp_path / "a.wav", heart(length_s=60))
    with psutil.Popen(
        [SCRIPTS / "stetho", "analyze", "--jobs", "2", *[path] * 3000], stdout=subprocess.DEVNULL
    ) as command:
        workers = eventually(lambda: len(found := command.children(recursive=True)) >= 2 and found)
        getattr(command, ending)()
    eventually(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in workers))


def test_long_names_and_other_scripts_spaces_survive_an_export(tmp_path):
    names = ["心" * 83 + ".wav", "山田\u3000太郎\xa01.wav"]
    for name in names:
        save(tmp_path / name, heart(length_s=5))
    done = run("analyze", *names, "--export", "out", cwd=tmp_path)
    assert done.returncode == 0 and len(list(tmp_path.glob("out/*.fhir.json"))) == 2
    assert names[1] in done.stdout and names[1] in (tmp_path / "out/summaries.csv").read_text("utf-8")
