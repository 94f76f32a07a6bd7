"""Options that `train`, `evaluate` and `study` share."""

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
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="For your own recordings: a CSV or XLSX of file, patient and label, or Audacity's label files or their "
    "folder. It can be repeated, and later ones correct earlier ones.",
)
rename = click.option(
    "--rename",
    "renames",
    multiple=True,
    metavar="YOURS=OURS",
    help="With --labels: our name for one of your columns or labels, such as AS=murmur. It can be repeated.",
)
jobs = click.option("--jobs", type=click.IntRange(1), help="Processes to use.  [default: one for each core]")
