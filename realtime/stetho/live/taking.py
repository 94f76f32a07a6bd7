"""One take while it is heard: when it starts and ends, and what it comes to."""

from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from stetho.advice import Advice, sentence
from stetho.analysis.analyzer import Analyzer
from stetho.arrays import Floats
from stetho.findings import kind_of
from stetho.records.protocol import ChestSite
from stetho.results import Summary, Update, required

_PATIENCE = 2.5  # a take is given up after this many times its good seconds
_NEARLY_WHOLE = 0.7  # of its good seconds: a take that is cut short after this still counts
_LOOK_BACK_S, _LEAD_IN_S = 8.0, 0.4
_MORE_THAN_A_TOUCH_S = 2.5

LIFTED_EARLY = "The chestpiece was lifted too soon."
_GAP = "Some of the sound was lost."
_OTHER_CHANNEL = "The sound moved to another channel."
_NO_CAUSE = (Advice.TOO_SHORT, Advice.BORDERLINE, Advice.NO_CONTACT, Advice.HOLD_STILL)  # of losing the organ


class LookBack:
    """The last few seconds, since a placement is confirmed only some time after it begins."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._recent: deque[Update] = deque()

    def clear(self) -> None:
        self._recent.clear()

    def add(self, update: Update) -> None:
        recent = self._recent
        if update.gap_samples or (
            recent and (recent[-1].mode, recent[-1].channel) != (update.mode, update.channel)
        ):
            recent.clear()
        if len(update.samples):
            recent.append(update)
        while recent and recent[0].time_s < update.time_s - _LOOK_BACK_S:
            recent.popleft()

    def take(self, heard_s: float) -> Floats:
        sound = np.concatenate([np.zeros(0, np.float32), *(one.samples for one in self._recent)])
        self._recent.clear()
        return sound[-round((heard_s + _LEAD_IN_S) * self._rate) :]


class Taking:
    def __init__(self, site: ChestSite, path: Path, rate: int, sound: Floats, first: Update) -> None:
        self.site, self.path, self._rate, self._last = site, path, rate, first
        self._sound, self._samples, self._stored_parts = [sound], len(sound), 0
        self._heard_live: set[str] = set()
        self._earlier_s = self.good_s = 0.0
        self._note(first)

    def _note(self, update: Update) -> None:
        if update.status.placement != self._last.status.placement:  # it slid, and the take goes on
            self._earlier_s = self.good_s
        self.good_s = min(self._earlier_s + update.status.heard_s, self._samples / self._rate)
        self._heard_live |= {
            name
            for name, found in update.findings.items()
            if found.verdict == "present" and not kind_of(name).optional
        }
        self._last = update

    @property
    def worth_keeping(self) -> bool:
        return self.good_s >= _MORE_THAN_A_TOUCH_S or bool(self._heard_live)

    def break_in(self, update: Update) -> str | None:
        """Why the take cannot go on into this update, if it cannot."""
        if update.gap_samples or update.channel != self._last.channel:
            return _GAP if update.gap_samples else _OTHER_CHANNEL
        if update.status.placement:
            return None
        if update.status.lifted and not {Advice.CLIPPING, Advice.SILENCE} & {*update.advice_codes}:
            return LIFTED_EARLY
        return " ".join(update.advice)

    def add(self, update: Update) -> bool:
        """Returns whether the take is over."""
        self._sound.append(update.samples)
        self._samples += len(update.samples)
        self._note(update)
        decided = "unsure" not in required(update.findings) or Advice.NARROW_BAND in update.advice_codes
        seconds = self.site.seconds
        return (decided and self.good_s >= seconds) or self._samples >= _PATIENCE * seconds * self._rate

    def unstored(self) -> Floats:
        fresh, self._stored_parts = self._sound[self._stored_parts :], len(self._sound)
        return np.concatenate([np.zeros(0, np.float32), *fresh])

    def summary(self) -> Summary:
        """The sound is analysed afresh, so that the result is that of its WAV. It never clears what was heard live."""
        analyzer = Analyzer(self.site.mode, self._rate)
        analyzer.push(np.concatenate(self._sound))
        summary = replace(analyzer.summary(str(self.path)), channel=self._last.channel)
        if Advice.CHANNELS_DISAGREE in self._last.advice_codes:
            summary = summary.doubting(
                summary.findings, Advice.CHANNELS_DISAGREE, "Another channel may hold a finding."
            )
        return summary.doubting(
            self._heard_live, Advice.BORDERLINE, "A finding was shown for a moment during this take."
        )

    def trouble(self, summary: Summary, cut_short: str) -> str:
        """Why it must be taken again; empty if it need not be."""
        verdicts, cause = required(summary.findings), next(iter(summary.advice_codes), Advice.BORDERLINE)
        if cut_short and self.good_s < _NEARLY_WHOLE * self.site.seconds:
            return (
                cut_short
                if cause in _NO_CAUSE or cut_short != LIFTED_EARLY or not summary.advice
                else summary.advice[0]
            )
        if (
            "unsure" not in verdicts or "present" in verdicts or cause == Advice.NARROW_BAND
        ):  # a retake cannot mend that
            return ""
        return (
            cut_short if cut_short and cause in _NO_CAUSE else sentence(cause, self.site.mode, finished=True)
        )
