"""What the app's server refuses, and what it does with no browser at all."""

import errno
import json
from contextlib import closing
from http.client import HTTPConnection
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from stetho.pipeline import Pipeline
from stetho.present.trace import Trace
from stetho.records.exam import Exam
from stetho.records.library import Library
from stetho.sources.simulator import SimulatedPatient
from stetho.web.app import desk, feed
from stetho.web.app.bench import serving
from stetho.web.app.guard import MAX_UPLOAD_BYTES
from support import eventually


class Client:
    def __init__(self, server):
        self.server, self.host = server, urlsplit(server.url).netloc
        self.root = self.send(server.url.removeprefix(f"http://{self.host}"))[1]["location"]

    def send(self, path, body=None, **headers):
        with closing(HTTPConnection(self.host, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def api(self, path, **values):
        status, _, body = self.send(f"{self.root}api/{path}", json.dumps(values))
        return json.loads(body) if status == 200 else f"{status} {json.loads(body)['error']}"

    def socket(self, root=None, **options):
        return connect(f"ws://{self.host}{root or self.root}feed", proxy=None, max_queue=None, **options)

    def examine(self, patient):
        assert self.api("examine/begin", id=patient, name="", age="", protocol="heart") is None
        return eventually(lambda: self.server.desk.state()["view"]["exam"])["key"]


@pytest.fixture
def client(tmp_path):
    with serving(Library(tmp_path / "records")) as server:
        yield Client(server)


def test_every_request_needs_the_key_and_our_own_host_and_origin(client):
    assert client.host.startswith("127.0.0.1:")
    for path in ("", "static/app/static/shell.js", "api/listen/inputs"):
        status, headers, _ = client.send(client.root + path)
        assert (status, headers["cache-control"]) == (200, "no-store")
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        refused = [
            client.send(f"/{path}"),
            client.send(f"/{path}?key="),
            client.send(f"/{client.root[2:]}{path}"),
            client.send(client.root + path, Host="elsewhere.test"),
            *(client.send(client.root + path, Origin=one) for one in ("null", "http://127.0.0.1:1")),
        ]
        assert {status for status, *_ in refused} == {403}
    for options in ({"root": "/"}, {"origin": "http://elsewhere.test"}):
        with pytest.raises(InvalidStatus, match="403"):
            client.socket(**options)


def test_the_address_given_to_the_browser_works_once(client):
    path = f"/?{urlsplit(client.server.guard.single_use_url()).query}"
    assert client.root[1:-1] not in path
    assert [client.send(path)[0] for _ in range(2)] == [303, 403]


def test_no_path_leaves_its_folder_and_no_request_is_unbounded(client, tmp_path):
    (tmp_path / "records/recordings").mkdir(parents=True)
    (tmp_path / "private.wav").write_text("private")
    for name in ("app/server.py", "../__init__.py", "%2e%2e/models/heart.onnx"):
        assert client.send(f"{client.root}static/{name}")[0] == 404
    for name in ("../../private.wav", str(tmp_path / "private.wav")):
        assert client.api("listen/recording", name=name).startswith("400")
    assert client.api("examine/resume", key="../..").startswith("404")
    assert "no longer here" in client.api("examine/begin", id="1", name="", age="", protocol="../x.yaml")
    assert "no longer here" in client.api("listen/check", device="any", profile=str(tmp_path / "private.wav"))
    too_long = {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
    status, _, body = client.send(f"{client.root}api/listen/open/file", b"", **too_long)
    assert status == 413 and b"at most 1 GB" in body
    for body in ("[", "3", '{"mode": 3}', '{"mode": "liver"}', '{"other": 1}'):
        assert client.send(f"{client.root}api/listen/mode", body)[0] == 400


def test_a_fault_is_logged_without_the_patient(client, monkeypatch, caplog):
    monkeypatch.setattr(Library, "patients", lambda *_, **__: {}["Zo" + "e"])
    assert client.api("examine/known", simulated=False).startswith("500")
    eventually(lambda: "KeyError" in caplog.text)
    assert "Zoe" not in caplog.text


def test_the_microphone_does_not_open_unseen(client):
    assert "only while a page shows" in client.api("listen/open/device", device="any")


def test_a_tab_that_is_behind_cannot_change_the_next_patient(client):
    with client.socket():
        client.api("listen/open/simulated", patient="murmur")
        first = client.examine("first")
        assert "under way" in client.api("examine/begin", id="second", name="", age="", protocol="heart")
        assert "under way" in client.api("listen/open/simulated", patient="wheeze")
        assert "no site" in client.api("examine/note", key=first, site=-1, text="lost")
        assert client.api("examine/finish", key=first)["simulated"]
        client.examine("second")
        assert "no longer open" in client.api("examine/note", key=first, site=0, text="the first's")
    assert client.server.desk.library.rows() == []  # of real patients


def test_a_stalled_tab_holds_nothing_up_and_in_the_end_closes_the_input(client, monkeypatch):
    desk = client.server.desk
    with client.socket() as stalled:
        client.api("listen/open/simulated", patient="murmur")
        key = client.examine("1")
        client.api("examine/draft", key=key, site=0, text="unfinished")
        eventually(lambda: desk.station.view().time_s > 6)
        monkeypatch.setattr(feed, "STALLED_S", 0)
        assert "stopped answering" in eventually(lambda: desk.news)["text"]
        assert Exam.open(desk.library.folder_of(key)).records[0].notes == ["unfinished"]
        for _ in range(feed.MOST_UNANSWERED):
            stalled.recv(10)
        stalled.send(json.dumps({"received": feed.MOST_UNANSWERED, "shown": [], "frames": 0}))
        assert json.loads(stalled.recv(10))["state"]["news"] == desk.news  # and no stale sound before it


def test_a_full_disk_stops_the_examination_and_says_so(client, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with client.socket():
        client.api("listen/open/simulated", patient="murmur")
        key = client.examine("1")
        monkeypatch.setattr("stetho.records.exam.replace_json", full)
        assert "NOT SAVED" in client.api("examine/note", key=key, site=0, text="a note")
        news = eventually(lambda: client.server.desk.news)
        assert (
            news["problem"] and "No space left" in news["text"] and "input" not in client.server.desk.state()
        )


@pytest.fixture(scope="module")
def updates():
    return list(Pipeline(SimulatedPatient("heart", "murmur"), "heart").updates(7))


@given(cuts=st.sets(st.integers(1, 69), min_size=3, max_size=12))
def test_the_trace_is_the_same_however_the_sound_is_cut(updates, cuts):
    def traced(edges):
        trace = Trace(4000)
        pieces = [trace.add(updates[start:end]) for start, end in pairwise([0, *sorted(edges), 70])]
        return np.concatenate([one.samples for one in pieces]), [m for one in pieces for m in one.marks]

    (samples, marks), (wanted, _) = traced(cuts | {35}), traced({35})
    assert np.array_equal(samples, wanted)
    heard = [event.start_s for update in updates for event in update.events]
    assert heard and [mark.start_s for mark in marks] == pytest.approx(heard)


@pytest.mark.unix
def test_with_no_browser_the_demonstration_runs_in_the_terminal(monkeypatch):
    from stetho.cli import app, commands

    shown = []
    monkeypatch.setattr(app.demo_command, "callback", lambda **options: shown.append(options["patient"]))
    monkeypatch.setattr(app, "say", shown.append)
    monkeypatch.setenv("BROWSER", "false")
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    commands(["app", "--demo"], standalone_mode=False)
    assert shown[-2] == "changing" and "app --demo --no-browser" in shown[-1]


def test_on_windows_portaudio_starts_only_once_the_analyzer_has_loaded(monkeypatch, tmp_path):
    order = []
    monkeypatch.setattr(desk, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("stetho.live.startup.warm_up", lambda *_: order.append("analyzer"))
    monkeypatch.setattr(desk.portaudio, "call", lambda _: order.append("PortAudio"))
    with closing(desk.Desk(Library(tmp_path))) as one:
        one.devices("input")
    assert order[:2] == ["analyzer", "PortAudio"]
