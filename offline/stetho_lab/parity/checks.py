"""Sets each streaming stage, cut at random, against its batch reference."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.dsp.frontend import FrontEnd, resampler_for
from stetho.dsp.spec import FeatureSpec
from stetho.models.model import Model, ModelStream
from stetho_lab.parity import reference


class Check(NamedTuple):
    stage: str
    difference: float
    tolerance: float
    unit: str

    @property
    def passed(self) -> bool:
        return self.difference <= self.tolerance


def _in_pieces(push: Callable[[Floats], Floats], values: Floats, rng: Generator, typical: int) -> Floats:
    cuts = np.sort(rng.integers(len(values) + 1, size=len(values) // typical + 1))
    return np.concatenate([push(piece) for piece in np.split(values, cuts)])


def _largest(ours: NDArray, theirs: NDArray, may_trail: int = 0) -> float:
    """Infinite if the lengths differ by more than the stream's delay, or a value is not a number."""
    if not 0 <= len(theirs) - len(ours) <= may_trail:
        return np.inf
    return float(np.nan_to_num(np.abs(ours - theirs[: len(ours)]), nan=np.inf).max(initial=0))


def front_end_checks(samples: Floats, rate: int, spec: FeatureSpec, rng: Generator) -> Iterator[Check]:
    peak, resampler = float(np.abs(samples).max()) + 1e-30, resampler_for(spec, rate)
    resampled = _in_pieces(resampler.push, samples, rng, rate // 50)
    delay = round(resampler.delay_s * spec.sample_rate) + 1
    yield Check(
        "resampling",
        _largest(resampled, reference.resample(samples, rate, spec), delay) / peak,
        1e-4,
        "of peak",
    )
    filtered = reference.bandpass(resampled.astype(float), spec)
    ours = _in_pieces(Bandpass(spec.band_hz, spec.sample_rate).push, resampled, rng, spec.hop)
    yield Check("bandpass", _largest(ours, filtered) / peak, 1e-6, "of peak")
    frames = _in_pieces(FrontEnd(spec, rate).push, samples, rng, rate // 50)
    yield Check("framing and MFCC", _largest(frames, reference.mfcc(filtered, spec)), 0.05, "dB")
    yield Check("front end, cut against whole", _largest(frames, FrontEnd(spec, rate).push(samples)), 0, "dB")


def model_checks(
    samples: Floats,
    rate: int,
    model: Model,
    rng: Generator,
    logits_in_torch: Callable[[str, Floats], Floats] | None,
) -> Iterator[Check]:
    card = model.card
    features = card.feature_chain(rate).push(samples)
    whole, stepped = (
        ModelStream(model).logits(features),
        _in_pieces(ModelStream(model).logits, features, rng, 5),
    )
    yield Check("ONNX, stepped against whole", _largest(stepped, whole), 1e-4, "logits")
    if logits_in_torch and len(whole):
        in_torch = logits_in_torch(card.mode, features)[card.lag_frames :]
        yield Check("ONNX against torch", _largest(stepped, in_torch), 1e-3, "logits")
