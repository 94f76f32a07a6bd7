"""The one loop: blocks from a source, through the analyzers, to the sinks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from stetho.advice import Advice, sentence
from stetho.analysis.analyzers import Analyzers, models_for
from stetho.findings import DEFAULT_MODE
from stetho.models.model import Model
from stetho.results import Finding, Status, Summary, Update, required
from stetho.sinks import Sink
from stetho.sources.base import WRONG_FORMAT, Block, Fault, Source
from stetho.sources.misread import FormatWatch

_LONGEST_UPDATE_S = 0.1  # so that a sink sees each change of status, even in sound that comes in a rush


def _in_short_pieces(blocks: Iterator[Block], longest: int) -> Iterator[Block]:
    for block in blocks:
        length = block.samples.shape[-1]
        yield block._replace(samples=block.samples[..., :longest]) if length > longest else block
        for done in range(longest, length, longest):
            piece = block.samples[..., done : done + longest]
            yield block._replace(samples=piece, start_sample=block.start_sample + done, reconnected=False)


def _withheld(status: Status, why: Advice, mode: str) -> Status:
    findings = {name: Finding("unsure", 0.0) for name in status.findings}
    return Status("poor", (sentence(why, mode),), findings, advice_codes=(why,))


class Pipeline:
    """`stop()` and setting `mode` are safe from any thread or signal handler."""

    def __init__(
        self, source: Source, mode: str = DEFAULT_MODE, model: Model | Path | str | None = None
    ) -> None:
        self.source, self.mode, self._stopped = source, mode, False
        self._first_mode, self._model = mode, model and models_for(mode, model)[mode]
        self._position = self._origin = 0
        self._format = FormatWatch()
        self.restart_analysis()

    def stop(self) -> None:
        self._stopped = True

    def restart_analysis(self) -> None:
        """Forget what was heard so far. Call it from a sink."""
        self._analyzers = Analyzers(self._first_mode, self.source.rate, self._model or None)
        self._analyzers.samples_seen = self._position
        self._faults: dict[Advice, Fault] = {}
        self._faulty_samples, self._fault_stands = 0, False

    def save_power(self) -> None:
        """Lets a live source keep the next sound until the analysis has a use for it. Call it from a sink."""
        self.source.unwanted_samples = self._analyzers.samples_short

    def restart_clock(self) -> None:
        """As `restart_analysis`, and times count from here, as for a recording that begins now."""
        self._origin, self._position = self._origin + self._position, 0
        self.restart_analysis()

    def updates(
        self, duration_s: float | None = None, longest_s: float | None = _LONGEST_UPDATE_S
    ) -> Iterator[Update]:
        """Until the source ends, `duration_s` of audio time has passed, or `stop()`."""
        rate, blocks = self.source.rate, self.source.blocks()
        last_sample = None if duration_s is None else round(duration_s * rate)
        for block in _in_short_pieces(blocks, round(longest_s * rate)) if longest_s else blocks:
            if last_sample is not None:
                start = min(block.start_sample, last_sample)
                block = block._replace(samples=block.samples[..., : last_sample - start], start_sample=start)
            yield self._analyse(block)
            if self._stopped or self._position == last_sample:
                return

    def run(self, sinks: Sequence[Sink] = (), duration_s: float | None = None) -> None:
        for update in self.updates(duration_s, _LONGEST_UPDATE_S if sinks else None):
            update.notices += tuple(sink.notice for sink in sinks if sink.notice)
            for sink in tuple(sinks):  # a sink may add or remove others
                sink.write(update)

    def _fault_in(self, block: Block) -> Fault | None:
        """A wrong width also gives a wrong count, so the format is named first."""
        samples = block.samples if block.samples.ndim == 1 else block.samples[self._analyzers.channel]
        return WRONG_FORMAT if self._format.is_misread(samples) else block.fault

    def _analyse(self, block: Block) -> Update:
        if block.start_sample < self._origin + self._position:
            self._position = self._origin = 0
            self.restart_analysis()
        if fault := self._fault_in(block):
            if fault.from_the_start and fault.advice not in self._faults:
                self.restart_analysis()
            self._faults[fault.advice] = fault
            self._faulty_samples += block.samples.shape[-1]
        self._fault_stands = bool(fault)
        analyzers, source = self._analyzers, self.source
        gap = block.start_sample - self._origin - self._position
        analyzers.mode, source.unwanted_samples = self.mode, 0
        before = analyzers.skip(gap) if gap else None
        sound = np.zeros_like(block.samples) if fault else block.samples
        update = analyzers.push(sound) if sound.ndim == 1 else analyzers.push_channels(sound)
        if fault:
            for one in (update, *update.beside):
                one.samples = np.ascontiguousarray(np.atleast_2d(block.samples)[update.channel - 1])
                one.status = _withheld(one.status, fault.advice, one.mode)
        self._position = analyzers.samples_seen
        if before:
            update.events[:0] = [event for one in (before, *before.beside) for event in one.events]
        update.gap_samples, update.captured_at, update.reconnected = gap, block.captured_at, block.reconnected
        update.channel = source.channel or update.channel
        update.notices = (
            *analyzers.remarks,
            *source.remarks,
            *filter(None, [source.notice, fault and fault.remark]),
        )
        return update

    def summaries(self, file: str | None = None) -> list[Summary]:
        """One for each mode that was used, with the current mode's last."""
        source, self._analyzers.mode = self.source, self.mode
        remarks = [*source.remarks, *(fault.remark for fault in self._faults.values())]
        return [
            self._explained(
                replace(one, channel=source.channel or one.channel, remarks=[*remarks, *one.remarks])
            )
            for one in self._analyzers.summary(file).values()
        ]

    def _explained(self, summary: Summary) -> Summary:
        """Where a fault left nothing to judge, it is the cause, and not the silence that was put in its place."""
        is_the_cause = self._fault_stands or self._faulty_samples > self._position / 4
        if not is_the_cause or "unsure" not in required(summary.findings):
            return summary
        code = Advice.WRONG_FORMAT if Advice.WRONG_FORMAT in self._faults else Advice.WRONG_RATE
        advice = [sentence(code, summary.mode, finished=True)]
        return replace(summary, quality="poor", advice=advice, advice_codes=[code])
