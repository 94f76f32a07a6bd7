"""A command in a real pseudo-terminal."""

import os
import select
import subprocess
from contextlib import contextmanager, suppress

import pyte
import pytest

from support import SCRIPTS, eventually


@contextmanager
def terminal(*arguments, stdin=None, program=SCRIPTS / "stetho"):
    """Yields `press(keys, expected)`, which waits until the screen shows that text, or that function is true."""
    pty, termios, fcntl = map(pytest.importorskip, ("pty", "termios", "fcntl"))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    screen = pyte.Screen(80, 24)
    stream = pyte.ByteStream(screen)

    def shows(expected):
        with suppress(OSError):
            for _ in range(50):
                if select.select([ours], [], [], 0)[0]:
                    stream.feed(os.read(ours, 1 << 20))
        return expected() if callable(expected) else expected in "\n".join(screen.display)

    def press(keys, expected):
        os.write(ours, keys.encode())
        try:
            eventually(lambda: shows(expected), 90)
        except AssertionError:
            pytest.fail("\n".join([f"{expected!r} never showed:", *screen.display]))

    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
    with subprocess.Popen(
        [program, *map(str, arguments)],
        stdin=stdin or theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        stdout=theirs,
        stderr=theirs,
        env=environment,
    ) as process:
        try:
            yield press
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
