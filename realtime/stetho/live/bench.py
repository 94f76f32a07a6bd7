"""How long each stage takes on this machine."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from stetho.advice import Advice
from stetho.analysis.analyzer import Analyzer
from stetho.analysis.tracker import Tracker
from stetho.arrays import Floats
from stetho.dsp.frontend import resampler_for
from stetho.dsp.resample import Resampler
from stetho.findings import findings_of
from stetho.models.model import STEP_FRAMES, Model, ModelStream
from stetho.pipeline import Pipeline
from stetho.results import Update
from stetho.sinks import Sink
from stetho.sources import simulator
from stetho.sources.base import Source
from stetho.sources.ring import RingBuffer

BLOCKS_MS = (5, 10, 20, 50, 100)
TO_UPDATE = "callback to update"


@dataclass(frozen=True)
class Timing:
    stage: str
    block_ms: float
    times_s: list[float]

    def to_dict(self) -> dict[str, Any]:
        p50, p99, most = np.round(1e6 * np.percentile(self.times_s, [50, 99, 100]), 1).tolist()
        names = {"type": "timing", "stage": self.stage, "block_ms": self.block_ms}
        return names | {"p50_us": p50, "p99_us": p99, "max_us": most, "count": len(self.times_s)}


def simulated_sound(mode: str, rate: int, length_s: float) -> Floats:
    patient = simulator.SimulatedPatient(mode, findings_of(mode)[0])
    blocks = islice(patient.blocks(), int(length_s / simulator.PLACEMENT_S) + 1)
    sound = np.concatenate([block.samples for block in blocks])[: round(length_s * patient.rate)]
    return Resampler(patient.rate, rate).push(sound)


def _timed(work: Callable[..., Any], *inputs: list[Any]) -> tuple[list[float], list[Any]]:
    times_s, outputs = [], []
    for arguments in zip(*inputs, strict=True):
        started = time.perf_counter()
        outputs.append(work(*arguments))
        times_s.append(time.perf_counter() - started)
    return times_s, outputs


def stage_timings(model: Model, sound: Floats, rate: int, block_ms: int) -> Iterator[Timing]:
    """Each stage on the outputs of the one before, then all of them from a write to the ring buffer."""
    card, size = model.card, rate * block_ms // 1000
    blocks = [sound[start : start + size] for start in range(0, len(sound) - size + 1, size)]
    stream, tracker = ModelStream(model), Tracker(card, lambda tick: 0.0, rate)
    stages = card.feature_chain(rate).stages | {"model": stream.logits}
    values = [blocks]
    for stage, work in stages.items():
        times_s, outputs = _timed(work, values[-1])
        values.append(outputs)
        yield Timing(stage, block_ms, times_s)
    yield Timing("trackers", block_ms, _timed(tracker.push, values[-1], values[-2])[0])

    ring, analyzer = RingBuffer(rate, 1, np.float32), Analyzer(card.mode, rate, model)

    def whole(block: Floats) -> None:
        ring.write(block.data.cast("B"))
        analyzer.push(ring.read(ring.written)[1])

    yield Timing(TO_UPDATE, block_ms, _timed(whole, blocks)[0])


def algorithmic_delays_ms(model: Model, rate: int) -> dict[str, float]:
    """Sound that must arrive before a moment can be described, however fast the computer."""
    card, spec = model.card, model.card.specs[0]
    delays_s = {
        "resampler": resampler_for(spec, rate).delay_s,
        "window": (spec.window_s + spec.hop_s) / 2,
        "model look-ahead": card.lag_frames * spec.hop_s,
        "longest wait for a step": (STEP_FRAMES - 1) * spec.hop_s,
    }
    return {
        name: round(1000 * delay_s, 1)
        for name, delay_s in (delays_s | {"total": sum(delays_s.values())}).items()
    }


def times_real_time(model: Model, sound: Floats, rate: int) -> float:
    times_s, _ = _timed(lambda _: Analyzer(model.card.mode, rate, model).push(sound), [None] * 5)
    return len(sound) / rate / float(np.median(times_s))


class LiveMeter(Sink):
    """Runs the real loop on a source, so its latencies include waking the reader."""

    def __init__(self, source: Source, model: Model, duration_s: float) -> None:
        self.latencies_s: list[float] = []
        self.sound: list[Floats] = []
        self.lost_samples = self.gaps = self.silent_blocks = 0
        self._pipeline, self._give_up_at = (
            Pipeline(source, model.card.mode, model),
            time.monotonic() + duration_s + 3,
        )
        started_s, started_cpu_s = time.monotonic(), time.process_time()
        self._pipeline.run([self], duration_s)
        self.cpu_share = (time.process_time() - started_cpu_s) / (time.monotonic() - started_s)

    def write(self, update: Update) -> None:
        self.lost_samples, self.gaps = (
            self.lost_samples + update.gap_samples,
            self.gaps + bool(update.gap_samples),
        )
        if update.captured_at and len(update.samples):
            self.latencies_s.append(time.monotonic() - update.captured_at)
            self.silent_blocks += Advice.SILENCE in update.advice_codes
            self.sound.append(update.samples)
        if time.monotonic() > self._give_up_at:
            self._pipeline.stop()

    def close(self) -> None:
        """It holds nothing open."""
