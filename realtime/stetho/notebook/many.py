"""Many recordings, with a progress bar."""

import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any, Literal

from stetho import arguments, recordings
from stetho.dsp.spec import whole_number
from stetho.errors import StethoError
from stetho.findings import DEFAULT_MODE
from stetho.sources.file import find_recordings


def _files(paths: Any, dumps: bool) -> list[str]:
    given = [paths] if arguments.is_path(paths) or not isinstance(paths, Iterable) else paths
    names = []
    for path in given:
        if not arguments.is_path(path):
            raise arguments.wrong(
                "each of paths", "the path of a file or folder (for an array, use analyze)", path
            )
        names.append(os.fsdecode(path))
    return list(find_recordings(names, dumps=dumps))


def analyze_many(
    paths: Path | str | Iterable[Path | str],
    mode: str = DEFAULT_MODE,
    model: Path | str | None = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    format: str | None = None,
    jobs: int | None = None,
    progress: bool | None = None,
    errors: Literal["raise", "return"] = "raise",
) -> Iterator[Any]:
    """Analyse many recordings on every core, and yield what `analyze` gives for each, in order.

    paths: files and folders. A folder stands for the recordings under it, in name order.
    jobs: the most processes to use. On Windows and macOS, a script needs `if __name__ == "__main__":`.
    progress: whether to show a bar. By default it does in a terminal or a notebook.
    errors: with "return", a file that cannot be read yields its StethoError, and the rest go on.
    """
    arguments.checked_model(mode, model)
    if str(errors) not in ("raise", "return"):
        raise arguments.wrong("errors", "'raise' or 'return'", errors)
    if not isinstance(progress, bool | None):
        raise arguments.wrong("progress", "True or False", progress)
    if model is not None and not arguments.is_path(model):
        raise arguments.wrong("model", "a path, for other processes to load", model)
    jobs = None if jobs is None else whole_number("jobs", jobs, 1, 4096)
    options = (
        arguments.checked_channel(channel),
        arguments.checked_optional_rate(rate),
        arguments.checked_format(format),
    )
    files = _files(paths, dumps=rate is not None)
    shows_bar = (
        "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        if progress is None
        else progress
    )

    def results() -> Iterator[recordings.Result | StethoError]:
        from tqdm import tqdm

        try:
            with (
                recordings.analyze_all(
                    files, mode, Path(model) if model else None, jobs, *options
                ) as outcomes,
                tqdm(desc="Analysing", total=len(files), unit="file", disable=not shows_bar) as bar,
            ):
                for file, outcome in zip(files, outcomes, strict=True):
                    bar.update()
                    if not isinstance(outcome, StethoError):
                        yield recordings.as_result(outcome, mode)
                    elif errors == "return":
                        vars(outcome)["file"] = file
                        yield outcome
                    else:
                        outcome.add_note('With errors="return", analyze_many goes on past such files.')
                        raise outcome
        except BrokenProcessPool:
            raise StethoError(
                'a worker process ended; in a script, call this under `if __name__ == "__main__":`, or pass jobs=1'
            ) from None

    return results()
