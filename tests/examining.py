"""An examination driven block by block, as a pair of hands would."""

import numpy as np

from stetho.live.session import Session
from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol
from stetho.records.visit import Visit
from stetho.sources.base import Block, Source


class Hands(Source):
    """Each step is sound, a command with its arguments, or something to call."""

    name, rate = "test", 4000

    def __init__(self, steps):
        self._steps, self.session = steps, None

    def blocks(self):
        position = 0
        for step in self._steps:
            if isinstance(step, np.ndarray):
                for block in np.array_split(np.rint(step * 32768).astype("f4") / 32768, -(-len(step) // 400)):
                    yield Block(block, position)
                    position += len(block)
            else:
                step(self.session) if callable(step) else self.session.command(
                    *([step] if isinstance(step, str) else step)
                )
                yield Block(np.zeros(0, "f4"), position)

    def close(self):
        pass


def guided(folder, *steps, protocol="heart", attended=False):
    """Resumes the folder's examination if it has one. Returns the visit as read from disk, and what was told."""
    exam = (
        Exam.open(folder)
        if (folder / "exam.json").exists()
        else Exam.plan(folder, find_protocol(protocol), "")
    )
    hands, told = Hands(steps), []
    hands.session = Session(hands)
    hands.session.examine(exam, told.append, attended)
    hands.session.watch()
    hands.session.run()
    return Visit.of_exam(Exam.open(folder)), told
