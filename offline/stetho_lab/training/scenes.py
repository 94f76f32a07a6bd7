"""Training scenes: recordings cut, sped up, mixed, joined and passed through random sensors."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho.models.features import FeatureChain
from stetho_lab.datasets.audio import resampled
from stetho_lab.datasets.record import Recording, Span
from stetho_lab.synthesis import noise as synthetic
from stetho_lab.synthesis.basics import RATE, Spans, from_db, lay, log_uniform, one_of, rms
from stetho_lab.synthesis.sensors import Sensors
from stetho_lab.training.recipe import Recipe

PHASES = 4  # a model's first outputs are the phases of the beat or breath
_NOISE_SHARES = {
    "esc": 0.32,
    "speech": 0.13,
    "cry": 0.1,
    "handling": 0.13,
    "music": 0.08,
    "ticking": 0.04,
    "siren": 0.03,
    "engine": 0.07,
    "hum": 0.05,
    "air": 0.12,
    "ecg": 0.05,
}
_SYNTHETIC_CLIPS = {
    "handling": 200,
    "music": 100,
    "ticking": 50,
    "siren": 40,
    "engine": 100,
    "hum": 50,
    "air": 100,
    "ecg": 80,
}


class Bag(NamedTuple):
    """A label for the pooled output of a stretch of frames."""

    label: str
    value: float
    start: int
    end: int
    weight: float = 1.0


@dataclass
class Piece:
    """Sound from one source, with a row of targets for each hop. NaN means not known."""

    sound: Floats
    targets: dict[str, Floats]
    spans: list[tuple[int, int, str]] = field(default_factory=list)
    labels: dict[str, float] = field(default_factory=dict)
    """What holds for the piece as a whole."""
    bags: list[Bag] = field(default_factory=list)
    speed: float = 1.0
    level_db: float = 0.0


class Scene(NamedTuple):
    features: Floats
    targets: Floats
    bags: list[Bag]


class SceneMaker(ABC):
    """Draws scenes at random. A mode supplies its outputs and how to label a piece of a recording."""

    OUTPUTS: ClassVar[tuple[str, ...]]
    FRAME_TARGETS: ClassVar[tuple[str, ...]]
    """`phase`, then the outputs that have a target in each frame."""
    FINDINGS: ClassVar[tuple[str, ...]]
    LOST_WHEN_DROWNED: ClassVar[tuple[str, ...]] = ()
    """The frame targets that are no longer known under loud noise."""
    TELLING_BAND_HZ: ClassVar[tuple[float, float]]
    """Where the findings are heard, and so where the level of added noise is measured."""

    def __init__(self, recipe: Recipe, sounds: dict[Recording, Floats]) -> None:
        self.recipe, self.sounds, self.specs = recipe, sounds, recipe.views
        self.rng = rng = np.random.default_rng(recipe.seed)
        self.hop = self.specs[0].hop
        self.sensors = Sensors(rng, self.specs[0].mel_span_hz)
        self.synthetic = {
            kind: [synthetic.synthesize(kind, rng, 12 * RATE) for _ in range(count)]
            for kind, count in _SYNTHETIC_CLIPS.items()
        }
        self.pools: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
        for recording in sounds:
            for pool in [recording.source] if recording.dataset.role == "noise" else self.pools_of(recording):
                self.pools[pool][recording.dataset.name + recording.source].append(recording)

    @abstractmethod
    def pools_of(self, recording: Recording) -> Iterable[str]: ...

    @abstractmethod
    def body_piece(self, kind: str, frames: int) -> Piece: ...

    @abstractmethod
    def body_interference(self, length: int) -> Floats:
        """Sound from the body that must change no finding."""

    def pick(self, shares: dict[str, float]) -> str:
        odds = np.array(list(shares.values()))
        return list(shares)[self.rng.choice(len(shares), p=odds / odds.sum())]

    def spans_s(self, piece: Piece) -> Spans:
        return [
            (first * self.hop / RATE, last * self.hop / RATE, label) for first, last, label in piece.spans
        ]

    def chance(self, name: str) -> bool:
        return self.rng.random() < self.recipe.chances[name]

    def draw(self, pool: str) -> Recording:
        """Small sources are drawn more often than their size alone would give."""
        sources = list(self.pools[pool].values())
        odds = np.sqrt([len(source) for source in sources])
        source = sources[self.rng.choice(len(sources), p=odds / odds.sum())]
        return source[self.rng.integers(len(source))]

    def blank(self, sound: Floats, **known: float) -> Piece:
        frames = len(sound) // self.hop
        targets = {name: np.full(frames, known.get(name, np.nan), np.float32) for name in self.FRAME_TARGETS}
        return Piece(sound, targets)

    def spanned(self, sound: Floats, spans_s: Iterable[tuple[float, float, str]], **known: float) -> Piece:
        piece, per_s = self.blank(sound, **known), RATE / self.hop
        piece.spans = [(round(a * per_s), round(b * per_s), label) for a, b, label in spans_s if b > 0]
        return piece

    def cut(self, recording: Recording, frames: int, around: Span | None = None, speed: float = 1) -> Piece:
        """Up to `frames` of a recording at a random speed, with its spans counted in frames."""
        rng, whole = self.rng, self.sounds[recording]
        if speed == 1 and self.chance("respeed"):
            speed = log_uniform(rng, *self.recipe.speed)
        rate = 100 * round(RATE / 100 * speed)
        needed = frames * self.hop * rate // RATE + 40
        spare = max(len(whole) - needed, 0)
        start = int(rng.integers(spare + 1))
        if around:
            start = min(max(int(around.start_s * RATE - rng.uniform(0.1, 0.8) * needed), 0), spare)
        sound = resampled(whole[start : start + needed], rate, RATE)
        frames = min(frames, len(sound) // self.hop)
        piece = self.blank(sound[: frames * self.hop].copy(), contact=1)
        per_sample, piece.speed = RATE / rate / self.hop, rate / RATE
        for span in recording.spans:
            first, last = (
                (span.start_s * RATE - start) * per_sample,
                (span.end_s * RATE - start) * per_sample,
            )
            if last > 0 and first < frames:
                piece.spans.append((round(first), round(last), span.label))
        return piece

    def excerpt(self, sound: Floats, length: int) -> Floats:
        start = self.rng.integers(max(len(sound) - length, len(sound) // 4) + 1)
        return np.resize(sound[start : start + length], length)

    def noise(self, length: int, kind: str = "") -> Floats:
        rng = self.rng
        if kind not in (known := self.pools.keys() | self.synthetic.keys()):
            kind = self.pick({name: share for name, share in _NOISE_SHARES.items() if name in known})
        if kind in self.synthetic:
            sound = self.synthetic[kind][rng.integers(len(self.synthetic[kind]))]
        elif kind == "speech":
            longest_pause = one_of(rng, 1, 800, 2500)
            words = [self.sounds[self.draw(kind)] for _ in range(one_of(rng, 1, 2, 16, 16))]
            sound = np.concatenate([np.append(w, np.zeros(rng.integers(longest_pause), "f4")) for w in words])
        else:
            sound = self.sounds[self.draw(kind)]
        if kind not in self.synthetic and rng.random() < 0.6:
            sound = resampled(sound, 200 * int(rng.integers(9, 28)), RATE)
        sound = self.excerpt(sound, length)
        return sound + (rms(sound) + 1e-5) * from_db(rng.uniform(-90, -25)) * self.sensors.hiss(length)

    def noise_piece(self, frames: int, kind: str = "") -> Piece:
        sound = self.noise(frames * self.hop, kind)
        if self.rng.random() < 0.2:
            other = self.noise(len(sound))
            sound = sound + other * (rms(sound) / rms(other) * from_db(self.rng.uniform(-20, 0)))
        return self.blank(sound, **dict.fromkeys(self.FRAME_TARGETS[1:], 0.0))

    def telling_level(self, sound: Floats) -> float:
        return rms(Bandpass(self.TELLING_BAND_HZ, RATE).push(sound))

    def mix(self, piece: Piece, other: Floats, level_db: float) -> None:
        scale = min(
            self.telling_level(piece.sound) / self.telling_level(other), 10 * rms(piece.sound) / rms(other)
        )
        piece.sound += other * (scale * from_db(level_db))

    def disturb(self, piece: Piece) -> None:
        rng, length = self.rng, len(piece.sound)
        if self.chance("drowned"):
            self.mix(piece, self.noise(length, one_of(rng, "air", "air", "handling")), rng.uniform(3, 12))
            piece.labels, piece.bags = {"unjudgeable": 1}, []
            for name in self.LOST_WHEN_DROWNED:
                piece.targets[name][:] = np.nan
        elif self.chance("interference"):
            other = self.body_interference(length) if rng.random() < 0.4 else self.noise(length)
            self.mix(piece, other, rng.uniform(-28, -6))

    def piece(self, frames: int) -> Piece:
        known = {*self.pools, "noise", "textbook"}
        kind = self.pick({kind: share for kind, share in self.recipe.shares.items() if kind in known})
        piece = self.noise_piece(frames) if kind == "noise" else self.body_piece(kind, frames)
        if self.chance("sensor"):
            piece.sound = self.sensors.record(piece.sound)
        return piece

    def lift(self, frames: int) -> Piece:
        """What is heard between two placements."""
        piece = self.noise_piece(frames, one_of(self.rng, "handling", "handling", "air", "speech", "esc"))
        if self.rng.random() < 0.15:
            piece.sound[:] = 0
        elif frames > 40 and self.rng.random() < 0.65:  # it scrapes off the skin, crosses the air, and lands
            air = self.noise(len(piece.sound), "air")
            piece.sound = air * np.float32(from_db(self.rng.uniform(-45, -18)) / rms(air))
            for at_end in (False, True):
                scrape = self.noise(round(self.rng.uniform(0.08, 0.5) * RATE), "handling")
                lay(
                    piece.sound,
                    at_end * (len(air) - len(scrape)),
                    scrape / rms(scrape) * np.hanning(len(scrape)),
                )
            piece.level_db = self.rng.uniform(0, 12)
        return piece

    def scene(self) -> Scene:
        rng, frames = self.rng, self.recipe.scene_frames
        if self.chance("move"):
            pieces = [self.piece(int(rng.integers(50, frames // 2)))] if rng.random() < 0.7 else []
            pieces.append(self.lift(int(rng.integers(10, 150))))
        else:
            pieces = [self.piece(frames)]
        while (missing := frames - sum(len(piece.sound) for piece in pieces) // self.hop) > 0:
            lift_due = np.nan_to_num(pieces[-1].targets["contact"][-1:]).any()
            pieces.append(
                self.lift(min(missing, int(rng.integers(20, 90)))) if lift_due else self.piece(missing)
            )

        level = from_db(rng.uniform(-60, -15))
        sound = np.concatenate(
            [p.sound * (level / rms(p.sound) * from_db(p.level_db + rng.uniform(-10, 10))) for p in pieces]
        )
        margin = (self.specs[0].window - self.hop) // 2  # centres each frame on its row of targets
        padded = np.pad(sound.astype(np.float32), (margin, margin + self.hop), "reflect")
        features = FeatureChain(self.specs, self.recipe.mean_frames, RATE).push(padded)[:frames]
        targets = np.column_stack(
            [np.concatenate([p.targets[name] for p in pieces]) for name in self.FRAME_TARGETS]
        )
        return Scene(features, targets, list(self._bags(pieces, frames - self.recipe.lag_frames)))

    def _bags(self, pieces: list[Piece], usable_frames: int) -> Iterable[Bag]:
        end = 0
        for piece in pieces:
            start, end = end, end + len(piece.sound) // self.hop
            last = min(end, usable_frames)
            for bag in piece.bags:
                if start + bag.start + 5 < last:
                    yield bag._replace(start=start + bag.start, end=min(start + bag.end, last))
            if last - start < 100:
                continue
            # The first part alone is labelled too, so that evidence is sound early on.
            weight = (last - start) / usable_frames
            for label, value in piece.labels.items():
                yield Bag(label, value, start, last, 0.75 * weight)
                yield Bag(label, value, start, (start + last) // 2, 0.25 * weight)
