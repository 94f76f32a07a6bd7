"""Whole recordings: analysed at full speed, one or many, or read into memory."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import Thread
from typing import Any, Literal, overload

import numpy as np

from stetho import arguments
from stetho.analysis.analyzers import models_for
from stetho.arguments import ModelChoice
from stetho.arrays import Floats
from stetho.errors import InvalidValueError, StethoError
from stetho.findings import BOTH, DEFAULT_MODE
from stetho.models.model import Model
from stetho.pipeline import Pipeline
from stetho.results import Summary
from stetho.sources.stored import Sound, open_sound

Result = Summary | dict[str, Summary]
Outcome = list[Summary] | StethoError
_LONGEST_KEPT_S = 600


def summaries_of(
    sound: Sound,
    mode: str,
    model: Model | Path | str | None = None,
    channel: int | None = None,
    rate: int | None = None,
    form: str | None = None,
) -> list[Summary]:
    with open_sound(sound, channel, rate, form) as source:
        pipeline = Pipeline(source, mode, model)
        pipeline.run()
    name = sound if isinstance(sound, str | os.PathLike) else getattr(sound, "name", None)
    file = str(name) if isinstance(name, str | os.PathLike) and not hasattr(sound, "__array__") else None
    return [replace(summary, opened_with=(rate, form)) for summary in pipeline.summaries(file)]


def _read(sound: Sound, channel: int | None, rate: int | None, form: str | None) -> tuple[Floats, int]:
    """A gap is silence."""
    with open_sound(sound, channel, rate, form) as source:
        parts, end = [], 0
        for block in source.blocks():
            if gap := block.start_sample - end:
                parts.append(np.zeros((*block.samples.shape[:-1], gap), np.float32))
            parts.append(block.samples)
            end = block.start_sample + block.samples.shape[-1]
    samples = np.concatenate(parts, axis=-1)
    if samples.ndim > 1:
        samples = samples[summaries_of(samples, BOTH, rate=source.rate)[0].channel - 1].copy()
    return samples, source.rate


def as_result(summaries: list[Summary], mode: str) -> Result:
    return {summary.mode: summary for summary in summaries} if mode == BOTH else summaries[0]


def load(
    file: Sound, *, channel: int | None = None, rate: int | None = None, format: str | None = None
) -> tuple[Floats, int]:
    """Read a recording: its samples, as float32 with full scale at 1, and their rate in Hz.

    `file` is a path or an open binary file. Of several channels it gives `channel`, counted from 1, or else
    the one that sounds like a body. `rate` and `format` describe a file that states none; nothing is resampled.
    """
    file, rate = arguments.checked_sound(file, rate)
    samples, found = _read(file, arguments.checked_channel(channel), rate, arguments.checked_format(format))
    if rate not in (None, found):
        raise InvalidValueError(
            f"the file states its rate, {found} Hz, and nothing is resampled; leave out rate="
        )
    return samples, found


@overload
def analyze(  # type: ignore[overload-overlap]
    file: Sound,
    mode: Literal["both"],
    model: None = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    format: str | None = None,
) -> dict[str, Summary]: ...
@overload
def analyze(
    file: Sound,
    mode: str = DEFAULT_MODE,
    model: ModelChoice = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    format: str | None = None,
) -> Summary: ...
def analyze(
    file: Sound,
    mode: str = DEFAULT_MODE,
    model: ModelChoice = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    format: str | None = None,
) -> Result:
    """Analyse a recording at full speed. The results are those that listening to it live would give.

    file: a path, an open binary file, or an array of floats with full scale at 1 or of integer PCM.
    mode: "heart" or "lung", for a Summary; or "both", for a dict of them by mode.
    model: the path of a model of your own, in place of the shipped one.
    rate: in Hz, for an array, or for a file that states none.
    channel: counted from 1. By default it is the one that sounds like a body.
    format: of raw PCM, such as "s16le".
    """
    loaded, form = arguments.checked_model(mode, model), arguments.checked_format(format)
    file, rate = arguments.checked_sound(file, rate)
    summaries = summaries_of(file, mode, loaded, arguments.checked_channel(channel), rate, form)
    if not arguments.is_path(file) and summaries[0].duration_s <= _LONGEST_KEPT_S:
        # By the time that it is shown, the file may be closed or the array changed.
        summaries = [replace(one, sound=_read(file, one.channel, rate, form)) for one in summaries]
    return as_result(summaries, mode)


_cached_models = cache(models_for)


def _attempt(mode: str, model: Model | Path | None, options: tuple[Any, ...], file: str) -> Outcome:
    try:
        if isinstance(model, Path):  # a worker loads it once
            model = _cached_models(mode, model)[mode]
        return summaries_of(file, mode, model, *options)
    except StethoError as error:
        return error


def _start_worker() -> None:
    """It ends with its parent, however that ends."""

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()


@contextmanager
def analyze_all(
    files: Sequence[str],
    mode: str,
    model: Path | None,
    jobs: int | None,
    channel: int | None = None,
    rate: int | None = None,
    form: str | None = None,
) -> Iterator[Iterator[Outcome]]:
    """Each file's summaries or error, in order."""
    options = (channel, rate, form)
    # A forked worker starts with its kernels loaded. Elsewhere each takes about half a second.
    forks = sys.platform == "linux"
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(jobs or cores, len(files) // (2 if forks else 50), 61)  # Windows allows no more
    if workers < 2:
        yield map(partial(_attempt, mode, model and models_for(mode, model)[mode], options), files)
        return
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker)
    try:
        yield pool.map(
            partial(_attempt, mode, model, options),
            files,
            chunksize=min(16, 1 + len(files) // (16 * workers)),
        )
    finally:
        pool.shutdown(cancel_futures=True)
