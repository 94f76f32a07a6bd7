"""Any order of takes, lifts, keys, kills and resumptions. A placement is known by its heart rate."""

import shutil
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from examining import Hands
from stetho.live.session import Session
from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol
from stetho.records.visit import Visit
from support import heart, moving

RATES = range(60, 170, 8)


@cache
def beating(kind, bpm):
    return heart(kind, 60, bpm)


class Examination(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.lives = Path(tempfile.mkdtemp()), 0
        self.rates, self.placed, self.played = iter(RATES), None, 0
        self.allowed_sites, self.heard_at, self.seen_takes = {}, set(), set()
        self.begin(Exam.plan(self.root / "0", find_protocol("heart"), ""))

    def begin(self, exam):
        self.exam, self.steps, self.placed = exam, [], None
        hands = Hands(self.steps.pop(0) for _ in count())
        self.session = hands.session = Session(hands)
        self.session.examine(exam, lambda message: None, attended=True)
        self.guide, self.updates = self.session.sinks[0], self.session.pipeline.updates()
        self.session.watch()
        self.do(moving())

    def do(self, step):
        self.steps.append(step)
        for _ in range(-(-len(step) // 400) if isinstance(step, np.ndarray) else 1):
            self.session.pass_on(update := next(self.updates))
            if self.session.view().exam.progress and update.findings["murmur"].verdict == "present":
                self.heard_at.add(self.guide.index)

    @precondition(lambda self: not self.placed)
    @rule(kind=st.sampled_from(["normal", "normal", "murmur"]), seconds=st.sampled_from([3.5, 5, 10]))
    def place_where_the_screen_says(self, kind, seconds):
        if bpm := next(self.rates, None):
            self.placed, self.played = (kind, bpm), 0
            self.allowed_sites[bpm] = set() if self.guide.reviewing else {self.guide.index}
            self.hold(seconds)

    @precondition(lambda self: self.placed and self.played < 190_000)
    @rule(seconds=st.sampled_from([1, 5, 10]))
    def hold(self, seconds):
        self.played += round(4000 * seconds)
        self.do(beating(*self.placed)[self.played - round(4000 * seconds) : self.played])

    @precondition(lambda self: self.placed)
    @rule()
    def lift(self):
        self.placed = None
        self.do(moving())

    @rule(
        key=st.sampled_from(
            [
                "skip",
                "redo",
                "review",
                ("step", -1),
                ("step", 1),
                ("choose", 0),
                ("choose", 3),
                ("note", 0, "x"),
            ]
        )
    )
    def press(self, key):
        self.do(key)

    @precondition(lambda self: self.placed)
    @rule()
    def say_that_it_slid_here(self):
        self.do("start_here")
        self.allowed_sites[self.placed[1]].add(self.guide.index)

    @rule(killed=st.booleans())
    def stop_and_resume(self, killed):
        """A kill leaves the folder as it is at that moment, which a copy of it stands for."""
        self.lives += 1
        if not killed:
            self.guide.close()
        self.guide.wait_for_disk()
        shutil.copytree(self.exam.folder, folder := self.root / str(self.lives))
        self.guide.close()
        self.begin(Exam.open(folder))

    @invariant()
    def no_take_is_lost_or_misfiled_and_no_finding_is_cleared(self):
        self.guide.wait_for_disk()
        visit = Visit.of_exam(Exam.open(self.exam.folder))
        takes = {
            (site, take.name): take for site, result in enumerate(visit.results) for take in result.takes
        }
        assert takes.keys() >= self.seen_takes
        self.seen_takes = set(takes)
        for (site, _), take in takes.items():
            if take.summary and take.summary.heart_rate_bpm:
                assert (
                    site
                    in self.allowed_sites[min(RATES, key=lambda bpm: abs(bpm - take.summary.heart_rate_bpm))]
                )
        assert all(visit.results[site].verdict("murmur") != "absent" for site in self.heard_at)

    def teardown(self):
        self.guide.close()
        shutil.rmtree(self.root)


TestExamination = Examination.TestCase
TestExamination.settings = settings(max_examples=40, stateful_step_count=25)
