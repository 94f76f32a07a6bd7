"""stetho report"""

from pathlib import Path
from typing import Any

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("report")
@click.argument("paths", nargs=-1, required=True, metavar="EXAM_OR_FILES...")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="PAGE.html")
@click.option("--title", metavar="TEXT")
@options.one_person
@options.refused_model
def command(paths: tuple[str, ...], out: Path, title: str | None, mode: str, **given: Any) -> None:
    """Write one page to send to a colleague.

    Give an examination's folder, or one patient's recordings. Names such as 123_MV.wav tell the site.
    """
    from stetho.files.storage import check_unused, write_new
    from stetho.live.startup import announce_compiling
    from stetho.records.visit import visit_of_paths
    from stetho.web.report import report_page

    check_unused(out)
    announce_compiling(say)
    write_new(out, report_page(visit_of_paths(paths, mode, say, **given), title))
    say(f"Wrote {out}")
