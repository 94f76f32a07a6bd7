"""stetho-lab parity"""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import click

from stetho.errors import needing_extra
from stetho.findings import MODES

if TYPE_CHECKING:
    from stetho_lab.synthesis.distortions import Sound


def _sounds(files: tuple[str, ...], seed: int) -> "Iterator[Sound]":
    import numpy as np

    from stetho.recordings import load
    from stetho.sources.file import find_recordings

    yield from map(load, find_recordings(files))
    for rate in () if files else (2000, 4000, 44_100, 48_000):
        noise = np.random.default_rng([seed, rate]).standard_normal(5 * rate)
        yield (0.1 * noise * np.sin(np.arange(5 * rate) * 7 / rate) ** 4).astype(np.float32), rate


@click.command("parity")
@click.argument("files", nargs=-1)
@click.option("--mode", type=click.Choice(MODES), help="Check one model only.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses where the stream is cut.")
@click.option("--json", "as_json", is_flag=True, help="Print each stage as a JSON line.")
def command(files: tuple[str, ...], mode: str | None, seed: int, as_json: bool) -> None:
    """Check that streaming features equal batch features.

    Without FILES it uses simulated noise at four rates. It exits with 1 if a stage is past its tolerance.
    """
    with needing_extra("lab"):
        import numpy as np

        from stetho.dsp.spec import FeatureSpec
        from stetho.models.model import load_model
        from stetho_lab.parity.checks import Check, front_end_checks, model_checks

    has_torch = find_spec("torch") and find_spec("onnx")
    in_torch = resolve_name("stetho_lab.training.export:shipped_logits_in_torch") if has_torch else None
    models, rng = [load_model(name) for name in ([mode] if mode else MODES)], np.random.default_rng(seed)
    specs = [FeatureSpec(), *(spec for model in models for spec in model.card.specs)]
    worst: dict[str, Check] = {}
    for samples, rate in _sounds(files, seed):
        checks = [check for spec in specs for check in front_end_checks(samples, rate, spec, rng)]
        for check in checks + [
            check for model in models for check in model_checks(samples, rate, model, rng, in_torch)
        ]:
            worst[check.stage] = max(check, worst.get(check.stage, check))
    for check in worst.values():
        line = f"{check.stage:30} {check.difference:8.1e} {check.unit:8} tolerance {check.tolerance:<7g}"
        click.echo(
            json.dumps(check._asdict() | {"passed": check.passed})
            if as_json
            else f"{line} {'ok' if check.passed else 'FAILED'}"
        )
    raise SystemExit(not all(check.passed for check in worst.values()))
