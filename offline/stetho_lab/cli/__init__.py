"""The `stetho-lab` command."""

from stetho.cli.group import Commands

main = Commands(
    name="stetho-lab",
    package=__name__,
    names=("download", "parity", "train", "evaluate", "study", "predict"),
    help="The offline side of stetho: data sets, training, evaluation and studies.",
)
