"""Work spread over the cores, with a progress bar."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

T = TypeVar("T")


def in_parallel(description: str, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]]) -> list[T]:
    """`work(*task)` for each task, in order. `joblib.parallel_config` decides where it runs."""
    results = Parallel(return_as="generator")(delayed(work)(*task) for task in tasks)
    console = Console(stderr=True)
    return list(
        track(
            results, description, len(tasks), console=console, transient=True, disable=not console.is_terminal
        )
    )
