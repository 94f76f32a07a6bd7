"""A simulated patient who can also be examined."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from stetho.arrays import Doubles
from stetho.findings import BOTH
from stetho.live.guide import Guide
from stetho.sources.simulator import PLACEMENT_S, RATE, SOUNDS, SimulatedPatient, moving_sound

_REACTION = RATE // 4  # samples


def _while(condition: Callable[[], bool], sounds: Iterator[Doubles]) -> Iterator[Doubles]:
    for sound in sounds:
        for start in range(0, len(sound), _REACTION):
            if not condition():
                return
            yield sound[start : start + _REACTION]


class PracticePatient(SimulatedPatient):
    """While there is a guide, simulated hands lift the chestpiece and place it as they are told."""

    def __init__(self, patient: str) -> None:
        super().__init__(BOTH, patient)
        self.name = "simulated patient"
        self.current_guide: Callable[[], Guide | None] = lambda: None
        self._rng = np.random.default_rng(1)

    def sounds(self) -> Iterator[Doubles]:
        while True:
            if not (guide := self.current_guide()):
                yield from _while(lambda: not self.current_guide(), super().sounds())
            elif guide.wants_contact:
                yield from self._at_site(guide, guide.index)
            yield moving_sound(self._rng)

    def _at_site(self, guide: Guide, index: int) -> Iterator[Doubles]:
        mode = guide.exam.protocol.sites[index].mode
        kinds = [kind for one, kind in self.kinds if one == mode] or ["normal"]
        sounds = (SOUNDS[mode](self._rng, kinds[index % len(kinds)], 2 * PLACEMENT_S)[0] for _ in count())
        return _while(
            lambda: self.current_guide() is guide and guide.wants_contact and guide.index == index, sounds
        )
