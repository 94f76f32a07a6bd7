"""Which key sends which command, and the typing of a note or a reason."""

from collections.abc import Callable
from typing import Any, NamedTuple

from stetho.present.view import View

_SEEK_S = 5


class Key(NamedTuple):
    meaning: str
    command: str
    arguments: tuple[Any, ...] = ()


_KEYS = [
    ("q", Key("stop; an examination can be resumed later", "stop")),
    ("m", Key("switch between heart and lung", "mode")),
    ("space", Key("pause or go on", "pause")),
    ("←", Key(f"back {_SEEK_S} s", "seek", (-_SEEK_S,))),
    ("→", Key(f"forward {_SEEK_S} s", "seek", (_SEEK_S,))),
    ("[", Key("half the speed", "speed", (0.5,))),
    ("]", Key("twice the speed", "speed", (2,))),
    ("s", Key("skip this site", "skip")),
    ("r", Key("redo the site under way or just done; in the review, the one selected", "redo")),
    ("←", Key("the site before; 1 to 9 choose one by its number", "step", (-1,))),
    ("→", Key("the site after", "step", (1,))),
    ("n", Key("add a note to this site", "note")),
    ("x", Key("set this site's take aside, with a reason", "set_aside")),
    ("v", Key("review the results", "review")),
    ("enter", Key("start here, without lifting; in the review, finish", "start_here")),
    *((name[0], Key(f"{name} filter", "filter", (name,))) for name in ("bell", "diaphragm", "wide")),
    ("+", Key("louder", "volume", (1,))),
    ("-", Key("quieter", "volume", (-1,))),
]


def keys_for(view: View) -> dict[str, Key]:
    return {name: key for name, key in _KEYS if key.command in view.commands}


class Keyboard:
    def __init__(self, send: Callable[..., None]) -> None:
        self._send = send
        self.showing_help = False
        self._typing: Key | None = None
        self._text = ""

    @property
    def prompt(self) -> tuple[str, str] | None:
        """What is asked for, and what was typed so far."""
        return self._typing and (self._typing.meaning, self._text)

    def press(self, name: str, view: View) -> None:
        if self._typing:
            return self._type(name, self._typing)
        self.showing_help = name == "?" and not self.showing_help
        exam, key = view.exam, keys_for(view).get({"=": "+"}.get(name, name.lower()))
        if exam and name in map(str, range(1, len(exam.sites) + 1)):
            self._send("choose", int(name) - 1)
        elif not key or (key.command in ("note", "set_aside") and not exam):
            return
        elif exam and key.command == "note":
            self._begin(Key("Note, then Enter:", "note", (exam.index,)))
        elif exam and key.command == "set_aside":
            if takes := exam.sites[exam.index].takes:
                self._begin(
                    Key(
                        f"Why set {takes[-1].rpartition('-')[2][:-4]} aside?",
                        "set_aside",
                        (exam.index, takes[-1]),
                    )
                )
        elif exam and exam.reviewing and name == "enter":
            self._send("stop")
        else:
            self._send(key.command, *key.arguments)

    def _begin(self, typing: Key) -> None:
        self._typing, self._text = typing, ""
        self._send("draft", typing.arguments[0], "")

    def _type(self, name: str, typing: Key) -> None:
        site = typing.arguments[0]
        if name in ("enter", "escape"):
            self._typing = None
            self._send(
                *(
                    (typing.command, *typing.arguments, self._text)
                    if name == "enter"
                    else ("draft", site, None)
                )
            )
        elif name not in "←→":
            self._text = (
                self._text[:-1] if name == "backspace" else self._text + (" " if name == "space" else name)
            )
            self._send("draft", site, self._text if typing.command == "note" else "")
