"""stetho bench"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stetho.cli import options
from stetho.cli.group import say
from stetho.errors import StethoError, printable
from stetho.findings import modes_in

if TYPE_CHECKING:
    from stetho.models.model import Model

_MOSTLY_SOUND = 0.05  # of the blocks may be silent


def _to_pixels(mode: str, duration_s: float, given: dict[str, Any]) -> dict[str, Any]:
    """Through the app, in a browser without a window."""
    from stetho.cli.running import ask_for_input
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.live.bench import Timing
    from stetho.live.inputs import Input
    from stetho.sources.base import Source
    from stetho.sources.microphone import BLOCK_FOR_EARS_S
    from stetho.sources.replay import Replay
    from stetho.sources.simulator import SimulatedPatient
    from stetho.web.app.bench import TO_PIXELS, to_pixels

    def source() -> Source:
        if given["device"] is None:
            return Replay(lambda: SimulatedPatient(mode))
        return Input(ask_for_input, **given).open(for_ears=True)[0]

    try:
        with library_messages_hidden():
            drawn = to_pixels(source, duration_s, mode)
    except StethoError as error:
        return {"type": "notice", "message": f"The delay from {TO_PIXELS} was not measured: {error}."}
    timing = Timing(TO_PIXELS, 1000 * BLOCK_FOR_EARS_S, drawn.latencies_s).to_dict()
    return timing | {"type": "pixels", "frames_per_s": round(drawn.frames_per_s, 1)}


def _measure(model: "Model", duration_s: float, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    import numpy as np

    from stetho.cli.running import ask_for_input
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.live import bench
    from stetho.live.inputs import Input
    from stetho.sources.microphone import BLOCK_S

    rate, name = given["rate"] or 48_000, "simulated sound"
    if given["device"] is None:
        sound = bench.simulated_sound(model.card.mode, rate, duration_s)
    else:
        with library_messages_hidden(), Input(ask_for_input, **given).open_microphone()[0] as microphone:
            meter, rate, name = (
                bench.LiveMeter(microphone, model, duration_s),
                microphone.rate,
                microphone.name,
            )
        if sum(map(len, meter.sound)) < rate / 2:
            raise StethoError(f"{name} sent no sound; run `stetho doctor`")
        sound, intervals_s = np.concatenate(meter.sound), np.diff(microphone.callback_times)
        silent_share = meter.silent_blocks / len(meter.sound)
        if (
            silent_share > _MOSTLY_SOUND
        ):  # the model does not run on silence, which would flatter every figure
            sound, name = (
                bench.simulated_sound(model.card.mode, rate, duration_s),
                "simulated sound, since the input was silent",
            )
        live = {
            "whole_path": silent_share <= _MOSTLY_SOUND,
            "lost_samples": meter.lost_samples,
            "gaps": meter.gaps,
            "cpu_share": round(meter.cpu_share, 4),
        }
        yield {"type": "live", **live}
        yield bench.Timing(f"live {bench.TO_UPDATE}", 1000 * BLOCK_S, meter.latencies_s).to_dict()
        yield bench.Timing(
            "live callback jitter", 1000 * BLOCK_S, np.abs(intervals_s - intervals_s.mean()).tolist()
        ).to_dict()
    for block_ms in bench.BLOCKS_MS:
        timings = list(bench.stage_timings(model, sound, rate, block_ms))
        yield from (timing.to_dict() for timing in timings)
        if block_ms == 10:
            times_us = 1e6 * np.array(
                meter.latencies_s if given["device"] is not None else timings[-1].times_s
            )
            edges_us = 2 ** np.arange(np.floor(np.log2(times_us.min())), np.log2(times_us.max()) + 1)
            yield {
                "type": "histogram",
                "edges_us": edges_us.tolist(),
                "counts": np.histogram(times_us, edges_us)[0].tolist(),
            }
    if not model.caveat:  # the app runs only the shipped ones
        yield _to_pixels(model.card.mode, duration_s, given)
    yield {"type": "delay", "algorithmic_ms": bench.algorithmic_delays_ms(model, rate)}
    speed = round(bench.times_real_time(model, sound, rate))
    yield {
        "type": "throughput",
        "mode": model.card.mode,
        "source": name,
        "rate_hz": rate,
        "times_real_time": speed,
    }


def _show(results: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from stetho.terminal.paint import bar

    one = {result["type"]: result for result in results}
    console, speed = Console(markup=False, highlight=False, emoji=False), one["throughput"]
    numbers = (Column(name, justify="right") for name in ("Block, ms", "p50, µs", "p99, µs", "max, µs"))
    title = printable(f"{speed['mode']} mode on {speed['source']} at {speed['rate_hz']} Hz")
    table = Table("Stage", *numbers, title=title, box=box.SIMPLE_HEAD)
    for row in (result for result in results if result["type"] == "timing"):
        times = (f"{row[key]:,.1f}" for key in ("p50_us", "p99_us", "max_us"))
        table.add_row(
            row["stage"], f"{row['block_ms']:g}", *times, end_section=row["stage"].startswith("callback")
        )
    console.print(table, "Callback to update, " + ("live:" if "live" in one else "10 ms blocks:"))
    counts = one["histogram"]["counts"]
    for edge_us, count in zip(one["histogram"]["edges_us"][1:], counts, strict=True):
        console.print(f"  under {edge_us:7,.0f} µs {bar(count / max(counts), 40)} {count}")
    delays = ", ".join(f"{name} {delay_ms:g}" for name, delay_ms in one["delay"]["algorithmic_ms"].items())
    console.print(f"\nAlgorithmic delay, not counted above, in ms: {delays}")
    console.print(f"Throughput: {speed['times_real_time']:,} × real time on one core")
    if pixels := one.get("pixels"):
        p50, p99, per_s = pixels["p50_us"] / 1000, pixels["p99_us"] / 1000, pixels["frames_per_s"]
        console.print(
            f"Callback to pixels: p50 {p50:.0f} ms, p99 {p99:.0f} ms, at {per_s:.0f} frames a second"
        )
    if notice := one.get("notice"):
        console.print(printable(notice["message"]))
    if live := one.get("live"):
        console.print(
            f"Live: {live['lost_samples']} samples lost in {live['gaps']} gaps, {live['cpu_share']:.1%} of a core"
        )
        if not live["whole_path"]:
            console.print(
                "The input was silent, so the live figures leave out the model. Give it sound to time it all."
            )


@click.command("bench")
@options.analysis
@options.device
@click.option(
    "--duration",
    "duration_s",
    type=options.Number(1, 600),
    default=10.0,
    metavar="S",
    help="Seconds of sound.",
)
def command(mode: str, model: Path | None, as_json: bool, duration_s: float, **given: Any) -> None:
    """Measure latency and throughput on this machine.

    It uses simulated sound, or with --device a live input. Timing the app needs Chromium, Chrome or Edge.
    """
    from stetho.live.startup import warm_up
    from stetho.models.model import load_model

    own = warm_up(mode, model, say)
    for name in modes_in(mode):
        results = list(_measure(load_model(name, own), duration_s, given))
        click.echo("\n".join(map(json.dumps, results))) if as_json else _show(results)
