"""stetho records"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from stetho.cli import options
from stetho.cli.group import say
from stetho.errors import printable

if TYPE_CHECKING:
    from stetho.records.library import Library, Listing
    from stetho.records.rows import Row

_PATIENCE_S = 3.0


@click.command("records")
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--search", default="", metavar="TEXT", help="An id, a name, a finding, a note or a date.")
@click.option(
    "--result",
    "results",
    type=click.Choice(["heard", "repeat", "not-heard"], case_sensitive=False),
    multiple=True,
    help="Only those with this result; may be repeated.",
)
@click.option("--today", is_flag=True, help="Only today's.")
@click.option("--days", type=click.IntRange(1, 10_000), metavar="N", help="Only those of the last N days.")
@click.option("--bin", "binned", is_flag=True, help="Those in the bin instead.")
@click.option("--simulated", is_flag=True, help="Those of simulated patients instead.")
@options.as_json
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Save the list.")
@click.option(
    "--add", type=click.Path(path_type=Path), metavar="OTHER", help="List that folder too, from now on."
)
@click.option("--forget", type=click.Path(path_type=Path), metavar="OTHER", help="Stop listing that folder.")
def command(
    folder: Path | None,
    search: str,
    results: tuple[str, ...],
    today: bool,
    days: int | None,
    binned: bool,
    simulated: bool,
    as_json: bool,
    csv: Path | None,
    add: Path | None,
    forget: Path | None,
) -> None:
    """List examinations: who, when and what was heard.

    Without FOLDER it lists what the app does: your records, and each folder that `exam` has saved in.
    """
    import json

    from stetho.files.storage import check_unused, write_new
    from stetho.records.library import Library
    from stetho.records.rows import Query, rows_as_csv

    if csv:
        check_unused(csv)
    library = Library(folder)
    if add:
        library.add_folder(add)
    if forget:
        library.forget_folder(forget)
    listing = _read_all(library)
    shelf = library.shelf(listing.rows, simulated=simulated, binned=binned)
    rows = Query(search, [result.replace("-", " ") for result in results], 1 if today else days).of(shelf)
    if csv:
        write_new(csv, rows_as_csv(rows))
        say(f"Wrote {csv}")
    if as_json:
        click.echo("".join(f"{json.dumps({'type': 'record'} | row.to_dict())}\n" for row in rows), nl=False)
    elif rows and not csv:
        click.echo(_table(rows))
    if not shelf:
        say(
            "The bin is empty."
            if binned
            else f"No examinations in {library.folder}. `stetho exam` makes one."
        )
    elif not rows:
        say(f"None of the {len(shelf):,} examinations fits.")
    for problem in listing.problems:
        say(problem)


def _read_all(library: "Library") -> "Listing":
    if unread := (listing := library.refresh(_PATIENCE_S)).unread:
        say(f"Reading {unread:,} more examinations; the next list will be quick.")
        return library.refresh()
    return listing


def _table(rows: "list[Row]") -> str:
    from rich.cells import cell_len, set_cell_size

    from stetho.present import wording
    from stetho.records.rows import VERDICT_OF

    lines = [["Patient", "Name", "Age", "When", "Result", "Findings", "Folder"]]
    for row in rows:
        result = f"{wording.SIGNS[VERDICT_OF[row.result]]} {row.result}"
        findings = f"{row.findings} {row.listeners}".strip()
        cells = row.patient or "--", row.name, row.age, f"{row.started:%Y-%m-%d %H:%M}", result, findings
        lines.append([cell if cell.isprintable() else printable(cell) for cell in (*cells, row.folder)])
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(cell_len, column)) for column in columns]
    table = ["  ".join(map(set_cell_size, line, widths)).rstrip() for line in zip(*columns, strict=True)]
    caveat = [wording.DOES_NOT_RULE_OUT] * any(row.result == "not heard" for row in rows)
    return "\n".join([*table, "", *caveat, wording.NOT_A_MEDICAL_DEVICE])
