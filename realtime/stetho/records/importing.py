"""Makes an examination of recordings that were made elsewhere."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import numpy as np

from stetho.errors import ChoiceError, StethoError, printable
from stetho.files.storage import WavWriter, create_private, explained
from stetho.findings import BOTH, MODES
from stetho.recordings import summaries_of
from stetho.records.exam import Exam
from stetho.records.library import Library
from stetho.records.names import known_sites, people_among, site_in_name
from stetho.records.patient import Patient
from stetho.records.protocol import MOST_SITES, ChestSite, Protocol, find_protocol
from stetho.results import Summary
from stetho.sources.decoders.kinds import RAW_SUFFIXES, TEXT_SUFFIXES
from stetho.sources.file import FileSource

MOST_FILES, MOST_BYTES, LONGEST_S = MOST_SITES, 500 * 10**6, 3600
LIMITS = f"up to {MOST_FILES} files of one patient, {MOST_BYTES // 10**6} MB in all and {LONGEST_S // 60} minutes each"
_EARLIEST = date(1971, 1, 1)
_LONGEST_NAME = 255
_SAMPLE_BYTES = 3
_ROUNDING_S = 1


class Given(NamedTuple):
    name: str
    """Only ever shown. Nothing is stored under it."""
    file: BinaryIO
    site: str
    rate: int | None = None
    form: str | None = None
    """For a file that states none."""


def _last_part(name: str) -> str:
    return printable(PureWindowsPath(name).name[-_LONGEST_NAME:])


def likely_site(name: str) -> ChestSite | None:
    sites = [site for mode in MODES if (site := site_in_name(_last_part(name), mode))]
    return sites[0] if len(sites) == 1 else None


def states_no_rate(name: str) -> bool:
    return Path(_last_part(name)).suffix.lower() in (*RAW_SUFFIXES, *TEXT_SUFFIXES)


def count_people(library: Library, names: Sequence[str]) -> int:
    """As far as the files' names tell."""
    return len(people_among([str(library.folder / _last_part(name)) for name in names], BOTH))


def check_amount(files: int, size_bytes: int) -> None:
    if not 1 <= files <= MOST_FILES or size_bytes > MOST_BYTES:
        raise StethoError(f"give {LIMITS}")


@contextmanager
def _as_file(given: Given, folder: Path) -> Iterator[Path]:
    """A copy, of which any error speaks by the name that the user knows."""
    suffix = re.sub(r"[^.a-z0-9]", "", Path(_last_part(given.name)).suffix.lower())[:8]
    with create_private(path := folder / f"given{suffix}") as copy:
        shutil.copyfileobj(given.file, copy)
    try:
        yield path
    except StethoError as error:
        raise StethoError(str(error).replace(str(path), _last_part(given.name))) from None
    path.unlink()


def _peak(file: Path, given: Given) -> float:
    """It also refuses one that is too long, whatever its header says."""
    peak = 0.0
    with FileSource(file, None, given.rate, given.form) as source:
        for block in source.blocks():
            if max(source.stated_s, block.start_sample / source.rate) > LONGEST_S + _ROUNDING_S:
                raise StethoError(f"{file}: longer than the limit of {LONGEST_S // 60} minutes; split it")
            peak = max(peak, float(np.abs(block.samples).max(initial=0, where=np.isfinite(block.samples))))
    return peak


def _store(file: Path, given: Given, mode: str, take: Path) -> Summary:
    """The result is that of the file as it came. As of any take, the one channel that was judged is kept."""
    full_scale = max(_peak(file, given), 1)
    [summary] = summaries_of(file, mode, rate=given.rate, form=given.form)
    with FileSource(file, summary.channel, given.rate, given.form) as source:
        wav = WavWriter(take, source.rate, _SAMPLE_BYTES)
        try:
            for block in source.blocks():
                wav.write(np.nan_to_num(block.samples, posinf=0, neginf=0) / full_scale)
        finally:
            wav.close()
    return replace(summary, file=str(take))


def _protocol(sites: Sequence[ChestSite]) -> Protocol:
    """With every usual site, so that one clear recording does not clear the patient."""
    modes = {site.mode for site in sites}
    usual = find_protocol(modes.pop() if len(modes) == 1 else BOTH)
    return Protocol(usual.name, tuple(dict.fromkeys([*usual.sites, *sites])))


def _sites(files: Sequence[Given]) -> list[ChestSite]:
    known = {site.name: site for site in known_sites()}
    for given in (given for given in files if given.site not in known):
        raise ChoiceError(f"choose a site for {_last_part(given.name)}")
    return [known[given.site] for given in files]


def import_files(
    library: Library, patient: Patient, files: Sequence[Given], started: datetime, one_patient: bool = False
) -> Path:
    """The new examination's folder. It appears whole, or not at all."""
    if library.simulated:
        raise StethoError("the demonstration keeps no real recordings; start `stetho app` to import them")
    check_amount(len(files), 0)
    if not _EARLIEST <= started.date() <= date.today() + timedelta(days=1):
        raise StethoError(f"they cannot have been recorded on {started.date()}; check the date")
    if not one_patient and (people := count_people(library, [given.name for given in files])) > 1:
        raise ChoiceError(f"by their names these may be {people} people; confirm that they are one patient's")
    sites, patient = _sites(files), patient.identified()
    with explained(library.folder):
        library.folder.mkdir(0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".importing-", dir=library.folder) as unlisted:
            exam = Exam.plan(Path(unlisted, "exam"), _protocol(sites), *patient)
            exam.started, exam.devices = (
                started.astimezone().isoformat(timespec="seconds"),
                ["imported files"],
            )
            for given, site in zip(files, sites, strict=True):
                take = exam.next_take(number := exam.protocol.sites.index(site))
                with _as_file(given, Path(unlisted)) as file:
                    exam.add_take(number, take, _store(file, given, site.mode, take))
                exam.records[number].notes.append(f"Imported from {_last_part(given.name)}")
            exam.save()
            return exam.folder.rename(library.new_folder())
