"""What listeners made of a recording. It is kept in a file of its own, so the model's result is never changed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Any, get_args

from stetho.errors import InvalidValueError, StethoError
from stetho.files.predictions import Answer
from stetho.files.storage import explained, replace_json
from stetho.findings import kind_of
from stetho.records.patient import same_for_one_patient
from stetho.results import Event, Finding, Verdict

OPINIONS_VERSION = 1
SUFFIX = ".opinions.json"
LONGEST_NAME, LONGEST_NOTE, MOST_MARKS = 80, 5000, 5000
_LARGEST_FILE_BYTES = 20_000_000
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError)
_saving = Lock()


def _marks(stored: Sequence[Mapping[str, Any]]) -> list[Event]:
    marks = [Event(str(mark["type"]), float(mark["start_s"]), float(mark["end_s"])) for mark in stored]
    if not all(-1 < mark.start_s < mark.end_s < float("inf") for mark in marks):
        raise ValueError("a mark must end after it starts")
    return sorted(set(marks), key=lambda mark: (mark.start_s, mark.end_s, mark.type))


@dataclass(frozen=True)
class Opinion:
    listener: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """What they heard, not whether they agree, so that it holds beside any model."""
    marks: list[Event] = field(default_factory=list)
    rejected: list[Event] = field(default_factory=list)
    """The model's or a label's marks that they call wrong. To correct one is to reject it and add their own."""
    note: str = ""
    saved: str = ""

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Opinion":
        try:
            verdicts = dict(stored["verdicts"])
            if not set(verdicts.values()) <= set(get_args(Verdict)):
                raise ValueError("not a verdict")
            listener, marks, rejected = str(stored["listener"]), stored["marks"], stored["rejected"]
            return cls(
                listener, verdicts, _marks(marks), _marks(rejected), str(stored["note"]), str(stored["saved"])
            )
        except _DAMAGE:
            raise InvalidValueError("that is not an opinion") from None

    def to_dict(self) -> dict[str, Any]:
        marks = {name: [mark.to_dict() for mark in getattr(self, name)] for name in ("marks", "rejected")}
        return vars(self) | marks

    def is_by(self, listener: str) -> bool:
        return same_for_one_patient(listener) == same_for_one_patient(self.listener)

    def disagrees(self, answers: Mapping[str, Finding | Answer]) -> bool:
        pairs = (
            {verdict, answers[name].verdict} for name, verdict in self.verdicts.items() if name in answers
        )
        return any(pair == {"present", "absent"} for pair in pairs)

    def statements(self, answers: Mapping[str, Finding | Answer]) -> Iterator[str]:
        """Such as "disagrees: no murmur heard", beside the model's `answers`."""
        for name, verdict in self.verdicts.items():
            words, answer = kind_of(name).words, answers[name].verdict if name in answers else "unsure"
            if verdict == "unsure":
                yield f"{words}: cannot tell"
            else:
                stance = "" if answer == "unsure" else "agrees: " if verdict == answer else "disagrees: "
                yield f"{stance}{'no ' * (verdict == 'absent')}{words} heard"


def opinions_path(recording: Path | str) -> Path:
    return Path(recording).with_suffix(SUFFIX)


def read_opinions(path: Path) -> list[Opinion]:
    if not path.exists():
        return []
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_FILE_BYTES:
            raise ValueError
        stored = json.loads(path.read_bytes())
        if stored["version"] > OPINIONS_VERSION:
            raise StethoError(
                f"{path.name} is in format version {stored['version']}, which needs a newer stetho"
            )
        return list(map(Opinion.from_dict, stored["opinions"]))
    except (OSError, *_DAMAGE):
        raise StethoError(f"{path.name} is damaged; restore it, or move it away to start afresh") from None


def _check(opinion: Opinion) -> None:
    if not 0 < len(opinion.listener) <= LONGEST_NAME:
        raise InvalidValueError(f"give the listener's name, in at most {LONGEST_NAME} characters")
    if len(opinion.note) > LONGEST_NOTE:
        raise InvalidValueError(f"a note may have at most {LONGEST_NOTE} characters")
    if len(opinion.marks) + len(opinion.rejected) > MOST_MARKS:
        raise InvalidValueError(f"a listener may change at most {MOST_MARKS} marks of one recording")


def save_opinion(path: Path, opinion: Opinion) -> Opinion:
    """It replaces that listener's own and no other. Its `saved` must be that of the one it replaces."""
    opinion = replace(opinion, listener=" ".join(opinion.listener.split()))
    _check(opinion)
    with _saving, explained(path):
        stored = read_opinions(path)
        if opinion.saved != next((one.saved for one in stored if one.is_by(opinion.listener)), ""):
            raise StethoError("your opinion of this recording was changed in another tab; reload to see it")
        is_empty = not (opinion.verdicts or opinion.marks or opinion.rejected or opinion.note)
        opinion = replace(opinion, saved="" if is_empty else datetime.now().astimezone().isoformat())
        kept = [one for one in stored if not one.is_by(opinion.listener)] + [opinion] * (not is_empty)
        about = {"format": "stetho-opinions", "version": OPINIONS_VERSION}
        if kept:
            replace_json(path, about | {"opinions": [one.to_dict() for one in kept]})
        else:
            path.unlink(missing_ok=True)
    return opinion
