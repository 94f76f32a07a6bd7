"""stetho-lab download"""

from pathlib import Path

import click

from stetho.cli.group import say
from stetho.errors import ChoiceError, needing_extra
from stetho_lab.datasets import DATASETS, named


@click.command("download")
@click.argument("name", type=click.Choice([dataset.name for dataset in DATASETS]))
@click.option(
    "--data",
    default="data",
    envvar="STETHO_DATA",
    show_envvar=True,
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that holds the data sets.",
)
@click.option(
    "--from",
    "saved",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Unpack the files in this folder, which you fetched by hand.",
)
@click.option("--yes", is_flag=True, help="Accept the terms without being asked.")
def command(name: str, data: Path, saved: Path | None, yes: bool) -> None:
    """Get a data set from its publisher. No other command uses the internet."""
    with needing_extra("lab"):
        from stetho.files.storage import check_unused
        from stetho_lab.datasets.download import download

    dataset = named(name)
    publisher = dataset.publisher
    check_unused(dataset.folder(data))
    say(f"{publisher.credit}. Credit them when you use it.")
    known = "read in the publisher's own words" if publisher.first_hand else "known only second-hand"
    say(f"Terms: {publisher.terms} ({known}). Read them at {publisher.page}")
    if publisher.addresses and not (yes or saved):
        try:
            click.confirm("Download it on those terms?", abort=True, err=True)
        except click.Abort:
            raise ChoiceError(
                "nothing was downloaded; answer y, or pass --yes, to accept the terms"
            ) from None
    recordings, checked = download(dataset, data, saved)
    say(
        f"Files that match their checksums: {checked}."
        if checked
        else "There are no checksums to compare with."
    )
    click.echo(f"{recordings} recordings in {dataset.folder(data)}")
