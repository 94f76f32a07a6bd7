"""What both programs share: subcommands that load on demand, and errors as one line."""

import errno
import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from stetho.errors import ChoiceError, StethoError, printable, reader_has_gone

# SIGBREAK is Windows's Ctrl-Break, and SIGHUP a closed terminal elsewhere.
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def _prepare_output() -> None:
    """A file name may be in a script that the output lacks. Windows would give a file or pipe its old code page."""
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")


class Commands(click.Group):
    """Each subcommand is the `command` of the module of its name, which imports what is heavy only when run."""

    def __init__(self, *, package: str, names: tuple[str, ...], **options: Any) -> None:
        super().__init__(context_settings={"help_option_names": ["-h", "--help"]}, **options)
        self._package, self._names = package, names
        click.version_option(package_name="stetho", message=f"{self.name} %(version)s")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{self._package}.{cmd_name}").command if cmd_name in self._names else None

    def invoke(self, ctx: click.Context) -> Any:
        _prepare_output()
        try:
            return super().invoke(ctx)
        except StethoError as error:
            complain(error)
            ctx.exit(2 if isinstance(error, ChoiceError) else 1)
        except OSError as error:
            if reader_has_gone(error) and not error.filename:
                os._exit(1)
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
                raise
            complain(f"the results could not be written: {error.strerror}")
            os._exit(1)  # on its way out, Python would try again and print a traceback


def complain(problem: object) -> None:
    say(f"Error: {problem}")


def say(text: object) -> None:
    """A line for the user, apart from the results on standard output."""
    click.echo(printable(text), err=True)
