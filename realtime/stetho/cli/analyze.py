"""stetho analyze"""

from pathlib import Path

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("analyze")
@click.argument("paths", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@options.analysis
@options.file
@options.export
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes to use.  [default: one for each core]"
)
def command(
    paths: tuple[str, ...],
    mode: str,
    model: Path | None,
    as_json: bool,
    channel: int | None,
    rate: int | None,
    form: str | None,
    export: Path | None,
    formats: tuple[str, ...],
    jobs: int | None,
) -> None:
    """Analyse recordings at full speed.

    Folders are searched at every depth, in name order. If a file cannot be read the others go on,
    and the exit status is 1.
    """
    from contextlib import ExitStack

    from stetho.cli.results import printed_as_json, printed_as_text
    from stetho.errors import StethoError
    from stetho.live.startup import warm_up
    from stetho.recordings import analyze_all
    from stetho.sources.file import find_recordings

    options.check_export(export, formats)
    files, failed = list(find_recordings(paths, say, dumps=bool(rate))), False
    warm_up(mode, model, say, live=False)
    with ExitStack() as closing:
        if export:
            from stetho.records.exports import Exports
            from stetho.records.visit import Visit

            exports = closing.enter_context(Exports(export, formats))
        outcomes = zip(
            files,
            closing.enter_context(analyze_all(files, mode, model, jobs, channel, rate, form)),
            strict=True,
        )
        for outcome in printed_as_json(outcomes) if as_json else printed_as_text(outcomes, len(files)):
            if isinstance(outcome, StethoError):
                failed = True
            elif export:
                exports.add(Visit.of_summaries(outcome))
    raise SystemExit(failed)
