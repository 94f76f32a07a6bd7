"""Sounds, files and processes for the tests."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import threading
import time
import wave
from pathlib import Path

import av
import numpy as np
import pytest
import soxr

from stetho import Analyzer
from stetho.findings import kind_of
from stetho.recordings import load
from stetho.sources import simulator

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
MODE_OF = {
    "murmur": "heart",
    "clear heart": "heart",
    "wheeze": "lung",
    "crackles": "lung",
    "clear lung": "lung",
}


def heart(kind="normal", length_s=12, bpm=78, seed=0, **more):
    return simulator.heart_sound(np.random.default_rng(seed), kind, length_s, bpm, **more)[0].astype("f4")


def lung(kind="normal", length_s=18, per_min=18, seed=0):
    return simulator.lung_sound(np.random.default_rng(seed), kind, length_s, per_min)[0].astype("f4")


def moving(seed=0):
    return simulator.moving_sound(np.random.default_rng(seed)).astype("f4")


def sound_of(path, rate=4000):
    return at_rate(*load(path), rate)


def at_rate(sound, rate, new_rate):
    return soxr.resample(sound, rate, new_rate)


def summary_of(sound, mode="heart", rate=4000):
    analyzer = Analyzer(mode, rate)
    analyzer.push(sound)
    return analyzer.summary()


def verdicts(summary):
    """Of the findings that a complete result needs."""
    return {name: found.verdict for name, found in summary.findings.items() if not kind_of(name).optional}


def joined(*sounds):
    """With a lift after each."""
    return np.concatenate([part for seed, sound in enumerate(sounds) for part in (sound, moving(seed))])


def pcm(sound):
    return (np.asarray(sound).T * 32767).astype("<i2").tobytes()


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, sound, rate=4000, codec="pcm_s16le", container=None, **tags):
    """`sound` has shape (n,) or (channels, n)."""
    sound = np.atleast_2d(sound).astype("f4", order="C")
    layout = ("mono", "stereo", "3.0")[len(sound) - 1]
    frame = av.AudioFrame.from_ndarray(sound, "fltp", layout)
    frame.rate = rate
    with path.open("wb") as file, av.open(file, "w", container or path.suffix[1:].lower()) as output:
        output.metadata.update(tags)
        stream = output.add_stream(codec, rate, layout=layout)
        if codec == "wmav2":  # it has no default
            stream.codec_context.bit_rate = 128_000
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def read_pcm(path):
    with wave.open(str(path)) as wav:
        return np.frombuffer(wav.readframes(wav.getnframes()), "<i2"), wav.getframerate()


def run(*arguments, program="stetho", **options):
    options = {
        "capture_output": True,
        "timeout": 200,
        **({} if "input" in options else {"stdin": subprocess.DEVNULL}),
        **options,
    }
    done = subprocess.run([SCRIPTS / program, *map(str, arguments)], **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def files_up_to(size_bytes):
    """For `preexec_fn`: the disk is as good as full at that size."""
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, size_bytes))


def messages(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


def eventually(condition, within_s=30):
    deadline = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Running:
    """A stetho command with --json, whose lines are gathered as they come."""

    def __init__(self, *arguments, program="stetho", **options):
        command = [SCRIPTS / program, *map(str, arguments), "--json"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, **{"stdin": subprocess.DEVNULL, **options}
        )
        self.lines = []
        self._reader = threading.Thread(
            target=lambda: [self.lines.append(json.loads(line)) for line in self.process.stdout]
        )
        self._reader.start()

    def of(self, kind):
        return [line for line in self.lines if line["type"] == kind]

    def await_notice(self, words):
        return eventually(lambda: [line for line in self.of("notice") if words in line["message"]])

    def await_time(self, time_s):
        eventually(lambda: any(line["time_s"] >= time_s for line in self.of("status")))

    def end(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        status = self.process.wait(60)
        self._reader.join()
        return status

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self._reader.join()
        self.process.__exit__(*failure)


class VirtualStethoscope:
    def __init__(self, folder, monkeypatch):
        self._folder, self._monkeypatch, self._children = folder, monkeypatch, []

    def _command(self, action, *arguments):
        return [ROOT / "tests/virtual-stethoscope", action, self._folder, *arguments]

    def start(self, channels=1):
        self._monkeypatch.setenv("STETHOSCOPE_CHANNELS", str(channels))
        for line in self.do("start").splitlines():
            self._monkeypatch.setenv(*shlex.split(line)[1].split("=", 1))
        return self

    def do(self, action, *arguments):
        return subprocess.run(
            self._command(action, *arguments), check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def begin(self, action, *arguments):
        self._children.append(subprocess.Popen(self._command(action, *arguments), stderr=subprocess.DEVNULL))
        return self._children[-1]

    def stop(self):
        self.do("stop")
        for child in self._children:
            child.kill()
            child.wait()


def examples_in(page):
    return re.findall(r"```(bash|python)\n(.*?)```", page, re.S)


def run_example(language, code, recordings, folder):
    if language == "bash" and os.name != "posix":
        pytest.skip("it needs a Unix shell")
    for name, kind in {"mitral": "murmur", "aortic": "clear heart", "back": "wheeze"}.items():
        shutil.copy(recordings[kind], folder / f"{name}.wav")
    command = ["bash", "-ec", code] if language == "bash" else [sys.executable, "-c", code]
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr
