"""Every segment's features for a cohort, cached by each file's content and the settings."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from librosa.util.exceptions import ParameterError
from scipy.signal import lfilter

from stetho.arrays import Floats, Integers
from stetho.errors import StethoError
from stetho.recordings import load
from stetho_lab.cache import key_of, remembered
from stetho_lab.studies.cohort import Case, Cohort
from stetho_lab.studies.pictures import PICTURES, pictures_of
from stetho_lab.studies.preprocess import augmented, segments_of
from stetho_lab.studies.settings import Features, Preprocess
from stetho_lab.studies.vectors import named_vectors
from stetho_lab.workers import in_parallel

_RANDOM_RATE_HZ, _RANDOM_S = 4000, 6


class Extraction(NamedTuple):
    preprocess: Preprocess
    features: Features
    seed: int
    random_sound: bool = False


@dataclass(frozen=True)
class Table:
    values: Floats
    """Shape (segments, copies, ...). Copy 0 is the segment itself; the others are augmented."""
    owners: Integers
    """The case that each segment was cut from."""


def describe(segments: Floats, rate: int, settings: Features) -> Floats:
    try:
        if settings.kind in PICTURES:
            return pictures_of(segments, rate, settings)
        return np.column_stack(list(named_vectors(segments, rate, settings).values())).astype(np.float32)
    except (ParameterError, ValueError) as error:
        raise StethoError(f"these settings give no {settings.kind} at {rate} Hz: {error}") from None


def _random_sound(case: Case, seed: int) -> tuple[Floats, int]:
    """Noise with a colour of its own for each patient. It scores above chance only if patients leak."""
    colour = np.random.default_rng([seed, zlib.crc32(case.patient.encode())]).standard_normal(32)
    noise = np.random.default_rng([seed, int(case.digest, 16)]).standard_normal(_RANDOM_S * _RANDOM_RATE_HZ)
    return lfilter(colour / 100, 1, noise).astype(np.float32), _RANDOM_RATE_HZ


def _of_case(case: Case, extractions: list[tuple[Extraction, str]], folder: Path) -> list[Floats]:
    decoded = cache(partial(load, case.recording.path))

    def extract(how: Extraction) -> bytes:
        sound = _random_sound(case, how.seed) if how.random_sound else decoded()
        try:
            segments, rate = segments_of(*sound, how.preprocess, case.events_s)
        except StethoError as error:
            raise StethoError(f"{case.recording.path}: {error}") from None
        rng = np.random.default_rng([how.seed, int(case.digest, 16)])
        copies = [segments, *(augmented(segments, rng) for _ in range(how.features.augmented_copies))]
        stored = io.BytesIO()
        np.save(stored, np.stack([describe(copy, rate, how.features) for copy in copies], axis=1))
        return stored.getvalue()

    def cached(how: Extraction, settings_key: str) -> Floats:
        name = key_of(case.digest, case.events_s, how.random_sound and case.patient)
        return np.load(io.BytesIO(remembered(folder / settings_key / f"{name}.npy", partial(extract, how))))

    return [cached(*one) for one in extractions]


def _key(how: Extraction) -> str:
    seeded = how.random_sound or how.features.augmented_copies
    return key_of(how.preprocess.model_dump(), how.features.model_dump(), how.seed if seeded else None)


def tables_of(
    cohort: Cohort, extractions: Sequence[Extraction], cache_folder: Path
) -> dict[Extraction, Table]:
    """Each file is decoded once for all the extractions, and only if one of them is not in the cache."""
    keyed = [(how, _key(how)) for how in dict.fromkeys(extractions)]
    tasks = [(case, keyed, cache_folder / "features") for case in cohort.cases]
    by_extraction = zip(*in_parallel("Features", _of_case, tasks), strict=True)
    return {
        how: Table(np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]))
        for (how, _), parts in zip(keyed, by_extraction, strict=True)
    }
