"""Follows the hand: confirms the organ, and keeps each placement's evidence apart."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pkgutil import resolve_name

from stetho.advice import Advice, sentence
from stetho.analysis.detectors import Detector
from stetho.analysis.organ import Organ
from stetho.analysis.placement import Barred, OpenPlacement, Tick, Weighed
from stetho.analysis.pools import AUDIBLE, CONTACT, OTHER_ORGAN, TICK_FRAMES, UNJUDGEABLE, Pools
from stetho.analysis.segments import Segment
from stetho.analysis.troubles import Troubles, quality_of
from stetho.arrays import Doubles, Floats
from stetho.findings import MODES, findings_of, kind_of
from stetho.models.card import ModelCard
from stetho.results import Event, Finding, Placement, Quality, Status, Verdict, combine_verdicts, required

_LONGEST_WAIT_FRAMES = 400  # sounds older than this are not shown when the organ is confirmed
_MOST_TRUST = 1.25  # times what confirms, so that a long good spell does not excuse a long bad one
_KNOWN_AT = attrgetter("known_at")
_SLIDE_TICKS = 4  # how often a slide is sought
_SLACK_S = 1.0  # of a recording that the filters and the network's look-ahead use up
_AMPLE = 1.6  # times the shortest time for a verdict: with less, more sound would likely have settled it

_resolved = cache(resolve_name)


def _band_limits(mode: str, names: Iterable[str], rate: int) -> tuple[Barred, list[str]]:
    missing = f"Sound above {rate / 2000:g} kHz is missing, at a sample rate of {rate} Hz"
    if rate < MODES[mode].least_rate_hz:
        barred: Barred = {(name, verdict) for name in names for verdict in ("present", "absent")}
        return barred, [f"{missing}. That leaves too little for {mode} mode to give any verdict."]
    high = [name for name in names if rate < kind_of(name, mode).whole_rate_hz]
    return {(name, "absent") for name in high}, [
        f"{missing}, so a {name} cannot be ruled out." for name in high
    ]


def _detectors(card: ModelCard) -> dict[str, type[Detector]]:
    """The model's own findings, then the others of its mode that it can serve."""
    kinds = {
        name: _resolved(kind_of(name, card.mode).detector)
        for name in (*card.findings, *findings_of(card.mode))
    }
    return {name: kind for name, kind in kinds.items() if kind.suits(name, card)}


class Tracker:
    def __init__(
        self, card: ModelCard, clipped_share: Callable[[int], float], input_rate: int, alone: bool = True
    ) -> None:
        self.organ: Organ = _resolved(MODES[card.mode].organ)(card)
        self._card, self._clipped_share, self._kinds = card, clipped_share, _detectors(card)
        self._limits, self._tick_s = self.organ.thresholds, TICK_FRAMES * self.organ.frame_s
        self._delay_s = card.delay_s
        wanted = (label for name, kind in self._kinds.items() for label in kind.pooled(name, card))
        self._pools = Pools(card.labels, list(dict.fromkeys([UNJUDGEABLE, *wanted])))
        self._troubles = Troubles(self._limits.audible, alone)
        self._barred, self.remarks = _band_limits(card.mode, self._kinds, input_rate)
        self.events: list[Event] = []
        self._closed: list[Placement] = []
        self._weighed: list[Weighed] = []
        self._closed_verdicts: dict[str, Counter[Verdict]] = {name: Counter() for name in self._kinds}
        self._open: OpenPlacement | None = None
        self._everything = self._new_placement(0.0)  # gives a probability where no placement does
        self.overall = {name: Finding("unsure", 0.0) for name in self._kinds}
        self._last_heard_s = self._closed_heard_s = 0.0
        self._lifted = True
        self.begin_stretch(0.0)
        self.end_stretch()

    def _new_placement(self, start_s: float) -> OpenPlacement:
        return OpenPlacement(self.organ, self._pools, self._kinds, start_s, self._barred)

    def _lose_track(self) -> None:
        self._trust_s, self._following = 0.0, False
        self._waiting: list[Segment] = []
        self.organ.lose_track()

    def begin_stretch(self, origin_s: float) -> None:
        self.organ.restart(origin_s)
        self._pools.restart()
        self._troubles.restart(Advice.KEEP_LISTENING)
        self._finders = [one for name, kind in self._kinds.items() for one in kind.finders(name, self._card)]
        self._frames, self._away_s = 0, 0.0
        self._status: Status | None = None

    def end_stretch(self) -> None:
        self._lose_track()
        self._troubles.restart(Advice.SILENCE)
        self._status = None

    def pass_silence(self, now_s: float) -> None:
        """A short dropout leaves the placement open; a longer silence ends it."""
        if not self._lifted and now_s - self._last_heard_s > self._limits.lifted_s + self._tick_s:
            self._close()
            self._lifted, self._status = True, None

    @property
    def frames_end_s(self) -> float:
        return self.organ.time_s(self._frames)

    def push(self, logits: Floats, features: Floats) -> None:
        first, self._frames = self._frames, self._frames + len(logits)
        self.organ.remember(logits, features)
        segments = self.organ.segments(logits, first)
        for finder in self._finders:
            segments += finder.push(logits, first)
        segments.sort(key=_KNOWN_AT, reverse=True)
        ticks = self._pools.push(logits)
        for tick, sums in enumerate(ticks, first // TICK_FRAMES) if len(ticks) else ():
            while segments and segments[-1].known_at < (tick + 1) * TICK_FRAMES:
                self._take(segments.pop())
            self._tick(tick, sums)
        while segments:
            self._take(segments.pop())

    def _take(self, segment: Segment) -> None:
        if self._following and self._open:
            self.events += self.organ.accept(segment)
            for detector in self._open.detectors.values():
                self.events += detector.accept(segment)
        else:
            self._waiting = [
                *(s for s in self._waiting if s.end > segment.end - _LONGEST_WAIT_FRAMES),
                segment,
            ]

    def _tick(self, number: int, sums: Doubles) -> None:
        limits, organ, first, end = self._limits, self.organ, number * TICK_FRAMES, (number + 1) * TICK_FRAMES
        tick = Tick(organ.time_s(first), organ.time_s(end), sums)
        now_s = self._last_heard_s = tick.end_s + self._delay_s
        contact, audible = sums.item(CONTACT) / TICK_FRAMES, sums.item(AUDIBLE) / TICK_FRAMES
        self._troubles.read(
            contact, audible, sums.item(OTHER_ORGAN) / TICK_FRAMES, self._clipped_share(number)
        )
        self._everything.sums += sums
        away = organ.off_body(first, end, contact)
        self._away_s = self._away_s + self._tick_s if away else 0.0
        gain = max((audible - limits.audible) / (1 - limits.audible), -1)
        self._trust_s = min(self._trust_s + gain * self._tick_s, _MOST_TRUST * limits.confirm_s)
        lifted = self._lifted = self._away_s >= limits.lifted_s
        if lifted or self._trust_s <= 0:
            self._lose_track()
            if self._open and (
                lifted or not self._open.confirmed or tick.end_s - self._open.end_s > limits.lost_s
            ):
                self._close()
        else:
            self._hear(replace(tick, sums=0 * sums) if self._troubles.clipping else tick, number, now_s)
        if self._open:
            organ.follow(first, end)
        self._note_overall(now_s)
        self._troubles.note(self._open, self._following, now_s - organ.origin_s)
        self._status = None

    def _hear(self, tick: Tick, number: int, now_s: float) -> None:
        if not self._open:
            self.organ.new_placement()
        placement = self._open = self._open or self._new_placement(tick.start_s)
        placement.add(tick)
        if (
            not self._following
            and self._trust_s >= self._limits.confirm_s
            and self.organ.confirms(self._waiting)
        ):
            self._following = placement.confirmed = True
            for segment in self._waiting:
                self._take(segment)
            self._waiting = []
        if (
            self.organ.STEADY_FINDINGS
            and number % _SLIDE_TICKS == 0
            and (slid := placement.split_if_slid(now_s))
        ):
            self._close()
            placement = self._open = slid
        self.events += placement.judge(now_s)

    def _close(self) -> None:
        if self._open and self._open.counts:
            self._closed_heard_s += self._open.heard_s
            self._weighed.append(self._open.weighed())
            self._closed.append(self._open.result())
            for name, verdict in self._open.verdicts.items():
                self._closed_verdicts[name][verdict] += 1
        self._open = None

    def _note_overall(self, now_s: float) -> None:
        """Only a placement that is long enough can change the verdicts over all of them."""
        for name, verdict in self._open.verdicts.items() if self._open and self._open.counts else ():
            if self._closed:
                verdict = combine_verdicts(self._closed_verdicts[name] + Counter([verdict]))
            if verdict != self.overall[name].verdict:
                self.overall[name] = Finding(verdict, 0.0, None if verdict == "unsure" else round(now_s, 2))

    def status(self) -> Status:
        if self._status is None:
            self._status = self._current_status()
        return self._status

    def _current_status(self) -> Status:
        placement, trouble = self._open, self._troubles.now
        quality = (
            "good" if self._following and trouble in (None, Advice.KEEP_LISTENING) else quality_of(trouble)
        )
        codes = (trouble,) if trouble else ()
        advice = tuple(sentence(code, self._card.mode) for code in codes)
        if not (placement and placement.confirmed):
            return Status(
                quality, advice, self._everything.findings(), advice_codes=codes, lifted=self._lifted
            )
        number, heard_s, progress = (
            len(self._closed) + 1,
            round(placement.heard_s, 1),
            round(placement.progress(), 2),
        )
        return Status(
            quality,
            advice,
            placement.findings(),
            self.organ.rate_per_min(),
            number,
            heard_s,
            progress,
            codes,
            False,
            self.organ.recent_intervals_s(),
        )

    def placements(self) -> list[Placement]:
        return self._closed + ([self._open.result()] if self._open and self._open.counts else [])

    def weighed(self) -> list[Weighed]:
        """What each placement's verdicts rest on, for calibration."""
        return self._weighed + ([self._open.weighed()] if self._open and self._open.counts else [])

    def agreed_events(self) -> list[Event]:
        """In order. Live marks are provisional: those of a finding that proved absent are dropped."""
        placements = self.placements()
        ends_s = [placement.end_s for placement in placements[:-1]]

        def stands(event: Event) -> bool:
            if event.type not in self.overall or not placements:
                return True
            there = placements[bisect(ends_s, event.start_s)].findings[event.type]
            return "absent" not in (there.verdict, self.overall[event.type].verdict)

        return sorted(filter(stands, self.events), key=attrgetter("start_s"))

    def findings(self) -> dict[str, Finding]:
        """Over all placements: the probability and details are those of the one where each is likeliest."""
        placements = [placement.findings for placement in self.placements()] or [self._everything.findings()]
        combined = {}
        for name, overall in self.overall.items():
            each = [findings[name] for findings in placements]
            clearest = max(each, key=lambda finding: (finding.verdict == "present", finding.probability))
            combined[name] = replace(
                overall, probability=max(one.probability for one in each), details=clearest.details
            )
        return combined

    @property
    def heard_s(self) -> float:
        """Of the organ, over all placements."""
        return self._closed_heard_s + (self._open.heard_s if self._open and self._open.confirmed else 0)

    def quality_and_advice(self, duration_s: float) -> tuple[Quality, list[Advice]]:
        """For the whole stream: what was wrong with it, if anything was left unsure."""
        cause, shortest_s = self._troubles.worst(), self._limits.shortest_s
        if "unsure" not in required(self.overall):
            return ("poor", [cause]) if cause == Advice.CLIPPING else ("good", [])
        mostly_silent = (
            self._troubles.now == Advice.SILENCE and self._troubles.ticks * self._tick_s <= duration_s / 2
        )
        if mostly_silent and not (self.events or self.heard_s):
            return "no_signal", [Advice.SILENCE]
        if cause != Advice.CLIPPING and duration_s < shortest_s + _SLACK_S:
            return "poor", [Advice.TOO_SHORT]
        if cause == Advice.KEEP_LISTENING:
            enough = self.heard_s >= _AMPLE * shortest_s
            return "good" if self.placements() else "poor", [
                Advice.BORDERLINE if enough else Advice.TOO_SHORT
            ]
        return quality_of(cause), [cause]
