"""The `stetho` command."""

import os

from stetho.cli.group import Commands

# Nothing here gains from BLAS threads, and idle ones spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

main = Commands(
    name="stetho",
    package=__name__,
    names=("demo", "listen", "exam", "replay", "analyze", "report", "export", "devices", "doctor", "bench"),
    help="Listens to a digital stethoscope and says what it hears, and how far to trust it.\n\n"
    "For research and teaching. Not a medical device.",
)
