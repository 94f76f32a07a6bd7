"""The `stetho` command."""

import os
import sys

from stetho.cli.group import Commands

# Nothing here gains from BLAS threads, and idle ones spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

commands = Commands(
    name="stetho",
    package=__name__,
    names=(
        "app",
        "demo",
        "listen",
        "exam",
        "replay",
        "analyze",
        "report",
        "export",
        "records",
        "devices",
        "doctor",
        "bench",
    ),
    help="Listens to a digital stethoscope and says what it hears, and how far to trust it.\n\n"
    "For research and teaching. Not a medical device.",
)


def main() -> None:
    try:
        commands()
    except SystemExit as ending:
        # A wedged driver's stream cannot be closed, and its callback would crash Python's own shutdown.
        portaudio = sys.modules.get("stetho.hardware.portaudio")
        if portaudio and portaudio.has_open_streams():
            sys.stdout.flush()
            os._exit(int(ending.code or 0))
        raise
