"""Prints the outcomes of `analyze` as they come, and passes them on."""

from collections.abc import Iterable, Iterator

import click

from stetho.cli.group import complain
from stetho.errors import StethoError, printable
from stetho.findings import MODES
from stetho.present import wording
from stetho.recordings import Outcome
from stetho.results import Summary
from stetho.sinks.lines import json_line, plain_line


def printed_as_json(outcomes: Iterable[tuple[str, Outcome]]) -> Iterator[Outcome]:
    for file, outcome in outcomes:
        if isinstance(outcome, StethoError):
            print(json_line({"type": "error", "file": file, "message": str(outcome)}), flush=True)
        else:
            print(*(json_line(summary.to_dict()) for summary in outcome), sep="\n", flush=True)
        yield outcome


def _row(summary: Summary) -> list[str]:
    findings = ", ".join(wording.finding_text(name, found) for name, found in summary.findings.items())
    causes = " ".join(f"{advice.partition(':')[0]}." for advice in summary.advice)
    rate = "--" if summary.rate_per_min is None else f"{summary.rate_per_min:.0f}"
    quality = wording.QUALITY_NAMES[summary.quality]
    return [
        printable(summary.file),
        f"{summary.duration_s:.0f} s",
        quality,
        rate,
        printable(" ".join(filter(None, [f"{findings}.", causes, *summary.remarks])).strip(". ")),
    ]


def printed_as_text(outcomes: Iterable[tuple[str, Outcome]], count: int) -> Iterator[Outcome]:
    """One file in full; several as a table, after a progress bar."""
    if count == 1:
        for _, outcome in outcomes:
            if isinstance(outcome, StethoError):
                complain(outcome)
            else:
                click.echo("\n".join(plain_line(summary.to_dict()) for summary in outcome))
            yield outcome
        return
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.progress import track

    rows, problems, console = [], [], Console(stderr=True)
    notes: dict[str, None] = {}
    rate_names: dict[str, None] = {}
    for _, outcome in track(
        outcomes, "Analysing", count, console=console, transient=True, disable=not console.is_terminal
    ):
        if isinstance(outcome, StethoError):
            problems.append(outcome)
        else:
            for summary in outcome:
                rows.append(_row(summary))
                rate_names[MODES[summary.mode].rate_name] = None
                notes |= dict.fromkeys(
                    [*summary.advice, *wording.caveats(summary.findings, summary.experimental)]
                )
        yield outcome
    if rows:
        # Padded by hand: rich's Table takes as long over a row as the analysis of its recording does.
        rows.insert(0, ["File", "Length", "Quality", " or ".join(rate_names), "Result"])
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["─" * width for width in widths])
        lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]
        click.echo("\n".join([*lines, "", *notes]))
    for problem in problems:
        complain(problem)
