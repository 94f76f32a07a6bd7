"""A model's description, which travels inside its ONNX file."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any

from stetho.dsp.spec import FeatureSpec, whole_number
from stetho.errors import InvalidValueError, printable
from stetho.findings import MODES
from stetho.models.features import FeatureChain

METADATA_KEY = "stetho"
FORMAT_VERSION = 2
MOST_FINDINGS = 32


@dataclass(frozen=True)
class ModelCard:
    """What the Analyzer must know to feed a network and to read it."""

    mode: str
    specs: tuple[FeatureSpec, ...]
    mean_frames: int
    lag_frames: int
    labels: tuple[str, ...]
    thresholds: dict[str, float]
    findings: tuple[str, ...]
    """The labels that get a verdict."""
    score: str = ""
    """How well it did on patients that it never heard, in words."""
    weights: dict[str, Any] = field(default_factory=dict)
    """For each finding that the network does not output: the few numbers that its detector learnt."""

    @property
    def delay_s(self) -> float:
        """From the end of a frame's hop to the output that describes it."""
        spec = self.specs[0]
        return (spec.window_s - spec.hop_s) / 2 + self.lag_frames * spec.hop_s

    def feature_chain(self, input_rate: int) -> FeatureChain:
        return FeatureChain(self.specs, self.mean_frames, input_rate)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "ModelCard":
        stored = json.loads(text)
        if stored["format"] not in range(1, FORMAT_VERSION + 1):
            raise InvalidValueError(f"it is in format {stored['format']!r}, which needs a newer stetho")
        main, *fine = specs = tuple(FeatureSpec(**spec) for spec in stored["specs"])
        if any(
            s.sample_rate != main.sample_rate or main.hop % s.hop or s.window > main.window - main.hop
            for s in fine
        ):
            raise InvalidValueError("its feature specs do not fit together")
        thresholds = {str(name): float(value) for name, value in stored["thresholds"].items()}
        if stored["mode"] not in MODES or not all(map(math.isfinite, thresholds.values())):
            raise InvalidValueError("its mode or thresholds are not valid")
        mean_frames = whole_number("mean_frames", stored["mean_frames"], 1, 10_000)
        lag_frames = whole_number("lag_frames", stored["lag_frames"], 0, 100)
        labels, findings = (tuple(map(printable, stored[key])) for key in ("labels", "findings"))
        if not 1 <= len(findings) <= MOST_FINDINGS:
            raise InvalidValueError(f"it must have 1 to {MOST_FINDINGS} findings")
        score = printable(stored["score"])[:200]
        return cls(
            stored["mode"],
            specs,
            mean_frames,
            lag_frames,
            labels,
            thresholds,
            findings,
            score,
            dict(stored.get("weights", {})),
        )
