"""Fetches a data set and unpacks it. Its folder appears only once all of it has been checked and read."""

import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pooch
import requests

from stetho.errors import StethoError
from stetho.files.storage import check_unused, explained
from stetho_lab.datasets import read_dataset
from stetho_lab.datasets.layout import found
from stetho_lab.datasets.record import DataSet, Publisher

LARGEST_UNPACKED_BYTES = 30 * 10**9
_TIMEOUT_S = 30


def file_name(address: str) -> str:
    """PhysioNet's and Mendeley's archives have addresses that end in a version."""
    name = PurePosixPath(address).name
    return name if name.endswith((".zip", ".txt")) else f"{name}.zip"


def by_hand(publisher: Publisher) -> str:
    files = ", ".join(publisher.addresses) or f"its zip file from {publisher.page}"
    return f"save {files} in an empty folder, and run again with --from THAT_FOLDER"


def _fetch(address: str, folder: Path) -> Path:
    """A file that an earlier run fetched whole is not fetched again."""
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=2**16, timeout=_TIMEOUT_S)
    try:
        return Path(pooch.retrieve(address, None, file_name(address), folder, downloader=downloader))
    except requests.HTTPError as error:
        problem = f"the server answered {getattr(error.response, 'status_code', 'with an error')}"
    except requests.exceptions.SSLError:
        problem = "its certificate could not be verified"
    except requests.RequestException:
        problem = "the connection failed or broke off"
    raise StethoError(f"cannot fetch {address}: {problem}")


def _unpack(path: Path, folder: Path) -> None:
    """`extractall` keeps every member inside the folder, and makes no links."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > (room := min(LARGEST_UNPACKED_BYTES, shutil.disk_usage(folder).free)):
                raise StethoError(
                    f"{path.name} unpacks to {size / 1e9:.1f} GB, and only {room / 1e9:.1f} GB may be used"
                )
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise StethoError(f"{path.name} is damaged, or is not a zip file") from None


def _published_sums(path: Path) -> dict[str, str]:
    lines = (line.split(maxsplit=1) for line in path.read_text("utf-8", "replace").splitlines())
    return {parts[1].lstrip("*"): parts[0].lower() for parts in lines if len(parts) == 2}


def _verify(files: dict[str, Path], sums: dict[str, str]) -> int:
    """How many of the files have a published checksum."""
    for name in (listed := sorted(files.keys() & sums.keys())):
        if pooch.file_hash(str(files[name])) != sums[name]:
            raise StethoError(f"{name} does not match its checksum")
    return len(listed)


def _lay_out(files: Sequence[Path], sums: dict[str, str], folder: Path) -> int:
    checked = _verify({path.name: path for path in files}, sums)
    for path in files:
        if path.suffix.lower() == ".zip":
            _unpack(path, folder)
        else:
            shutil.copyfile(path, folder / path.name)
    # Mendeley puts an archive round the publisher's own.
    for inner in () if found(folder, "*.wav") else found(folder, "*.zip"):
        inner.with_suffix("").mkdir(exist_ok=True)
        _unpack(inner, inner.with_suffix(""))
    # An archive of a whole project has one folder round it, which the list of sums leaves out.
    unpacked = {"/".join(p.relative_to(folder).parts[1:]): p for p in folder.rglob("*") if p.is_file()}
    return checked or _verify(unpacked, sums)


def _install(dataset: DataSet, files: Sequence[Path], sums_path: Path | None, data: Path) -> tuple[int, int]:
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=data) as scratch:
        (folder := Path(scratch) / dataset.name).mkdir()
        checked = _lay_out(
            files, _published_sums(sums_path) if sums_path else dict(dataset.publisher.known_sums), folder
        )
        if sums_path and not checked:
            raise StethoError(f"{sums_path.name} lists none of the files")
        count = len(read_dataset(dataset, folder))
        for path in list(dataset.unwanted(folder)) if dataset.unwanted else ():
            path.unlink()
        dataset.folder(data).parent.mkdir(exist_ok=True)
        folder.rename(check_unused(dataset.folder(data)))
    return count, checked


def download(dataset: DataSet, data: Path, saved: Path | None = None) -> tuple[int, int]:
    """Returns the number of recordings, and of files checked. `saved` holds files fetched by hand."""
    name, publisher = dataset.name, dataset.publisher
    check_unused(dataset.folder(data))
    with explained(data):
        data.mkdir(parents=True, exist_ok=True)
        if saved:
            files = sorted(path for path in saved.iterdir() if path.suffix.lower() in (".zip", ".txt"))
            if not files:
                raise StethoError(f"{saved} holds no zip file; {by_hand(publisher)}")
            return _install(
                dataset, files, next((p for p in files if p.name == "SHA256SUMS.txt"), None), data
            )
        if not publisher.addresses:
            raise StethoError(f"{name} must be fetched by hand: {by_hand(publisher)}")
        kept = data / f".downloads-{name}"
        try:
            sums_path = _fetch(publisher.checksums, kept) if publisher.checksums else None
            files = [_fetch(address, kept) for address in publisher.addresses]
        except StethoError as error:
            raise StethoError(f"{error}; try again, or {by_hand(publisher)}") from None
        try:
            counts = _install(dataset, files, sums_path, data)
        except StethoError as error:
            raise StethoError(f"{error}; delete {kept} to fetch it afresh, or {by_hand(publisher)}") from None
        shutil.rmtree(kept)
        return counts
