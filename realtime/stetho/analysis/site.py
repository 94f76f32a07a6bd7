"""The evidence and verdicts of one placement of the chestpiece."""

import math
from collections import Counter, deque
from collections.abc import Callable

from stetho.analysis.evidence import AUDIBLE, OTHER_ORGAN, Judge, Pools, sigmoid
from stetho.arrays import Doubles
from stetho.results import Event, Finding, Placement, Verdict

Details = dict[str, str | float]
_STRAY_SHARE, _TELLING_SHARE = 0.003, 0.05  # of the time that a sound fills
_PLAIN_CROSSTALK = 0.1  # of the time sounding like the other organ
_RECENT_TICKS = 32
# Log-odds beyond each threshold. A few seconds of breathing can pass for a murmur, so that side needs more.
_PLAINLY_PRESENT, _PLAINLY_ABSENT = 2.5, 1.0


class Court:
    """What every site of one stream is judged by."""

    def __init__(
        self, pools: Pools, findings: tuple[str, ...], thresholds: dict[str, float], frame_s: float
    ) -> None:
        self.pools, self.frame_s = pools, frame_s
        self.judges = {name: Judge(name, thresholds) for name in findings}
        self.shortest_s, self.noisy_above = thresholds["shortest_s"], thresholds["noisy"]
        self.hold, self.crosstalk_doubt = thresholds["hold"], thresholds.get("crosstalk", 0)
        self._share_weights = {name: thresholds.get(f"{name}_share", 0) for name in findings}

    def log_odds(self, sums: Doubles, name: str) -> float:
        evidence = self.pools.mean(sums, name)
        if weight := self._share_weights[name]:
            share = self.pools.share(sums, f"{name}_now")
            evidence += weight * math.log((share + _STRAY_SHARE) / _TELLING_SHARE)
        return self.judges[name].log_odds(evidence)

    def heard_s(self, sums: Doubles) -> float:
        return sums.item(AUDIBLE) * self.frame_s


class Site:
    def __init__(self, court: Court, start_s: float) -> None:
        self._court = court
        self.start_s = self.end_s = start_s
        self.sums = court.pools.empty()
        self.confirmed = self.noisy = False
        self.verdicts: dict[str, Verdict] = dict.fromkeys(court.judges, "unsure")
        self.held_events: deque[Event] = deque(maxlen=200)
        """Events that are shown only if the verdict comes to agree with them."""
        self.tally: Counter[str] = Counter()
        """Whatever a mode counts in order to describe its findings."""
        self.pitches_hz: Counter[float] = Counter()
        self._decided_at_s: dict[str, float | None] = dict.fromkeys(court.judges)
        self._recent: deque[tuple[float, Doubles]] = deque(maxlen=_RECENT_TICKS)
        self._recent_sums = court.pools.empty()

    @property
    def heard_s(self) -> float:
        return self._court.heard_s(self.sums)

    @property
    def counts(self) -> bool:
        """A touch too brief to judge is not a site."""
        return self.confirmed and self.heard_s >= self._court.shortest_s

    def add(self, sums: Doubles, start_s: float, end_s: float) -> None:
        if len(self._recent) == _RECENT_TICKS:
            self._recent_sums -= self._recent[0][1]
        self._recent.append((start_s, sums))
        self._recent_sums += sums
        self.sums += sums
        self.end_s = end_s

    def judge(self, now_s: float) -> None:
        court, heard_s = self._court, self.heard_s * self.confirmed
        slack = court.hold / 2 * ("absent" in self.verdicts.values())
        self.noisy = court.pools.mean(self.sums, "unjudgeable") > court.noisy_above + slack
        other_share = self.sums.item(OTHER_ORGAN) / max(self.sums.item(AUDIBLE), 1)
        doubt = court.crosstalk_doubt * min(other_share / _PLAIN_CROSSTALK, 1)
        for name, judge in court.judges.items():
            verdict = judge.verdict(
                court.log_odds(self.sums, name), heard_s, self.noisy, self.verdicts[name], doubt
            )
            if verdict != self.verdicts[name]:
                self.verdicts[name] = verdict
                self._decided_at_s[name] = None if verdict == "unsure" else round(now_s, 2)

    def split_if_moved(self, now_s: float) -> "Site | None":
        """If the last few seconds plainly contradict the rest, the chestpiece slid: they become a new site."""
        court, recent = self._court, self._recent_sums
        earlier = self.sums - recent
        if min(court.heard_s(earlier), court.heard_s(recent)) < 1.9 * court.shortest_s:
            return None
        for name, judge in court.judges.items():
            lower, higher = sorted((court.log_odds(earlier, name), court.log_odds(recent, name)))
            if lower < judge.absent - _PLAINLY_ABSENT and higher > judge.present + _PLAINLY_PRESENT:
                moved = Site(court, self._recent[0][0])
                for start_s, sums in self._recent:
                    moved.add(sums, start_s, self.end_s)
                moved.confirmed, self.sums, self.end_s = True, earlier, moved.start_s
                self.judge(now_s)
                return moved
        return None

    def progress(self) -> float:
        court = self._court
        return min(
            judge.progress(court.log_odds(self.sums, name), self.heard_s)
            if self.verdicts[name] == "unsure"
            else 1
            for name, judge in court.judges.items()
        )

    def findings(self, describe: "Callable[[str, Site], Details]") -> dict[str, Finding]:
        return {
            name: Finding(
                verdict,
                round(sigmoid(self._court.log_odds(self.sums, name)), 4),
                self._decided_at_s[name],
                describe(name, self) if verdict == "present" else {},
            )
            for name, verdict in self.verdicts.items()
        }

    def placement(self, describe: "Callable[[str, Site], Details]") -> Placement:
        noisiness = sigmoid(self._court.pools.mean(self.sums, "unjudgeable"))
        times_s = (round(time_s, 2) for time_s in (self.start_s, self.end_s, self.heard_s))
        return Placement(*times_s, round(noisiness, 4), self.findings(describe))  # type: ignore[arg-type, call-arg]
