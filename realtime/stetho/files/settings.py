"""YAML files that people type: device profiles and examination protocols."""

import unicodedata
from collections.abc import Callable, Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from platformdirs import user_config_path

from stetho.errors import InvalidValueError, StethoError

T = TypeVar("T")
LARGEST_FILE_BYTES = 65_536
_MOST_VALUES = 50_000
SUFFIXES = (".yaml", ".yml")


def config_folder() -> Path:
    return user_config_path("stetho", appauthor=False)


class FewAliases(yaml.composer.Composer):
    """Refuses a file whose aliases unfold to more than any settings need, before anything is built from it."""

    def compose_document(self) -> yaml.Node | None:
        root = super().compose_document()
        waiting = [root]
        for _ in range(_MOST_VALUES):
            if not waiting:
                return root
            if isinstance(node := waiting.pop(), yaml.MappingNode):
                waiting += [part for pair in node.value for part in pair]
            elif isinstance(node, yaml.SequenceNode):
                waiting += node.value
            if len(waiting) > _MOST_VALUES:
                break
        raise yaml.MarkedYAMLError(problem=f"its aliases unfold to over {_MOST_VALUES:,} values")


class _Loader(FewAliases, yaml.BaseLoader):
    """Every value stays text, so that YAML cannot turn `no` into false or `010` into 8."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).strip().lower()
            if key in mapping:
                raise yaml.MarkedYAMLError(
                    problem=f"{key!r} is given twice", problem_mark=key_node.start_mark
                )
            mapping[key] = self.construct_object(value_node, deep)
        return mapping


def read_settings(path: Path, parse: Callable[[Any], T], loader: Any = _Loader) -> T:
    """`parse` of the file's content. Any problem is reported with the file's name."""
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise InvalidValueError(f"not a YAML file under {LARGEST_FILE_BYTES // 1024} KB; check the name")
        return parse(yaml.load(path.read_bytes(), loader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = (
            f"line {mark.line + 1}, at {str(mark.get_snippet()).splitlines()[0].strip(' ')!r}: "
            if mark
            else ""
        )
        cure = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        if any("\xa0" in str(one.get_snippet()) for one in (mark, error.context_mark) if one):
            cure = "; it holds a no-break space, so type that space again"
        raise StethoError(f"{path}: {where}{error.problem}{cure}") from None
    except (yaml.YAMLError, RecursionError):
        raise StethoError(f"{path}: not YAML text; save it as UTF-8") from None
    except OSError as error:
        raise StethoError(f"{path}: {error.strerror}") from None
    except InvalidValueError as error:
        raise StethoError(f"{path}: {error}") from None


def nearest(word: str, valid: Collection[str]) -> str:
    return f"did you mean {get_close_matches(word, list(valid), 1, 0)[0]!r}? Valid: {', '.join(valid)}"


def table(value: Any, keys: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    """A mapping with no unknown key. Keys that were left blank are dropped."""
    if not isinstance(value, dict):
        raise InvalidValueError(f"expected lines of `key: value`, with keys from {', '.join(keys)}")
    for key in (key for key in value if key not in keys):
        raise InvalidValueError(f"unknown key {key!r}; {nearest(key, keys)}")
    filled = {key: item for key, item in value.items() if item not in ("", "null", "~")}
    for key in (key for key in required if key not in filled):
        raise InvalidValueError(f"{key!r} is missing")
    return filled


def text(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InvalidValueError(f"{key} must be plain text; put it in quotes if it holds a colon or bracket")
    return unicodedata.normalize("NFC", " ".join(value.split()))


def texts(key: str, value: Any) -> tuple[str, ...]:
    return tuple(filter(None, (text(key, item) for item in (value if isinstance(value, list) else [value]))))


def choice(key: str, value: Any, valid: Collection[str]) -> str:
    word = text(key, value).lower()
    if word not in valid:
        raise InvalidValueError(f"{key} cannot be {word!r}; {nearest(word, valid)}")
    return word


def number(key: str, value: Any, lowest: int, highest: int) -> int:
    digits = text(key, value).removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10 and lowest <= int(digits) <= highest):
        raise InvalidValueError(f"{key} must be a whole number from {lowest} to {highest}, not {value!r}")
    return int(digits)


def check_version(value: Any, known: int) -> None:
    """Before the keys are checked, since a newer format has other keys."""
    if isinstance(value, dict) and number("version", value.get("version") or str(known), 1, 10**6) > known:
        raise InvalidValueError(f"it is in format version {value['version']}, which needs a newer stetho")
