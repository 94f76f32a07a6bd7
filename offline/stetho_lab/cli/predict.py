"""stetho-lab predict"""

import json
from pathlib import Path

import click

from stetho.cli.group import complain
from stetho.errors import StethoError, needing_extra, printable


@click.command("predict")
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print each result as a JSON line.")
def command(model: Path, files: tuple[str, ...], as_json: bool) -> None:
    """Apply a model that `study` or `train` saved to recordings, or folders of them."""
    with needing_extra("lab"):
        from stetho.sources.file import find_recordings
        from stetho_lab.studies.predictions import load_predictor

        predictor, failed = load_predictor(model), False
    if predictor.caveat and not as_json:
        click.echo(predictor.caveat)
    for file in find_recordings(files):
        try:
            prediction = predictor.predict(file)
        except StethoError as error:
            failed = True
            complain(error)
            if as_json:
                click.echo(json.dumps({"type": "error", "file": file, "message": str(error)}))
        else:
            click.echo(json.dumps(prediction.fields) if as_json else printable(f"{file}: {prediction.text}"))
    raise SystemExit(failed)
