"""Work that must be done before sound arrives."""

import gc
from collections.abc import Callable
from pathlib import Path

import numba  # the package itself: two threads that import it by different doors break it for good
import numpy as np

from stetho.analysis.analyzer import Analyzer
from stetho.analysis.analyzers import models_for
from stetho.dsp.bandpass import Bandpass
from stetho.models.model import Model
from stetho.sinks.playback.drift import DriftBuffer


class _CompileNotice(numba.core.event.Listener):
    said = False

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say

    def on_start(self, _: numba.core.event.Event) -> None:
        if not _CompileNotice.said:
            _CompileNotice.said = True
            self._say("Compiling for this processor. It takes a few seconds, the first time only.")

    def on_end(self, _: numba.core.event.Event) -> None:
        """Only the start is worth a word."""


def announce_compiling(say: Callable[[str], None]) -> None:
    numba.core.event.register("numba:compile", _CompileNotice(say))


def warm_up(mode: str, path: Path | None, say: Callable[[str], None], live: bool = True) -> Model | None:
    """Compiles or loads every kernel, so that the first block waits for nothing. Returns the model at `path`."""
    models, sound = models_for(mode, path), np.sin(np.arange(12_000, dtype=np.float32))
    announce_compiling(say)
    for name, model in models.items():
        Analyzer(name, 8000 if live else model.card.specs[0].sample_rate, model).push(sound)
    if live:
        Bandpass((20, 200), 8000).push(sound)
        DriftBuffer(8000)
    gc.freeze()  # a full collection would otherwise walk all that was imported, and hold up the audio callback
    return models[mode] if path else None
