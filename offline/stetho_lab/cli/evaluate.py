"""stetho-lab evaluate"""

import json
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import click

from stetho.cli.group import say
from stetho.errors import ChoiceError, needing_extra, printable
from stetho_lab.cli import options


@click.command("evaluate")
@options.mode
@options.data
@options.labels
@options.rename
@click.option(
    "--run", type=click.Path(path_type=Path), help="A folder made by `train`.  [default: the shipped run]"
)
@click.option("--model", type=click.Path(path_type=Path), help="With --labels: the model to score.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: a new page in runs/]")
@click.option("--json", "as_json", is_flag=True, help="Print each figure as a JSON line.")
@click.option("--blind", is_flag=True, help="Lungs: score held-out training patients, to compare recipes.")
@options.jobs
def command(
    mode: str,
    data: Path,
    labels: tuple[Path, ...],
    renames: tuple[str, ...],
    run: Path | None,
    model: Path | None,
    out: Path | None,
    as_json: bool,
    blind: bool,
    jobs: int | None,
) -> None:
    """Score a model on patients that it never heard, and write a page of plots and errors."""
    if (model and not labels) or (run and labels):
        raise ChoiceError("--model goes with --labels, and --run without it")
    if blind and (labels or mode != "lung"):
        raise ChoiceError("--blind is for lung runs; every other evaluation is on held-out folds already")
    with needing_extra("lab"):
        from joblib import parallel_config
        from rich import box
        from rich.console import Console
        from rich.table import Table

        from stetho.files.storage import check_unused, timestamp, write_new
        from stetho_lab.cli import own
        from stetho_lab.datasets import read_for_mode
        from stetho_lab.scoring import errors
        from stetho_lab.scoring.runs import Run, cached_model

    out, data = out or Path("runs") / f"{mode}-{timestamp()}.html", data.resolve()
    for path in (out, *errors.paths_beside(stem := out.with_suffix(""))):
        check_unused(path)
    about, others = {}, {}
    with parallel_config(n_jobs=jobs or -1):
        if own_labels := own.Labels.given(data, labels, renames):
            page, comparison = own.evaluate(mode, own_labels, model)
            analyses, others = comparison.own, {comparison.shipped_name: comparison.shipped}
        else:
            evaluation, opened = import_module(f"stetho_lab.evaluation.{mode}"), Run.open(mode, run)
            about["model"] = cached_model(opened.model_path).identity
            page, analyses = evaluation.evaluate(
                read_for_mode(data, mode, say), opened, **({"blind": True} if blind else {})
            )
    page.add_data(data, labels)
    predictions = errors.stamped(page.about["Model"], data, labels, errors.predictions_of(analyses, data))
    errors.add_worst_errors(page, predictions, stem)
    beside = {name: errors.predictions_of(some, data) for name, some in others.items() if some}
    files = {out: page.html(), **errors.files_of(stem, predictions, beside)}
    for path, text in files.items():
        write_new(path, text)
    if as_json:
        for title, figures in page.figures.items():
            for figure in figures:
                click.echo(json.dumps({"table": title, **asdict(figure), **about}))
    else:
        for title, (header, *rows) in page.tables.items():
            table = Table(*map(printable, header), title=printable(title), box=box.MARKDOWN)
            for row in rows:
                table.add_row(*map(printable, row))
            Console(markup=False, emoji=False).print(table)
    say(f"Wrote {', '.join(map(str, files))}")
