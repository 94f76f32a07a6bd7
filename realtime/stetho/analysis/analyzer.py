"""Samples in; events, rates and verdicts out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stetho.advice import sentence
from stetho.analysis.gate import LONGEST_STILL_S, Gate
from stetho.analysis.pools import TICK_FRAMES
from stetho.analysis.steps import Steps
from stetho.analysis.tracker import Tracker
from stetho.arrays import Floats
from stetho.dsp.jit import as_samples
from stetho.dsp.spec import checked_rate, whole_number
from stetho.errors import StethoError
from stetho.findings import BOTH, DEFAULT_MODE
from stetho.models.model import Model, ModelStream, load_model
from stetho.results import Summary, Update, Verdict, required

_CHUNK_FRAMES = 384  # bounds the memory that one push takes, and keeps the network's layers in cache


class Analyzer:
    """Analyses one stream of sound. The results do not depend on how it is cut into blocks."""

    def __new__(cls, mode: str = DEFAULT_MODE, *more: Any, **named: Any) -> Any:
        if mode == BOTH:  # its summary is a dict of them by mode
            from stetho.analysis.analyzers import Analyzers

            return Analyzers(mode, *more, **named)
        return super().__new__(cls)

    def __init__(
        self,
        mode: str = DEFAULT_MODE,
        input_rate: int = 4000,
        model: Model | Path | str | None = None,
        *,
        alone: bool = True,
    ) -> None:
        self.mode, self.input_rate = mode, checked_rate("input_rate", input_rate)
        self.model = load_model(mode, model)
        self._spec = self.model.card.specs[0]
        self._chunk = round(_CHUNK_FRAMES * self._spec.hop_s * self.input_rate)
        self._gate = Gate(self.input_rate, TICK_FRAMES * self._spec.hop_s)
        try:
            self._tracker = Tracker(self.model.card, self._gate.clipped_share, self.input_rate, alone)
        except (KeyError, TypeError, ValueError) as error:
            raise StethoError(
                f"{self.model.name} lacks a label or threshold of a {mode} model: {error}"
            ) from None
        self.remarks, self.weighed = self._tracker.remarks, self._tracker.weighed
        self._stream: ModelStream | None = None
        self.samples_seen = 0
        self.on_frames: Callable[[float, Floats], object] | None = None
        """For the lab: it is given the network's outputs, after the time at which the first of them starts."""

    @property
    def time_s(self) -> float:
        """How much sound it has been given."""
        return self.samples_seen / self.input_rate

    @property
    def samples_short(self) -> int:
        """How many more it needs before it can say anything new of the sound."""
        return self._steps.samples_short if self._stream else 0

    @property
    def heard_s(self) -> float:
        """How long its organ was heard."""
        return self._tracker.heard_s

    @property
    def verdicts(self) -> list[Verdict]:
        """Those that a complete result needs, over all placements so far."""
        return required(self._tracker.overall)

    def push(self, samples: ArrayLike) -> Update:
        """Take one channel of sound: floats with full scale at 1, or integer PCM."""
        sound, tracker = as_samples(samples), self._tracker
        done, length, known_events = 0, len(sound), len(tracker.events)
        while done < length:
            chunk = sound[done : done + self._chunk] if done or length > self._chunk else sound
            used = self._hear(self._stream, chunk) if self._stream else self._wait_for_sound(chunk)
            done, self.samples_seen = done + used, self.samples_seen + used
        time_s = self.samples_seen / self.input_rate
        return Update(self.mode, time_s, sound, tracker.events[known_events:], tracker.status())

    def skip(self, count: int) -> Update:
        """Pass over lost samples. It is the same as pushing that many zeros, however many they are."""
        count = whole_number("the count of lost samples", count, 0, 2**62)
        pushed = min(count, round(2 * LONGEST_STILL_S * self.input_rate))
        update = self.push(np.zeros(pushed, np.float32))
        self.samples_seen += count - pushed
        return update

    def _wait_for_sound(self, chunk: Floats) -> int:
        silent = self._gate.find_sound(chunk)
        now_s = (self.samples_seen + silent) / self.input_rate
        self._tracker.pass_silence(now_s)
        if silent < len(chunk):
            # Each stretch starts afresh, so silence before it changes nothing and no gap is bridged.
            self._stream, self._chain = (
                ModelStream(self.model),
                self.model.card.feature_chain(self.input_rate),
            )
            self._steps = Steps(self._spec, self.input_rate, self._chain.resampler_delay_s)
            self._tracker.begin_stretch(now_s + (self._spec.window_s - self._spec.hop_s) / 2)
        return silent

    def _hear(self, stream: ModelStream, chunk: Floats) -> int:
        sound, ended = self._gate.pass_sound(chunk)
        if (due := self._steps.push(sound, ended)) is not None and len(features := self._chain.push(due)):
            logits = stream.logits(features)
            if self.on_frames:
                self.on_frames(self._tracker.frames_end_s, logits)
            self._tracker.push(logits, features)
        if ended:
            self._stream = None
            self._tracker.end_stretch()
        return len(sound)

    def summary(self, file: str | None = None) -> Summary:
        """Everything heard so far. It can be asked for at any time."""
        tracker = self._tracker
        quality, codes = tracker.quality_and_advice(self.time_s)
        return Summary(
            file,
            self.mode,
            round(self.time_s, 3),
            quality,
            [sentence(code, self.mode, finished=True) for code in codes],
            tracker.findings(),
            tracker.placements(),
            tracker.agreed_events(),
            self.model.identity,
            self.model.caveat,
            advice_codes=codes,
            remarks=list(self.remarks),
            **(tracker.organ.measures() if tracker.heard_s or tracker.events else {}),
        )
