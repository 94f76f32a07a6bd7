"""The errors that users can put right. Commands show them as one line, with no traceback."""

import errno
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager


class StethoError(Exception):
    """Something is wrong with an input, a device or a setting. The message says what to do."""


class InvalidValueError(StethoError, ValueError):
    """An argument is outside what stetho accepts."""


class ChoiceError(StethoError):
    """The command line must say more, or something else. Commands exit with 2, as for any usage error."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around imports of packages that the base install leaves out."""
    try:
        yield
    except ModuleNotFoundError as error:
        cure = f'in stetho\'s folder, run: pip install ".[{extra}]"'
        raise StethoError(f"this needs {error.name}, which comes with the extra `{extra}`; {cure}") from None


def reader_has_gone(error: OSError) -> bool:
    """Of a failed write to a pipe. Windows calls that an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def printable(text: object) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(
        c if c.isprintable() or _is_spacing(c) else c.encode("unicode_escape").decode() for c in str(text)
    )


def _is_spacing(character: str) -> bool:
    """Other scripts' spaces, and the joiners that Persian, Indic scripts and emoji are spelt with."""
    return unicodedata.category(character) == "Zs" or character in "\u200c\u200d"
