"""A real-time, offline analyzer for digital stethoscopes."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stetho.analysis.analyzer import Analyzer
    from stetho.dsp.frontend import FrontEnd
    from stetho.dsp.spec import FeatureSpec
    from stetho.errors import StethoError
    from stetho.recordings import analyze, load
    from stetho.results import Event, Finding, Placement, Summary, Update

# ONNX Runtime's own builds report their use to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Analyzer",
    "Event",
    "FeatureSpec",
    "Finding",
    "FrontEnd",
    "Placement",
    "StethoError",
    "Summary",
    "Update",
    "analyze",
    "load",
]

_HOMES = {
    "Analyzer": "analysis.analyzer",
    "FeatureSpec": "dsp.spec",
    "FrontEnd": "dsp.frontend",
    "StethoError": "errors",
    "analyze": "recordings",
    "load": "recordings",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `stetho --help` does not wait for Numba and ONNX Runtime.
    if name not in __all__:
        raise AttributeError(f"module 'stetho' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"stetho.{_HOMES.get(name, 'results')}"), name)
    return globals()[name]
