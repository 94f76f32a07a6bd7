"""Settings from YAML files and the command line, checked the same way for recipes and studies."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from stetho.errors import StethoError
from stetho.files.settings import FewAliases, read_settings

Tree = dict[str, Any]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class _Loader(FewAliases, yaml.SafeLoader):
    """YAML 1.1 takes 1e-3 for text, since it has no dot."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789"
)


def read_tree(path: Path) -> Tree:
    if not isinstance(tree := read_settings(path, lambda content: content, _Loader), dict):
        raise StethoError(f"{path}: expected lines of `setting: value`")
    return tree


def merged(tree: Tree, changes: Tree) -> Tree:
    both = {key for key in changes if isinstance(tree.get(key), dict) and isinstance(changes[key], dict)}
    return tree | changes | {key: merged(tree[key], changes[key]) for key in both}


def parse_overrides(overrides: Sequence[str]) -> Tree:
    """`a.b=1` becomes {a: {b: 1}}."""
    tree: Tree = {}
    for override in overrides:
        name, equals, text = override.partition("=")
        try:
            value = yaml.load(text, _Loader)
        except yaml.YAMLError:
            equals = ""
        if not equals:
            raise StethoError(f"{override!r} is not an override; write one like seed=2 or speed=[0.8,1.2]")
        tree = merged(tree, reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value))
    return tree


@contextmanager
def checked(manual_page: str) -> Iterator[None]:
    """Around validation: names the first wrong setting."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        where = ".".join(map(str, first["loc"])) or "settings"
        problem = problem.removeprefix("Value error, ")
        raise StethoError(
            f"{where}: {problem[0].lower()}{problem[1:]}; {manual_page} lists the settings"
        ) from None
