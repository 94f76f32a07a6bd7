"""stetho-lab train"""

from pathlib import Path

import click

from stetho.cli.group import say
from stetho.errors import ChoiceError, needing_extra
from stetho_lab.cli import evaluate, options


@click.command("train")
@options.mode
@options.data
@options.labels
@options.rename
@click.option("--start-from", metavar="shipped|MODEL", help="With --labels: the weights to begin with.")
@click.option("--recipe", type=click.Path(path_type=Path), help="A YAML recipe in place of the shipped one.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: runs/MODE]")
@options.jobs
@click.argument("overrides", nargs=-1, metavar="[SETTING=VALUE]...")
def command(
    mode: str,
    data: Path,
    labels: tuple[Path, ...],
    renames: tuple[str, ...],
    start_from: str | None,
    recipe: Path | None,
    out: Path | None,
    jobs: int | None,
    overrides: tuple[str, ...],
) -> None:
    """Rebuild a shipped model, or train one on your own labels.

    A run that was interrupted goes on from the last model that it finished.
    """
    out = out or Path("runs") / mode
    if (start_from and not labels) or (recipe and labels):
        raise ChoiceError("--start-from goes with --labels, and --recipe without it")
    with needing_extra("train"):
        from joblib import parallel_config

        from stetho.files.storage import timestamp, unused_sibling
        from stetho_lab.cli import own
        from stetho_lab.config import parse_overrides
        from stetho_lab.training.driver import train
        from stetho_lab.training.recipe import load_recipe

    with parallel_config(n_jobs=jobs or -1):
        if own_labels := own.Labels.given(data, labels, renames):
            return own.train(mode, own_labels, start_from, out, overrides)
        run = train(load_recipe(mode, recipe, parse_overrides(overrides)), data, out, say)
    say(f"Wrote {run.model_path}. Scoring it on held-out patients.")
    page = unused_sibling(out / f"{mode}-{timestamp()}.html")
    # The lungs have test sets, which trying recipes must not use up.
    given = {"mode": mode, "data": data, "run": out, "out": page, "blind": mode == "lung", "jobs": jobs}
    click.get_current_context().invoke(evaluate.command, **given)
