"""Many recordings at once, over the cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from stetho.errors import StethoError
from stetho.models.model import load_model
from stetho.pipeline import analyze
from stetho.results import Summary

Outcome = Summary | StethoError
_cached_model = cache(load_model)


def _attempt(mode: str, model: Path | None, file: str) -> Outcome:
    try:
        return analyze(file, mode, _cached_model(mode, model))
    except StethoError as error:
        return error


@contextmanager
def analyze_all(
    files: Sequence[str], mode: str, model: Path | None, jobs: int | None
) -> Iterator[Iterator[Outcome]]:
    """Each file's summary or error, in order."""
    attempt = partial(_attempt, mode, model)
    # A forked worker starts with its kernels loaded. Elsewhere each takes about half a second.
    forks = sys.platform == "linux"
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(jobs or cores, len(files) // (2 if forks else 50), 61)  # Windows allows no more
    if workers < 2:
        yield map(attempt, files)
        return
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_DFL))
    try:
        yield pool.map(attempt, files, chunksize=min(16, 1 + len(files) // (16 * workers)))
    finally:
        pool.shutdown(cancel_futures=True)
