"""stetho-lab study"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from stetho.cli.group import say
from stetho.errors import StethoError, needing_extra
from stetho_lab.cli import options
from stetho_lab.studies import shipped_studies

_CONNECT_TIMEOUT_S = 5


def _list_studies(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        import yaml

        for name, path in shipped_studies().items():
            study = yaml.safe_load(path.read_bytes())
            click.echo(f"{name}: {study['title']}")
            for part in ("tasks", "rows"):
                click.echo(f"  {part}: {', '.join(study[part])}")
        context.exit()


@contextmanager
def _workers(jobs: int | None, cluster: str | None) -> Iterator[None]:
    from joblib import parallel_config

    if not cluster:
        with parallel_config(n_jobs=jobs or -1):
            yield
        return
    with needing_extra("cluster"):
        from distributed import Client
    try:
        client = Client(cluster, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError):
        raise StethoError(
            f"no Dask scheduler answers at {cluster}; give the address that `dask scheduler` prints"
        ) from None
    with client, parallel_config("dask", n_jobs=-1):
        # A fit seeds its process's one random generator, so two in a process would disturb each other.
        if set(client.nthreads().values()) != {1}:
            raise StethoError(
                "the cluster needs workers of one thread each: dask worker ADDRESS --nthreads 1"
            )
        yield


@click.command("study")
@click.argument("name", metavar="NAME_OR_YAML")
@click.argument("overrides", nargs=-1, metavar="[SETTING=VALUE]...")
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_studies,
    help="List the studies.",
)
@options.data
@options.labels
@options.rename
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="[default: a new folder in runs/]"
)
@click.option("--only", multiple=True, metavar="ROW_OR_TASK", help="Run just this. It can be repeated.")
@click.option("--quick", is_flag=True, help="Two folds and little training, to see that it all works.")
@options.jobs
@click.option("--cluster", metavar="ADDRESS", help="Run the grid on this Dask scheduler.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where features and finished fits are kept.",
)
def command(
    name: str,
    overrides: tuple[str, ...],
    data: Path,
    labels: tuple[Path, ...],
    renames: tuple[str, ...],
    out: Path | None,
    only: tuple[str, ...],
    quick: bool,
    jobs: int | None,
    cluster: str | None,
    cache: Path | None,
) -> None:
    """Run a published pipeline under its own split and under honest ones.

    A run that was interrupted goes on from the fits that it finished.
    """
    with needing_extra("lab"):
        from stetho.files.storage import timestamp
        from stetho_lab.cache import default_folder
        from stetho_lab.cli.own import Labels
        from stetho_lab.studies.cohort import Library
        from stetho_lab.studies.config import load_study
        from stetho_lab.studies.results import run_into

        study = load_study(name, overrides, quick, only)
        own_labels = Labels.given(data, labels, renames)
        own, warnings = own_labels.read() if own_labels else (None, [])
        warnings += ["This was a --quick run: its scores mean little."] * quick
        out = out or Path("runs") / f"{Path(name).stem}-{timestamp()}"
        with _workers(jobs, cluster):
            click.echo(
                run_into(
                    out,
                    study,
                    Library(data, own, labels),
                    (cache or default_folder()).resolve(),
                    warnings,
                    say,
                )
            )
