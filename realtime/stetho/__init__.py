"""A real-time, offline analyzer for digital stethoscopes. It is for research and teaching, and is not a medical device.

summary = stetho.analyze("mitral.wav")      # or an open file, or an array with rate=
summary.beats()
stetho.plot(summary)
stetho.summary_table(stetho.analyze_many("recordings/"))
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stetho.analysis.analyzer import Analyzer
    from stetho.dsp.frontend import FrontEnd
    from stetho.dsp.spec import FeatureSpec
    from stetho.errors import StethoError
    from stetho.notebook.listening import Listening, listen
    from stetho.notebook.many import analyze_many
    from stetho.notebook.plots import plot
    from stetho.notebook.tables import event_table, summary_table
    from stetho.recordings import analyze, load
    from stetho.results import Event, Finding, Placement, Summary, Update

    __version__: str

# ONNX Runtime's own builds report their use to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Analyzer",
    "Event",
    "FeatureSpec",
    "Finding",
    "FrontEnd",
    "Listening",
    "Placement",
    "StethoError",
    "Summary",
    "Update",
    "analyze",
    "analyze_many",
    "event_table",
    "listen",
    "load",
    "plot",
    "summary_table",
]

_HOMES = {
    "Analyzer": "analysis.analyzer",
    "FeatureSpec": "dsp.spec",
    "FrontEnd": "dsp.frontend",
    "StethoError": "errors",
    **dict.fromkeys(("Listening", "listen"), "notebook.listening"),
    "plot": "notebook.plots",
    **dict.fromkeys(("event_table", "summary_table"), "notebook.tables"),
    **dict.fromkeys(("analyze", "load"), "recordings"),
    "analyze_many": "notebook.many",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # or editors would accept any name

    def __getattr__(name):
        # Imported on first use, so that `stetho --help` does not wait for Numba and ONNX Runtime.
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in __all__:
            raise AttributeError(f"module 'stetho' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"stetho.{_HOMES.get(name, 'results')}"), name)
        return globals()[name]
