"""Work that must be done before sound arrives."""

import gc
from pathlib import Path

import numpy as np
from numba.core import event

from stetho.analysis.analyzer import Analyzer
from stetho.cli.group import say
from stetho.dsp.bandpass import Bandpass
from stetho.models.model import Model, load_model
from stetho.sinks.playback.drift import DriftBuffer


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not _CompileNotice.said:
            _CompileNotice.said = True
            say("Compiling for this processor. It takes a few seconds, the first time only.")

    def on_end(self, _: event.Event) -> None:
        """Only the start is worth a word."""


def announce_compiling() -> None:
    event.register("numba:compile", _CompileNotice())


def ready_model(mode: str, path: Path | None = None, live: bool = True) -> Model:
    """The model, with every kernel compiled or loaded, so that the first block waits for nothing."""
    model = load_model(mode, path)
    announce_compiling()
    sound = np.sin(np.arange(12_000, dtype=np.float32))
    Analyzer(mode, 8000 if live else model.card.specs[0].sample_rate, model).push(sound)
    if live:
        Bandpass((20, 200), 8000).push(sound)
        DriftBuffer(8000)
    gc.freeze()  # a full collection would otherwise walk all that was imported, and hold up the audio callback
    return model
