"""The one loop: blocks from a source, through the Analyzer, to the sinks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from stetho.analysis.analyzer import Analyzer
from stetho.models.model import Model, load_model
from stetho.results import Summary
from stetho.sinks import Sink
from stetho.sources.base import Block, Source
from stetho.sources.file import FileSource

if TYPE_CHECKING:
    from stetho.hardware.profiles import Profile


_LONGEST_UPDATE_S = 0.1  # so that a sink sees each change of status, even in sound that comes in a rush


def _in_short_pieces(blocks: Iterator[Block], longest: int) -> Iterator[Block]:
    for block in blocks:
        yield block._replace(samples=block.samples[:longest]) if len(block.samples) > longest else block
        for done in range(longest, len(block.samples), longest):
            yield Block(block.samples[done : done + longest], block.start_sample + done, block.captured_at)


class Pipeline:
    """`stop()` and setting `mode` are safe from any thread or signal handler."""

    def __init__(self, source: Source, mode: str = "heart", model: Model | Path | str | None = None) -> None:
        self.source, self.mode = source, mode
        self._models = {mode: load_model(mode, model)}
        self._analyzers: dict[str, Analyzer] = {}
        self.profile: Profile | None = None
        self._position = 0
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True

    def restart_analysis(self) -> None:
        """Forget what was heard so far. Call it from a sink."""
        self._analyzers = {}

    def switch_mode(self) -> None:
        self.mode = "lung" if self.mode == "heart" else "heart"

    def analyzer(self) -> Analyzer:
        """The current mode's, moved up to now. What it missed in another mode is a gap to it."""
        mode = self.mode
        if mode not in self._analyzers:
            self._analyzers[mode] = Analyzer(mode, self.source.rate, self._models.get(mode))
        analyzer = self._analyzers[mode]
        if analyzer.samples_seen < self._position:
            analyzer.skip(self._position - analyzer.samples_seen)
        return analyzer

    def run(self, sinks: Sequence[Sink] = (), duration_s: float | None = None) -> None:
        """Until the source ends, `duration_s` of audio time has passed, or `stop()`."""
        last_sample = None if duration_s is None else round(duration_s * self.source.rate)
        blocks = self.source.blocks()
        for block in (
            _in_short_pieces(blocks, round(_LONGEST_UPDATE_S * self.source.rate)) if sinks else blocks
        ):
            if last_sample is not None:
                start = min(block.start_sample, last_sample)
                block = block._replace(samples=block.samples[: last_sample - start], start_sample=start)
            self._pass_on(block, sinks)
            if self._stopped or self._position == last_sample:
                return

    def _pass_on(self, block: Block, sinks: Sequence[Sink]) -> None:
        gap = block.start_sample - self._position
        if gap < 0:
            self._analyzers, self._position, gap = {}, 0, block.start_sample
        analyzer = self.analyzer()
        events_before = analyzer.skip(gap).events if gap else []
        update = analyzer.push(block.samples)
        self._position = analyzer.samples_seen
        update.events[:0] = events_before
        update.gap_samples, update.captured_at, update.reconnected = gap, block.captured_at, block.reconnected
        if sinks:
            notices = [analyzer.model.caveat, *(sink.notice for sink in sinks), self.source.notice]
            update.notices = tuple(
                filter(None, [*notices, self.profile.band_warning(analyzer.mode) if self.profile else None])
            )
        for sink in sinks:
            sink.write(update)

    def summaries(self, file: str | None = None) -> list[Summary]:
        """One for each mode that was used, with the current mode's last."""
        current = self.analyzer()
        return [
            one.summary(file) for one in [*(a for a in self._analyzers.values() if a is not current), current]
        ]


def analyze(file: Path | str, mode: str = "heart", model: Model | Path | str | None = None) -> Summary:
    """Analyse a recording at full speed. The results are those that listening to it live would give."""
    model = load_model(mode, model)
    with FileSource(file) as source:
        pipeline = Pipeline(source, mode, model)
        pipeline.run()
    return pipeline.summaries(str(file))[-1]
