"""An Analyzer for each mode and each channel of one stream, answering as one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from stetho.advice import Advice, sentence
from stetho.analysis.analyzer import Analyzer
from stetho.analysis.channels import Liveliness, body_channel, contested, first_news
from stetho.arrays import Floats
from stetho.dsp.spec import checked_rate
from stetho.errors import InvalidValueError
from stetho.findings import BOTH, DEFAULT_MODE, modes_in
from stetho.models.model import Model, load_model
from stetho.results import Summary, Update, withdrawn

_PLAINER = 1.5  # times as long as the organ that is shown, before the other takes its place


def models_for(mode: str, model: Model | Path | str | None) -> dict[str, Model]:
    if model is not None and mode == BOTH:
        raise InvalidValueError("a model of your own has one mode; give that mode with it, and not both")
    return {name: load_model(name, model) for name in modes_in(mode)}


class Analyzers:
    """`mode` may be changed between pushes. What an Analyzer missed meanwhile is a gap to it."""

    def __init__(
        self, mode: str = DEFAULT_MODE, input_rate: int = 4000, model: Model | Path | str | None = None
    ) -> None:
        self.mode, self.input_rate, self._models = mode, input_rate, models_for(mode, model)
        self.samples_seen = self.channel = 0
        self._by_channel: dict[int, dict[str, Analyzer]] = {0: {}}
        self._chosen: tuple[str, dict[int, list[Analyzer]]] = (mode, {})
        self._liveliness: Liveliness | None = None
        self._shown = modes_in(mode)[0]
        checked_rate("input_rate", input_rate)

    def _running(self, channel: int) -> list[Analyzer]:
        """Those of the current modes, moved up to now."""
        if self._chosen[0] != self.mode:
            self._chosen = (self.mode, {})
        if channel not in self._chosen[1]:
            known = self._by_channel[channel]
            for mode in modes_in(self.mode):
                if mode not in known:
                    known[mode] = Analyzer(
                        mode, self.input_rate, self._models.get(mode), alone=self.mode != BOTH
                    )
                if (missed := self.samples_seen - known[mode].samples_seen) > 0:
                    known[mode].skip(missed)
            self._chosen[1][channel] = [known[mode] for mode in modes_in(self.mode)]
        return self._chosen[1][channel]

    @property
    def remarks(self) -> list[str]:
        running = self._running(self.channel)
        return [remark for one in running for remark in (one.model.caveat, *one.remarks) if remark]

    @property
    def samples_short(self) -> int:
        return min(one.samples_short for one in self._running(self.channel))

    def push(self, samples: ArrayLike) -> Update:
        running = self._running(0)
        updates = [one.push(samples) for one in running]
        self.samples_seen = running[0].samples_seen
        return self._shown_of(updates)

    def skip(self, count: int) -> Update:
        return self._answer({n: [one.skip(count) for one in self._running(n)] for n in self._by_channel})

    def push_channels(self, frames: Floats) -> Update:
        """Of shape (channels, n). A channel is analysed from the moment that it holds anything of its own."""
        heard = {channel: frames[channel] for channel in self._by_channel}
        for channel in range(len(frames)):
            if channel not in heard and (start := first_news(frames, channel)) is not None:
                self._by_channel[channel], heard[channel] = {}, np.pad(frames[channel, start:], (start, 0))
        updates = {n: [one.push(sound) for one in self._running(n)] for n, sound in heard.items()}
        self._liveliness = self._liveliness or Liveliness(self.input_rate, len(frames))
        if len(heard) > 1 and not any(
            one.heard_s for each in self._by_channel.values() for one in each.values()
        ):
            self._liveliness.push(frames)
        self.channel = self._best_channel(self.channel)
        return self._answer(updates)

    def _best_channel(self, preferred: int) -> int:
        body = body_channel({n: each.values() for n, each in self._by_channel.items()}, preferred)
        guess = self._liveliness.channel if self._liveliness else 0
        return body if body is not None else guess if guess in self._by_channel else preferred

    def _answer(self, by_channel: dict[int, list[Update]]) -> Update:
        updates = by_channel.pop(self.channel)
        self.samples_seen = self._by_channel[self.channel][updates[0].mode].samples_seen
        for update, *others in zip(updates, *by_channel.values(), strict=True) if by_channel else ():
            doubts = contested([other.findings for other in others if other.status.placement])
            if (findings := withdrawn(update.findings, doubts)) != update.findings:
                code = Advice.CHANNELS_DISAGREE
                update.status = replace(
                    update.status,
                    findings=findings,
                    advice=(sentence(code, update.mode),),
                    advice_codes=(code,),
                )
            update.channel = self.channel + 1
        return self._shown_of(updates)

    def _shown_of(self, updates: list[Update]) -> Update:
        if len(updates) == 1:
            return updates[0]
        first, second = updates
        shown, other = (
            (first, second) if self._plainness(first) > self._plainness(second) else (second, first)
        )
        self._shown, shown.beside = shown.mode, (other,)
        return shown

    def _plainness(self, update: Update) -> tuple[bool, float, bool, bool]:
        """Of an organ, so that screens follow the one that is heard, and do not flicker between two."""
        status, is_shown = update.status, update.mode == self._shown
        heard_s = status.heard_s * (_PLAINER if is_shown else 1)
        return status.quality == "good", heard_s, Advice.NOT_HEARD not in status.advice_codes, is_shown

    def summary(self, file: str | None = None) -> dict[str, Summary]:
        """One for each mode that was used, with the current modes' last."""
        current = [one.mode for channel in self._by_channel for one in self._running(channel)]
        channel = self._best_channel(0)
        modes = sorted(self._by_channel[channel], key=current.__contains__)
        return {mode: self._summary(mode, channel, file) for mode in modes}

    def _summary(self, mode: str, channel: int, file: str | None) -> Summary:
        summary = replace(self._by_channel[channel][mode].summary(file), channel=channel + 1)
        for other, known in self._by_channel.items():
            if other != channel and mode in known and (second := known[mode].summary()).placements:
                remark = f"Channel {other + 1} sounds like a body too"
                doubts = contested([second.findings])
                summary = summary.doubting(
                    doubts, Advice.CHANNELS_DISAGREE, f"{remark}, and may hold a finding that this one lacks."
                )
                if contested([summary.findings]) - doubts:
                    summary.remarks.append(
                        f"{remark}, and lacks the finding. If that is the stethoscope, give --channel {other + 1}."
                    )
        if len(self._by_channel) > 1:
            why = "sounds most like a body" if summary.placements else "was used; none sounds like a body"
            summary.remarks.append(f"Channel {channel + 1} {why}.")
        return summary
