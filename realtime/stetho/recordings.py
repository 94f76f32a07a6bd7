"""Whole recordings: analysed at full speed, one or many, or read into memory."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from stetho.analysis.analyzers import models_for
from stetho.arrays import Floats
from stetho.errors import StethoError
from stetho.findings import BOTH, DEFAULT_MODE
from stetho.models.model import Model
from stetho.pipeline import Pipeline
from stetho.results import Summary
from stetho.sources.file import FileSource

Outcome = list[Summary] | StethoError


def summaries_of(
    file: Path | str, mode: str, model: Model | Path | str | None = None, channel: int | None = None
) -> list[Summary]:
    with FileSource(file, channel) as source:
        pipeline = Pipeline(source, mode, model)
        pipeline.run()
    return pipeline.summaries(str(file))


def analyze(
    file: Path | str,
    mode: str = DEFAULT_MODE,
    model: Model | Path | str | None = None,
    *,
    channel: int | None = None,
) -> Any:
    """Analyse a recording at full speed. The results are those that listening to it live would give.

    It returns a Summary or, with `mode="both"`, a dict of them by mode. `channel` counts from 1.
    """
    summaries = summaries_of(file, mode, model, channel)
    return {summary.mode: summary for summary in summaries} if mode == BOTH else summaries[0]


def load(file: Path | str, *, channel: int | None = None) -> tuple[Floats, int]:
    """A recording's samples and their rate. Of several channels, it gives the one that sounds like a body."""
    with FileSource(file, channel) as source:
        samples = np.concatenate([block.samples for block in source.blocks()], axis=-1)
    if samples.ndim > 1:
        samples = samples[summaries_of(file, BOTH)[0].channel - 1].copy()
    return samples, source.rate


_cached_models = cache(models_for)


def _attempt(mode: str, model: Path | None, channel: int | None, file: str) -> Outcome:
    try:
        return summaries_of(file, mode, model and _cached_models(mode, model)[mode], channel)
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
    files: Sequence[str], mode: str, model: Path | None, jobs: int | None, channel: int | None = None
) -> Iterator[Iterator[Outcome]]:
    """Each file's summaries or error, in order."""
    attempt = partial(_attempt, mode, model, channel)
    # A forked worker starts with its kernels loaded. Elsewhere each takes about half a second.
    forks = sys.platform == "linux"
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(jobs or cores, len(files) // (2 if forks else 50), 61)  # Windows allows no more
    if workers < 2:
        yield map(attempt, files)
        return
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker)
    try:
        yield pool.map(attempt, files, chunksize=min(16, 1 + len(files) // (16 * workers)))
    finally:
        pool.shutdown(cancel_futures=True)
