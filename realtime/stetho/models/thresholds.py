"""The settings by which a model's outputs become verdicts. A model's file holds them as one flat table."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Thresholds:
    """Evidence is in log-odds."""

    audible: float
    """Above this probability a moment counts towards confirming the organ, and below it against."""
    confirm_s: float
    """Of plainly audible sound before anything is shown, since noise can pass for a body for a moment."""
    lifted_s: float
    """So long without contact ends a placement. A knock is shorter."""
    lost_s: float
    """So long without the organ ends it too: the chestpiece may be anywhere by then."""
    shortest_s: float
    """No verdict comes sooner: it takes a few beats, or one slow breath."""
    early_caution: float
    """The extra evidence that a verdict needs at `shortest_s`, when one odd sound can still sway it."""
    hold: float
    """How far evidence may retreat before a verdict is withdrawn, so that it does not flicker."""
    noisy: float
    """With more evidence than this that clinicians could not judge the sound, nothing is `absent`."""
    contact: float = 0.5
    """Below this probability a moment counts as lifted."""
    crosstalk: float = 0.0
    """The extra evidence that `present` needs where the other organ is loud, since it can pass for a finding."""
    drowned: float = 1.0
    """Where the other organ fills more than this share of the time, nothing is judged at all."""
    plain: float = 0.0
    """Nor is it where the organ is less plain than this: waves, engines and crying come close to breathing."""
    stretch_s: float = 9.6
    """Any stretch of this length is also judged by itself, so that a finding is never averaged away."""
    stretch_doubt: float = 2.0
    """The extra evidence that such a stretch needs, since a long recording has many that could mislead."""
    sound: float = 0.0
    """The least mean probability of an S1 or S2. Fainter ones are the decoder keeping time."""

    @classmethod
    def read(cls, table: dict[str, float]) -> "Thresholds":
        return cls(**{one.name: table[one.name] for one in fields(cls) if one.name in table})


@dataclass(frozen=True)
class FindingThresholds:
    """Stored as NAME_scale and so on. Calibration sets the first four."""

    scale: float
    bias: float
    """The network's evidence times `scale`, plus this, is true log-odds."""
    present: float
    absent: float
    share: float = 0.0
    """How much the time that a sound fills adds to its evidence, so that one stray squeak is not a wheeze."""
    recurring: float = 0.0
    """How much its coming back with each breath or beat adds to its evidence, or its not doing so takes away."""
    event: float = 0.4
    """The probability at which a mark starts."""

    @classmethod
    def read(cls, table: dict[str, float], finding: str) -> "FindingThresholds":
        return cls(
            **{one.name: table[key] for one in fields(cls) if (key := f"{finding}_{one.name}") in table}
        )
