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
    quoted: dict[str, str]
    """The figures of its model that a report quotes, and the words for them."""
    series: tuple[str, ...] = ()
    """Those of its fields that are lists."""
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
    calibrated: bool = True
    """Whether its probability holds on other people and devices. If not, people are shown only a coarse strength."""
    unjudged: str = ""
    """Its words for `unsure`, if it has its own."""
    caveat: str = ""
    """What must be said beside it when it is heard."""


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
        series=("beat_intervals_s",),
        marks={"S1": "S1", "S2": "S2"},
        needed_hz=(100, 400),
        shown_hz=(25.0, 800.0),
        site_s=8,
        quoted={
            "Murmur, recordings: sensitivity": "Children's recordings with a murmur in which it was heard",
            "Murmur recordings called absent": "… in which it said that none was heard",
            "Murmur-free recordings called present": "Children's recordings without a murmur in which it reported one",
            "Adult murmur, unseen source: sensitivity": "Adults with valve disease in whom it heard a murmur",
            "Fibrillation's intervals flagged, in 20 s": "Simulated irregular rhythms that it heard, in 20 s",
            "Children flagged as irregular": "Children's recordings in which it reported an irregular rhythm",
        },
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
        marks={"voice": "v", "cough": "!"},
        needed_hz=(200, 800),
        shown_hz=(100.0, 1600.0),
        site_s=12,
        quoted={
            "SPRSound recordings, wheeze: sensitivity": "Children's recordings with a wheeze in which it was heard",
            "SPRSound recordings, wheeze: specificity": "… without a wheeze in which it said that none was heard",
            "SPRSound recordings, crackles: sensitivity": "Children's recordings with crackles in which it heard them",
            "SPRSound recordings, crackles: specificity": "… without crackles in which it said that none were heard",
            "Unseen hospital (KAUH), wheeze: sensitivity": "Wheezes heard at another hospital, mostly in adults",
            "Unseen hospital (KAUH), crackles: sensitivity": "Crackles heard in those patients",
        },
        least_rate_hz=2000,
    ),
}
DEFAULT_MODE, BOTH = next(iter(MODES)), "both"

_DETECTORS = "stetho.analysis.detectors"
_SHARE = {"time_share": "{:.0%} of the time"}
FINDINGS = {
    "murmur": FindingKind("heart", "murmur", f"{_DETECTORS}.murmur:Murmur", "~"),
    "irregular_rhythm": FindingKind(
        "heart",
        "irregular rhythm",
        f"{_DETECTORS}.rhythm:Rhythm",
        optional=True,
        calibrated=False,
        unjudged="rhythm not judged",
        caveat="Only an ECG can tell what it is.",
    ),
    "wheeze": FindingKind(
        "lung",
        "wheeze",
        f"{_DETECTORS}.wheeze:Wheeze",
        "W",
        {"pitch_hz": "{:.0f} Hz"} | _SHARE,
        whole_rate_hz=4000,
        calibrated=False,
    ),
    "crackles": FindingKind(
        "lung", "crackles", f"{_DETECTORS}.crackles:Crackles", "c", _SHARE, calibrated=False
    ),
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
