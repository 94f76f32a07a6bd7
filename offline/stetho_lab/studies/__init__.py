"""One runner for experiments: a data set, preprocessing, features, a classifier, and three splits."""

from pathlib import Path

CONFIG_FOLDER = Path(__file__).parent / "configs"


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CONFIG_FOLDER.glob("*.yaml"))}
