"""Options that `train` and `evaluate` share."""

from pathlib import Path

import click

from stetho.findings import MODES

mode = click.argument("mode", type=click.Choice(MODES))
data = click.option(
    "--data",
    required=True,
    envvar="STETHO_DATA",
    show_envvar=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds the data sets, or your own recordings.",
)
labels = click.option(
    "--labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV of file, patient and label, for your own recordings.",
)
jobs = click.option("--jobs", type=click.IntRange(1), help="Processes to use.  [default: one for each core]")
