"""stetho report"""

from pathlib import Path

import click

from stetho.cli import options
from stetho.cli.group import say


@click.command("report")
@click.argument("paths", nargs=-1, required=True, metavar="EXAM_OR_FILES...")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="PAGE.html")
@click.option("--title", metavar="TEXT")
@options.mode
@options.refused_model
def command(paths: tuple[str, ...], out: Path, title: str | None, mode: str) -> None:
    """Write one page to send to a colleague.

    Give an examination's folder, or one patient's recordings. Names such as 123_MV.wav tell the site.
    """
    from stetho.cli.startup import announce_compiling
    from stetho.files.storage import check_unused, write_new
    from stetho.records.visit import Visit
    from stetho.web.report import report_page

    check_unused(out)
    announce_compiling()
    write_new(out, report_page(Visit.of_paths(paths, mode), title))
    say(f"Wrote {out}")
