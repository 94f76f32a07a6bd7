"""Where a user's examinations are: their own records folder, and the other folders that are listed with it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_data_path

from stetho.errors import StethoError
from stetho.files.storage import explained, replace_json

INDEX_NAME = "exam.json"
BIN_NAME, SIMULATED_NAME = ".stetho-bin", ".stetho-simulated"
FOLDERS_VERSION = 1
MOST_FOLDERS = 200_000
_LOCK_WAIT_S = 10


class Place(NamedTuple):
    folder: Path
    nested: bool = True
    """Whether folders in folders are searched. Not where `exam` chose the place, which may be a whole home."""


def holding(examination: Path) -> Place:
    return Place(examination.resolve().parent, nested=False)


def _data_folder() -> Path:
    return user_data_path("stetho", appauthor=False)


def records_folder() -> Path:
    return (_data_folder() / "records").resolve()


def _list_path() -> Path:
    return _data_folder() / "folders.json"


def _read_lists() -> dict[str, dict[str, bool]]:
    """For each records folder, the others that are listed with it, and whether each is nested."""
    try:
        stored = json.loads(_list_path().read_bytes())
        if stored["version"] > FOLDERS_VERSION:
            raise StethoError(
                f"{_list_path()} is in format version {stored['version']}, which needs a newer stetho"
            )
        return {records: dict(others) for records, others in stored["folders"].items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise StethoError(
            f"{_list_path()}, the list of your other folders, cannot be read; delete it and add them again"
        ) from None


@contextmanager
def _changing(records: Path) -> Iterator[dict[str, bool]]:
    with explained(_list_path()):
        _data_folder().mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(_list_path().with_suffix(".lock"), _LOCK_WAIT_S, mode=0o600):
            lists = _read_lists()
            yield lists.setdefault(str(records), {})
            replace_json(
                _list_path(), {"format": "stetho-folders", "version": FOLDERS_VERSION, "folders": lists}
            )


def other_places(records: Path) -> list[Place]:
    return [Place(Path(folder), nested) for folder, nested in _read_lists().get(str(records), {}).items()]


def remember(place: Place, records: Path) -> None:
    if not (folder := place.folder.resolve()).is_relative_to(records):
        with _changing(records) as others:
            others[str(folder)] = place.nested or others.get(str(folder), False)


def forget(folder: Path, records: Path) -> None:
    with _changing(records) as others:
        others.pop(str(folder), None)


def _files_mark(entries: list[os.DirEntry[str]]) -> str:
    """It changes whenever one of the files does."""
    sizes = times = 0
    for entry in entries:
        if entry.name.endswith((".json", ".wav")):
            status = entry.stat(follow_symlinks=False)
            sizes += status.st_size + len(entry.name)
            times += status.st_mtime_ns + status.st_ctime_ns
    return f"{sizes:x}-{times:x}"


def examinations_in(place: Place, problems: list[str]) -> Iterator[tuple[str, str]]:
    """Each examination's folder, those in bins too, with a mark of its files. Links are not followed."""
    waiting = [(str(place.folder), True)]
    for _ in range(MOST_FOLDERS):
        if not waiting:
            return
        folder, searched = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                entries = list(scan)
            if any(entry.name == INDEX_NAME for entry in entries):
                yield folder, _files_mark(entries)
        except OSError as error:
            if searched:
                problems.append(f"{folder} cannot be read ({error.strerror}), so nothing in it is listed.")
            continue
        if searched:
            waiting += [
                (entry.path, place.nested or entry.name == BIN_NAME)
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and (entry.name[0] != "." or entry.name in (BIN_NAME, SIMULATED_NAME))
            ]
    problems.append(f"{place.folder} holds over {MOST_FOLDERS:,} folders, and only those were searched.")
