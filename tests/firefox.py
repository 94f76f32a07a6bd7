"""The system's Firefox, driven by WebDriver BiDi. Playwright drives only its own build of it."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

from support import eventually


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers, self.logged = socket, count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(120))).get("id") != number:
            self.logged.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def do(self, command, **params):
        return self._call(f"browsingContext.{command}", context=self._context, **params)

    def press(self, *keys):
        actions = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keys", "actions": actions}
        self._call("input.performActions", context=self._context, actions=[keyboard])

    def evaluate(self, expression):
        code, target = (
            f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            {"context": self._context},
        )
        answer = self._call("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])


@contextmanager
def firefox(profile):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    command, log = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"], profile / "log"
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            address = (
                eventually(lambda: re.search(rb"ws://[\d.:]+\s", log.read_bytes()), 120)[0].decode().strip()
            )
            with connect(f"{address}/session", max_size=None, proxy=None, open_timeout=60) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
