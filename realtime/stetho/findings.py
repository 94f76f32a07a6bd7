"""The one table of modes and findings. The rest of stetho knows them only from here."""

from dataclasses import dataclass, field

from stetho.errors import InvalidValueError


@dataclass(frozen=True)
class Mode:
    organ: str
    """The class that follows its beats or breaths, as `module:Class`."""
    sounds_like: str
    protocol: str
    rate_key: str
    rate_name: str
    rate_unit: str
    rate_loinc: tuple[str, str]
    measures: tuple[str, ...]
    """The summary's other fields that belong to it."""
    marks: dict[str, str]
    """Its events that are no finding, each with its sign in a terminal."""
    needed_hz: tuple[int, int]
    """A device must pass this band."""
    shown_hz: tuple[float, float]
    site_s: int
    """Of good sound, for a site of an examination."""
    least_rate_hz: int = 0
    """Below this sample rate too little of its band is left for any verdict."""
    has_beats: bool = False


@dataclass(frozen=True)
class FindingKind:
    mode: str
    words: str
    detector: str
    """As `module:Class`. Its events, if it has any, bear the finding's name."""
    mark: str = ""
    """The sign of its events in a terminal."""
    details: dict[str, str] = field(default_factory=dict)
    """How each detail that is a number is put in words."""
    whole_rate_hz: int = 0
    """Below this sample rate it may lie above the sound's band, and so is never `absent`."""
    optional: bool = False
    """While unsure it is just not judged: it delays nothing, and leaves nothing incomplete."""


MODES = {
    "heart": Mode(
        organ="stetho.analysis.heart:Heart",
        sounds_like="a heart",
        protocol="heart",
        rate_key="heart_rate_bpm",
        rate_name="Heart rate",
        rate_unit="bpm",
        rate_loinc=("8867-4", "Heart rate"),
        measures=("systolic_interval_s", "diastolic_interval_s", "beat_variation_ms"),
        marks={"S1": "S1", "S2": "S2"},
        needed_hz=(100, 400),
        shown_hz=(25.0, 800.0),
        site_s=8,
        has_beats=True,
    ),
    "lung": Mode(
        organ="stetho.analysis.lung:Lung",
        sounds_like="breathing",
        protocol="lungs",
        rate_key="breath_rate_per_min",
        rate_name="Breath rate",
        rate_unit="a minute",
        rate_loinc=("9279-1", "Respiratory rate"),
        measures=(),
        marks={},
        needed_hz=(200, 800),
        shown_hz=(100.0, 1600.0),
        site_s=12,
        least_rate_hz=2000,
    ),
}
DEFAULT_MODE, BOTH = next(iter(MODES)), "both"

_DETECTORS = "stetho.analysis.detectors"
_SHARE = {"time_share": "{:.0%} of the time"}
FINDINGS = {
    "murmur": FindingKind("heart", "murmur", f"{_DETECTORS}.murmur:Murmur", "~"),
    "wheeze": FindingKind(
        "lung",
        "wheeze",
        f"{_DETECTORS}.wheeze:Wheeze",
        "W",
        {"pitch_hz": "{:.0f} Hz"} | _SHARE,
        whole_rate_hz=4000,
    ),
    "crackles": FindingKind("lung", "crackles", f"{_DETECTORS}.lung_sound:LungSound", "c", _SHARE),
}


def kind_of(name: str, mode: str = "") -> FindingKind:
    """A user's own label is a finding too, with a verdict and nothing else."""
    kind = FINDINGS.get(name)
    return (
        kind
        if kind and mode in ("", kind.mode)
        else FindingKind(mode, name, f"{_DETECTORS}.network:NetworkDetector")
    )


def modes_in(mode: str) -> tuple[str, ...]:
    if mode not in (*MODES, BOTH):
        raise InvalidValueError(f"mode must be one of {', '.join(map(repr, (*MODES, BOTH)))}, not {mode!r}")
    return tuple(MODES) if mode == BOTH else (mode,)


def findings_of(mode: str) -> list[str]:
    return [name for name, kind in FINDINGS.items() if kind.mode == mode]


def marks_of(mode: str) -> dict[str, str]:
    """Every type of event in a mode, with its sign."""
    return MODES[mode].marks | {
        name: FINDINGS[name].mark for name in findings_of(mode) if FINDINGS[name].mark
    }
