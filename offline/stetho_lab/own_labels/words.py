"""The words of a user's table: which are the same, which say that nothing was heard, and their own names for ours."""

import re
import unicodedata
from collections.abc import Iterable

from stetho.errors import ChoiceError, StethoError
from stetho.findings import FINDINGS

NOTHING_HEARD = ("normal", "healthy", "none", "absent", "negative", "control", "clear", "no", "false", "0")
UNKNOWN = ("unknown", "unsure", "unclear")
ANSWERS = (
    dict.fromkeys(("yes", "y", "true", "1", "x", "present", "positive", "✓", "✔"), True)
    | dict.fromkeys(("no", "n", "false", "0", "absent", "negative", "none"), False)
    | dict.fromkeys(UNKNOWN, None)
)
_EMPTY = {"na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—", "#ref!", "#value!", "#name?", "#div/0!"}
# Not the comma of 1,0, the slash of grade 3/6 or the plus that ends a word.
_BETWEEN_LABELS = re.compile(r"[;|&、，；]|(?<!\d)[,/]|[,/](?!\d)|\+(?= ?[^\W\d])| and ", re.IGNORECASE)  # noqa: RUF001


def tidy(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    text = re.sub(r'^="(.*)"$', r"\1", text)  # how a spreadsheet is made to keep leading zeros
    text = re.sub(r"^'(?=[=+@-])", "", text)  # and how it is kept from running text as a formula
    return "" if text.casefold() in _EMPTY else text


def key(text: str) -> str:
    """The same for spellings that differ in case, a full stop, or how a whole number is shown."""
    return re.sub(
        r"^0*(\d+?)([.,]0{1,2})?$", r"\1", unicodedata.normalize("NFKC", text).casefold().rstrip(".")
    )


def bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def our_finding(label: str) -> str | None:
    """Our words for a finding of the shipped models, from the likes of `Murmur`, `wheezes` or `irregular_rhythm`."""
    return next(
        (k.words for k in FINDINGS.values() if bare(label).rstrip("s") == bare(k.words).rstrip("s")), None
    )


def denied(label: str) -> str:
    """The `murmur` of `no murmur`."""
    return label[3:] if key(label).startswith("no ") else ""


def means_nothing_heard(label: str) -> bool:
    return key(label) in NOTHING_HEARD or bool(denied(label))


class Renames:
    """From `THEIRS=OURS`. Each applies to a column's heading, a label or an answer of that name."""

    def __init__(self, pairs: Iterable[str] = ()) -> None:
        self._new: dict[str, str] = {}
        self.unused: dict[str, str] = {}
        for pair in pairs:
            old, equals, new = (" ".join(part.split()) for part in pair.rpartition("="))
            if not (old and equals) or self._new.setdefault(key(old), new) != new:
                raise ChoiceError(f"cannot rename by {pair!r}; give each of your names once, as in AS=murmur")
            self.unused[key(old)] = old

    def __contains__(self, text: str) -> bool:
        return key(text) in self._new

    def __call__(self, text: str) -> str:
        self.unused.pop(key(text), None)
        return self._new.get(key(text), text)

    def labels_in(self, cell: str) -> list[str]:
        def split(text: str) -> list[str]:
            return [part for part in map(str.strip, _BETWEEN_LABELS.split(text)) if part]

        parts = [cell] if cell in self else split(cell)
        if parts and denied(parts[0]) and not all(map(means_nothing_heard, parts)):
            raise StethoError(
                f"it is not clear how far the 'no' of {cell!r} reaches; give only what was heard"
            )
        labels = (label for part in parts for label in split(self(part)))
        return [our_finding(label) or label for label in labels]
