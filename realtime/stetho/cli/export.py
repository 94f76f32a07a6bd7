"""stetho export"""

from pathlib import Path
from typing import Any

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("export")
@click.argument("paths", nargs=-1, required=True, metavar="EXAM_OR_FILES...")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@options.formats
@options.one_person
def command(paths: tuple[str, ...], out: Path, formats: tuple[str, ...], mode: str, **given: Any) -> None:
    """Export an examination for other programs.

    It also takes one patient's recordings. For many patients, use `analyze --export`.
    """
    from stetho.live.startup import announce_compiling
    from stetho.records.exports import Exports
    from stetho.records.visit import visit_of_paths

    announce_compiling(say)
    visit = visit_of_paths(paths, mode, say, **given)
    with Exports(out, formats) as exports:
        exports.add(visit)
    say(f"Wrote {out}")
