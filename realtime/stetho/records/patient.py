"""Who was examined, as a user types it."""

import re
import unicodedata
from typing import NamedTuple

from stetho.errors import InvalidValueError

LONGEST_TEXT = 200
_OLDEST_YEARS = 130
_YEARS_IN = {"year": 1, "month": 1 / 12, "week": 1 / 52, "day": 1 / 365}
_UNITS = {
    spelling: unit
    for unit, short in {"year": "y yr", "month": "m mo mth", "week": "w wk", "day": "d"}.items()
    for word in (unit, *short.split())
    for spelling in (word, f"{word}s")
} | {"": "year"}
_AGE_PART = re.compile(r"(\d{1,3}(?:[.,]\d{1,2})?) ?([a-z]*)")


def _tidy(what: str, text: str) -> str:
    if len(text := " ".join(text.split())) > LONGEST_TEXT:
        raise InvalidValueError(f"the patient's {what} is longer than {LONGEST_TEXT} characters")
    return text


def _age(typed: str) -> str:
    """In words, such as "2 years 3 months". A bare number is years."""
    text = unicodedata.normalize("NFKC", typed).lower()
    parts = [
        (float(number.replace(",", ".")), _UNITS.get(unit, "")) for number, unit in _AGE_PART.findall(text)
    ]
    units = {unit for _, unit in parts if unit}
    if (
        _AGE_PART.sub("", text).strip()
        or len(units) < len(parts)
        or sum(number * _YEARS_IN[unit] for number, unit in parts) > _OLDEST_YEARS
    ):
        raise InvalidValueError(f"{typed!r} is not an age; give years, as in 7, or a unit, as in 18 months")
    return " ".join(f"{number:g} {unit}{'s' * (number != 1)}" for number, unit in parts)


def same_for_one_patient(patient_id: str) -> str:
    """Ids that differ only in case, spacing or the width of their letters are one id."""
    return " ".join(unicodedata.normalize("NFKC", patient_id).casefold().split())


class Patient(NamedTuple):
    id: str
    name: str = ""
    age: str = ""
    """On the day of the examination."""

    @classmethod
    def typed(cls, id: str, name: str = "", age: str = "") -> "Patient":
        """Checked and tidied."""
        return cls(_tidy("id", id), _tidy("name", name), _age(_tidy("age", age)))

    def identified(self) -> "Patient":
        if not self.id:
            raise InvalidValueError("give the patient an id, so that they can be found again")
        return self
