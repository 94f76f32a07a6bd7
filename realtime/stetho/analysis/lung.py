"""Lung mode: the breaths and their rate, and the voices and coughs between them."""

from collections import deque
from statistics import median
from typing import Any

import numpy as np

from stetho.analysis.breath_rate import STEP_S, autocorrelation, breath_steps
from stetho.analysis.organ import Organ
from stetho.analysis.pools import INTRUDERS, TICK_FRAMES, intruder_columns
from stetho.analysis.segments import PHASES, PromptRunFinder, Segment
from stetho.arrays import Doubles, Floats
from stetho.models.card import ModelCard
from stetho.results import Event

_INTRUDER_ABOVE, _SPOKEN_ABOVE = 0.55, 0.4  # probabilities: for a mark, and for a loud moment to be no scrape
_BAND_EDGES = np.array([0, 0.08, 0.18, 0.31, 0.47, 0.67])  # along the mel bands
_EVERY_TICKS, _WINDOW_S = 10, 60  # how often the rate is measured, and over how long
_USUAL_TICKS, _LOUD_SHARE = 40, 0.85  # the usual level is their median, and a loud one this quantile
_SCRAPE_DB, _AIR_DB, _DEAD_DB = 4, 3, 45  # above a loud level, then below the usual one
_CONTACT_AFTER_SCRAPE, _IN_THE_AIR_TICKS = 0.985, 6
_FADING_DB, _FADING_TICKS = 25, 4  # a line goes dead by way of this
_BREATHS_VARY = 0.1  # in length
_MEASURED_SHARE = 0.4  # of a stream's measurements must give a rate, or those that do may be chance


class Lung(Organ):
    STEADY_FINDINGS = False

    def __init__(self, card: ModelCard) -> None:
        super().__init__(card)
        self._step_frames = max(round(STEP_S / self.frame_s), 1)
        self._rates: list[tuple[float | None, int]] = []
        """The last of each window, with its length."""
        self._timed = [label for label in card.labels if label.endswith("_now")]
        self._columns = [card.labels.index(label) for label in self._timed]
        self._intruders = intruder_columns(card.labels)
        self.measurements = 0

    def restart(self, origin_s: float) -> None:
        super().restart(origin_s)
        names = (name for name in INTRUDERS if f"{name}_now" in self.card.labels)
        self._finders = [PromptRunFinder(self.card.labels, name, _INTRUDER_ABOVE) for name in names]
        self._excused_until = self._scraped_until = self._fading_ticks = 0
        self.new_placement()  # breaths on the two sides of a gap keep no common time
        self._levels_db: deque[float] = deque(maxlen=_USUAL_TICKS)

    def new_placement(self) -> None:
        window = round(_WINDOW_S / (_EVERY_TICKS * TICK_FRAMES * self.frame_s))
        self._steps: deque[Doubles] = deque(maxlen=window)
        self._ticks = 0
        self.breath_steps: float | None = None

    def lose_track(self) -> None:
        """A pause is part of a breath, so the rate is measured across it."""

    def segments(self, logits: Floats, first_frame: int) -> list[Segment]:
        return [segment for finder in self._finders for segment in finder.push(logits, first_frame)]

    def accept(self, segment: Segment) -> list[Event]:
        return [self.event(segment)] if segment.kind in INTRUDERS else []

    def off_body(self, first_frame: int, end_frame: int, contact: float) -> bool:
        """Quiet air and a pause in breathing sound alike. But a lift starts with a scrape, louder than any breath."""
        level_db = self.level_db(first_frame, end_frame)
        ranked_db = sorted(self._levels_db) or [level_db]
        usual_db, loud_db = (ranked_db[int(share * len(ranked_db))] for share in (0.5, _LOUD_SHARE))
        if level_db > loud_db + _SCRAPE_DB and len(ranked_db) >= _EVERY_TICKS:
            spoken = sum(self.logits.mean_probability(one, first_frame, end_frame) for one in self._intruders)
            self._scraped_until = end_frame + _IN_THE_AIR_TICKS * TICK_FRAMES * (spoken < _SPOKEN_ABOVE)
        scraped = end_frame < self._scraped_until
        least = (
            _CONTACT_AFTER_SCRAPE if scraped and level_db < usual_db - _AIR_DB else self.thresholds.contact
        )
        return not self._dead_line(level_db, usual_db, end_frame, scraped) and contact < least

    def _dead_line(self, level_db: float, usual_db: float, end_frame: int, scraped: bool) -> bool:
        """Some stethoscopes send next to nothing while a breath is held."""
        self._fading_ticks = self._fading_ticks + 1 if level_db < usual_db - _FADING_DB else 0
        if level_db > usual_db - _DEAD_DB:
            self._levels_db.append(level_db)
        elif end_frame < self._excused_until or not scraped:
            self._excused_until = end_frame + self.card.mean_frames  # the features take so long to recover
        return end_frame < self._excused_until or (0 < self._fading_ticks <= _FADING_TICKS and not scraped)

    def follow(self, first_frame: int, end_frame: int) -> None:
        self._ticks += 1
        if self._ticks % _EVERY_TICKS:
            return
        self._steps.append(self._steps_in(end_frame - _EVERY_TICKS * TICK_FRAMES, end_frame))
        self._window, sounds = np.vstack(self._steps), len(self._timed)
        self.breath_steps = breath_steps(self._window[:, sounds + 2 :], self._window[:, sounds : sounds + 2])
        self.measurements += 1
        earlier_in_window = (self._ticks // _EVERY_TICKS - 1) % (self._steps.maxlen or 1)
        if earlier_in_window:
            self._rates.pop()
        self._rates.append((self.rate_per_min(), earlier_in_window + 1))

    def _steps_in(self, first: int, end: int) -> Doubles:
        """For each step: each sound's probability, the phase as a point in a circle, and the level in a few bands."""
        bands_db, odds = (
            np.add(*self.bands_db(first, end)),
            np.exp(self.logits.between(first, end).clip(-30, 30)),
        )
        phases, sounds = (
            odds[:, :PHASES] / odds[:, :PHASES].sum(axis=1, keepdims=True),
            odds[:, self._columns],
        )
        edges = np.unique((_BAND_EDGES * bands_db.shape[1]).round().astype(int))
        levels_db = np.add.reduceat(bands_db, edges, axis=1) / np.diff(edges, append=bands_db.shape[1])
        rows = np.hstack([sounds / (1 + sounds), phases[:, :2] - phases[:, 2:], levels_db])
        whole = rows[: len(rows) // self._step_frames * self._step_frames].reshape(
            -1, self._step_frames, rows.shape[1]
        )
        return np.sort(whole, axis=1)[:, self._step_frames // 2]

    def recurrence(self, label: str) -> tuple[float, float]:
        """From -1 to 1, how much a sound keeps to one part of each breath; and over how many breaths that is."""
        if not self.breath_steps:
            return 0.0, 0.0
        curve = autocorrelation(self._window[:, [self._timed.index(label)]])
        first, last = (round(self.breath_steps * (1 + side * _BREATHS_VARY)) for side in (-1, 1))
        return float(curve[first : last + 1].max()), len(self._window) / self.breath_steps

    def rate_per_min(self) -> float | None:
        return self.breath_steps and round(60 / (self.breath_steps * self._step_frames * self.frame_s), 1)

    def measures(self) -> dict[str, Any]:
        rates = [rate for rate, length in self._rates for _ in range(length)]
        given = [rate for rate in rates if rate]
        return {
            "breath_rate_per_min": round(median(given), 1)
            if len(given) > _MEASURED_SHARE * len(rates)
            else None
        }
