"""A recording as a matplotlib Figure: its waveform, marked sounds and spectrogram."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stetho import arguments
from stetho.arguments import ModelChoice
from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.errors import InvalidValueError, needing_extra, printable
from stetho.findings import BOTH, DEFAULT_MODE, MODES, marks_of
from stetho.notebook.colours import theme_colours
from stetho.present import wording
from stetho.present.pictures import DISPLAY_RATE
from stetho.recordings import analyze, load
from stetho.records.excerpt import read_spans
from stetho.results import Summary
from stetho.sources.stored import Sound

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS, _WINDOW, _RANGE_DB = 2000, 256, 60
_LONGEST_S = 3600


def _new_figure(count: int) -> "Figure":
    with needing_extra("notebook"):
        from matplotlib import pyplot

    figure = pyplot.figure(figsize=(10, 5 * count), layout="constrained")
    if "inline" in pyplot.get_backend():
        # Jupyter shows a cell's value, and would then show it again among the figures that are open.
        vars(figure)["_repr_mimebundle_"] = lambda **_: pyplot.close(figure)
    return figure


def _heading(summary: Summary) -> str:
    mode = MODES[summary.mode]
    findings = "; ".join(wording.finding_text(name, found) for name, found in summary.findings.items())
    rate = f"{mode.rate_name} {wording.rate_text(summary.mode, summary.rate_per_min)}"
    name = f"{Path(summary.file).name}: " if summary.file else ""
    notes = [*summary.advice, *summary.remarks, *wording.caveats(summary.findings, summary.experimental)]
    lines = (
        f"{name}{findings}.",
        " ".join([f"{rate}, quality {wording.QUALITY_NAMES[summary.quality]}.", *notes]),
    )
    return "\n".join(textwrap.fill(printable(line), 120) for line in lines)


def _draw_wave(axes: Any, sound: Floats, start_s: float) -> None:
    colour = theme_colours()["wave"]
    if len(sound) <= 8 * _COLUMNS:
        axes.plot(start_s + np.arange(len(sound)) / DISPLAY_RATE, sound, color=colour, linewidth=0.7)
    else:
        edges = np.arange(_COLUMNS) * len(sound) // _COLUMNS
        lows, highs = np.minimum.reduceat(sound, edges), np.maximum.reduceat(sound, edges)
        axes.fill_between(start_s + edges / DISPLAY_RATE, lows, highs, color=colour, linewidth=0.5)
    axes.set_ylabel("Sound (1 is full scale)")


def _draw_marks(axes: Any, summary: Summary, start_s: float, end_s: float) -> None:
    kinds = list(marks_of(summary.mode))
    shown = [event for event in summary.events if event.end_s > start_s and event.start_s < end_s]
    for row, kind in enumerate(kinds):
        spans = [(event.start_s, event.end_s - event.start_s) for event in shown if event.type == kind]
        axes.broken_barh(spans, (row - 0.4, 0.8), color=theme_colours().get(kind), linewidth=0)
    axes.set_yticks(range(len(kinds)), kinds)
    axes.set_ylim(len(kinds) - 0.4, -0.6)


def _draw_spectrogram(axes: Any, sound: Floats, start_s: float, band_hz: tuple[float, float]) -> None:
    """A column of a long recording shows the mean of its frames."""
    hop = int(np.clip(len(sound) // _COLUMNS, 4, _WINDOW // 2))
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, _WINDOW // 2), _WINDOW)[::hop]
    window = np.hanning(_WINDOW) / np.hanning(_WINDOW).sum() * 2
    columns = np.array_split(frames, min(len(frames), _COLUMNS))
    powers = np.array([np.mean(np.abs(np.fft.rfft(some * window)) ** 2, axis=0) for some in columns])
    levels_db, half_bin_hz = 10 * np.log10(powers.T + 1e-16), DISPLAY_RATE / _WINDOW / 2
    image = axes.imshow(
        levels_db,
        origin="lower",
        aspect="auto",
        cmap="magma",
        vmin=levels_db.max() - _RANGE_DB,
        extent=(start_s, start_s + len(sound) / DISPLAY_RATE, -half_bin_hz, DISPLAY_RATE / 2 + half_bin_hz),
    )
    axes.figure.colorbar(image, label="dB of full scale", pad=0.01, aspect=10)
    axes.set(xlabel="Seconds", ylabel="Frequency (Hz)", ylim=band_hz)


def _sound_between(summary: Summary, start_s: float, end_s: float) -> Floats:
    if not (summary.sound or summary.file):
        raise InvalidValueError(
            "that summary does not hold its sound; pass the samples, as in plot(samples, rate=4000)"
        )
    if not start_s < end_s <= start_s + _LONGEST_S:
        raise InvalidValueError(
            f"give start_s and a later end_s, at most {_LONGEST_S} s apart, in the {summary.duration_s:g} s of sound"
        )
    [part] = read_spans(summary, [(max(int(start_s) - 1, 0), int(end_s) + 1)], summary.sound)
    sound = Bandpass(MODES[summary.mode].shown_hz, DISPLAY_RATE).push(part.sound)
    first, last = (round((time_s - part.start_s) * DISPLAY_RATE) for time_s in (start_s, end_s))
    return np.pad(sound[first:last], (0, 1))


def plot(
    file: Sound | Summary | dict[str, Summary],
    mode: str = DEFAULT_MODE,
    model: ModelChoice = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    format: str | None = None,
    start_s: float = 0,
    end_s: float | None = None,
) -> "Figure":
    """Draw a recording's waveform, marked sounds and spectrogram under its verdicts, as a matplotlib Figure.

    It takes what `analyze` takes, or what it gave. `start_s` and `end_s` choose a part; the verdicts are of the whole.
    """
    start_s, end_s = (
        arguments.checked_seconds("start_s", start_s) or 0,
        arguments.checked_seconds("end_s", end_s),
    )
    result: Any = file
    if not isinstance(file, Summary | dict):
        file, rate = arguments.checked_sound(file, rate)
        result = analyze(file, mode, model, rate=rate, channel=channel, format=format)
    summaries = list(result.values()) if isinstance(result, dict) else [result]
    if result is not file and not arguments.is_path(file):  # a summary holds only a short sound
        summaries = [
            replace(one, sound=one.sound or load(file, channel=one.channel, rate=rate, format=format))  # type: ignore[arg-type]
            for one in summaries
        ]
    if not summaries or not all(isinstance(one, Summary) for one in summaries):
        raise arguments.wrong("a dict", f"what analyze gives with mode={BOTH!r}", result)
    end_s = min(summaries[0].duration_s, np.inf if end_s is None else end_s)
    sounds = [_sound_between(summary, start_s, end_s) for summary in summaries]
    figure = _new_figure(len(summaries))
    rows = figure.subplots(3 * len(summaries), sharex=True, height_ratios=[3, 1.3, 3] * len(summaries))
    for summary, sound, (wave, marks, spectrogram) in zip(
        summaries, sounds, rows.reshape(-1, 3), strict=True
    ):
        wave.set_title(_heading(summary), loc="left", fontsize=10, parse_math=False)
        _draw_wave(wave, sound, start_s)
        _draw_marks(marks, summary, start_s, end_s)
        _draw_spectrogram(spectrogram, sound, start_s, MODES[summary.mode].shown_hz)
        spectrogram.set_xlim(start_s, end_s)
        spectrogram.tick_params(labelbottom=True)
    figure.supxlabel(wording.NOT_A_MEDICAL_DEVICE, fontsize=8, x=0.99, ha="right")
    return figure
