"""Follows the hand: confirms the organ, keeps each placement's evidence apart, and says what to change."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from stetho.analysis.evidence import AUDIBLE, CONTACT, OTHER_ORGAN, TICK_FRAMES, sigmoid
from stetho.analysis.gate import CLIPPED_ABOVE
from stetho.analysis.organ import Organ
from stetho.analysis.segments import Segment
from stetho.analysis.site import Court, Site
from stetho.arrays import Doubles, Floats
from stetho.present import wording
from stetho.results import Event, Finding, Placement, Quality, Status, Verdict, combine_verdicts

_SMOOTHING = 0.2  # of each tick's readings, for advice that does not flicker
_LONGEST_WAIT_FRAMES = 400
_QUALITIES: dict[str, Quality] = {wording.SILENCE: "no_signal", wording.NO_CONTACT: "no_signal"}


class Tracker:
    def __init__(self, organ: Organ, clipped_share: Callable[[int], float]) -> None:
        self.organ, self._clipped_share = organ, clipped_share
        thresholds, self._tick_s = organ.card.thresholds, TICK_FRAMES * organ.frame_s
        self._court = Court(organ.pools, organ.card.findings, thresholds, organ.frame_s)
        self._audible_above, self._confirm_s = thresholds["audible"], thresholds["confirm_s"]
        self._lifted_s, self._lost_s = thresholds["lifted_s"], thresholds["lost_s"]
        self._contact_above = thresholds.get("contact", 0.5)
        self.events: list[Event] = []
        self._placements: list[Placement] = []
        self._site: Site | None = None
        self._all_sums = organ.pools.empty()
        self._closed: dict[str, Counter[Verdict]] = {name: Counter() for name in organ.card.findings}
        self._overall: dict[str, tuple[Verdict, float | None]] = dict.fromkeys(
            organ.card.findings, ("unsure", None)
        )
        self._troubles: Counter[str | None] = Counter()
        self._trouble: str | None = wording.SILENCE
        self._status: Status | None = None
        self._last_heard_s = 0.0
        self._forget_stretch()

    def _forget_stretch(self) -> None:
        self._frames, self._away_s, self._clipping = 0, 0.0, 0.0
        self._readings = [0.5, 0.5, 0.0]
        self.organ.pools.restart()
        self._lose_track()

    def _lose_track(self) -> None:
        self._trust_s, self._locked = 0.0, False
        self._waiting: list[Segment] = []
        self.organ.lose_track()

    def begin_stretch(self, origin_s: float) -> None:
        self.organ.restart(origin_s)
        self._trouble, self._status = wording.KEEP_LISTENING, None

    def end_stretch(self) -> None:
        self._forget_stretch()
        self._trouble, self._status = wording.SILENCE, None

    def pass_silence(self, now_s: float) -> None:
        """A short dropout leaves the placement open; a longer silence ends it."""
        if self._site and now_s - self._last_heard_s > self._lifted_s + self._tick_s:
            self._close_site()
            self._status = None

    def push(self, logits: Floats, features: Floats) -> None:
        first, self._frames = self._frames, self._frames + len(logits)
        segments = sorted(
            self.organ.segments(logits, first, features), key=attrgetter("known_at"), reverse=True
        )
        for tick, sums in enumerate(self.organ.pools.push(logits), first // TICK_FRAMES):
            while segments and segments[-1].known_at < (tick + 1) * TICK_FRAMES:
                self._take(segments.pop())
            self._tick(tick, sums)
        while segments:
            self._take(segments.pop())

    def _take(self, segment: Segment) -> None:
        if self._locked and self._site:
            self.events += self.organ.accept(segment, self._site)
        else:
            self._waiting = [s for s in self._waiting if s.end > segment.end - _LONGEST_WAIT_FRAMES] + [
                segment
            ]

    def _tick(self, tick: int, sums: Doubles) -> None:
        start_s, end_s = self.organ.time_s(tick * TICK_FRAMES), self.organ.time_s((tick + 1) * TICK_FRAMES)
        now_s = end_s + self.organ.card.delay_s
        contact, audible, _ = readings = [total / TICK_FRAMES for total in sums[: OTHER_ORGAN + 1].tolist()]
        self._readings = [
            old + _SMOOTHING * (new - old) for old, new in zip(self._readings, readings, strict=True)
        ]
        self._clipping += _SMOOTHING / 2 * (self._clipped_share(tick) - self._clipping)
        self._all_sums += sums
        self._last_heard_s, self._status = now_s, None

        self._away_s = self._away_s + self._tick_s if contact < self._contact_above else 0.0
        gain_s = (audible - self._audible_above) / (1 - self._audible_above) * self._tick_s
        self._trust_s = min(self._trust_s + max(gain_s, -self._tick_s), 1.25 * self._confirm_s)
        lifted = self._away_s >= self._lifted_s
        if lifted or self._trust_s <= 0:
            self._lose_track()
            if self._site and (lifted or not self._site.confirmed or end_s - self._site.end_s > self._lost_s):
                self._close_site()
        else:
            self._hear(sums, start_s, end_s, now_s)
        self._note_overall(now_s)
        self._trouble = self._find_trouble()
        self._troubles[self._trouble] += 1

    def _hear(self, sums: Doubles, start_s: float, end_s: float, now_s: float) -> None:
        site = self._site = self._site or Site(self._court, start_s)
        site.add(sums if self._clipping < CLIPPED_ABOVE else 0 * sums, start_s, end_s)
        if not self._locked and self._trust_s >= self._confirm_s and self.organ.confirms(self._waiting):
            self._locked = site.confirmed = True
            for segment in self._waiting:
                self._take(segment)
            self._waiting = []
        if self.organ.STEADY_FINDINGS and (moved := site.split_if_moved(now_s)):
            self._close_site()
            site = self._site = moved
        site.judge(now_s)
        if site.held_events and site.verdicts.get("murmur") == "present":
            self.events += site.held_events
            site.held_events.clear()

    def _close_site(self) -> None:
        if self._site and self._site.counts:
            self._placements.append(self._site.placement(self.organ.describe))
            for name, verdict in self._site.verdicts.items():
                self._closed[name][verdict] += 1
        self._site = None

    def _note_overall(self, now_s: float) -> None:
        """Only a site that is long enough can change the verdicts over all sites."""
        if not (self._site and self._site.counts):
            return
        for name, verdict in self._site.verdicts.items():
            overall = (
                combine_verdicts(self._closed[name] + Counter([verdict])) if self._placements else verdict
            )
            if overall != self._overall[name][0]:
                self._overall[name] = (overall, None if overall == "unsure" else round(now_s, 2))

    def _find_trouble(self) -> str | None:
        site, readings = self._site, self._readings
        if self._clipping >= CLIPPED_ABOVE:
            return wording.CLIPPING
        if self._locked and site:
            if "unsure" not in site.verdicts.values():
                return None
            return wording.TOO_NOISY if site.noisy and site.counts else wording.KEEP_LISTENING
        if readings[AUDIBLE] > self._audible_above or self._frames_are_few():
            return wording.KEEP_LISTENING
        if readings[CONTACT] < 0.35:
            return wording.NO_CONTACT
        if readings[OTHER_ORGAN] > 0.8:
            return wording.OTHER_MODE[self.organ.card.mode]
        return wording.HOLD_STILL if site or readings[CONTACT] < 0.75 else wording.TOO_NOISY

    def _frames_are_few(self) -> bool:
        return self._last_heard_s - self.organ.origin_s < 1.0

    def _unjudged(self) -> dict[str, Finding]:
        return {
            name: Finding("unsure", round(sigmoid(self._court.log_odds(self._all_sums, name)), 4))
            for name in self.organ.card.findings
        }

    def status(self) -> Status:
        if self._status is None:
            site, trouble = self._site, self._trouble
            clear = self._locked and trouble in (None, wording.KEEP_LISTENING)
            quality = "good" if clear else _QUALITIES.get(trouble or "", "poor")
            advice = (trouble,) if trouble else ()
            if site and site.confirmed:
                findings, rate = site.findings(self.organ.describe), self.organ.rate_per_min()
                number, heard_s = len(self._placements) + 1, round(site.heard_s, 1)
                self._status = Status(
                    quality, advice, findings, rate, number, heard_s, round(site.progress(), 2)
                )
            else:
                self._status = Status(quality, advice, self._unjudged())
        return self._status

    def placements(self) -> list[Placement]:
        still_open = [self._site.placement(self.organ.describe)] if self._site and self._site.counts else []
        return self._placements + still_open

    def findings(self) -> dict[str, Finding]:
        """Over all placements: the probability and details are those of the site where each is likeliest."""
        sites = [placement.findings for placement in self.placements()] or [self._unjudged()]
        combined = {}
        for name, (verdict, decided_at_s) in self._overall.items():
            each = [site[name] for site in sites]
            clearest = max(each, key=lambda finding: (finding.verdict == "present", finding.probability))
            highest = max(finding.probability for finding in each)
            combined[name] = replace(
                clearest, verdict=verdict, probability=highest, decided_at_s=decided_at_s
            )
        return combined

    def quality_and_advice(self, duration_s: float) -> tuple[Quality, list[str]]:
        """For the whole stream: what stood in the way for longest, if anything was left unsure."""
        troubles = Counter({name: ticks for name, ticks in self._troubles.items() if name})
        clipped = troubles[wording.CLIPPING] > self._troubles.total() / 3
        if all(verdict != "unsure" for verdict, _ in self._overall.values()):
            return ("poor", [wording.CLIPPING]) if clipped else ("good", [])
        ever_confirmed = self.events or self.placements()
        if (
            not ever_confirmed
            and self._trouble == wording.SILENCE
            and self._troubles.total() * self._tick_s <= duration_s / 2
        ):
            return "no_signal", [wording.SILENCE]
        troubles[wording.KEEP_LISTENING] //= 2  # every start has some of this, whatever is wrong
        cause = wording.CLIPPING if clipped else troubles.most_common(1)[0][0]
        borderline = cause == wording.KEEP_LISTENING and self.placements()
        return "good" if borderline else _QUALITIES.get(cause, "poor"), [cause]
