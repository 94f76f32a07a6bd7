"""What the Analyzer reports, and its JSON form."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from stetho.advice import Advice, codes_of, sentence
from stetho.findings import MODES, kind_of

if TYPE_CHECKING:
    from pandas import DataFrame

    from stetho.arrays import Floats

SCHEMA = 1
Details = dict[str, str | float]
Verdict = Literal["present", "absent", "unsure"]
Quality = Literal["good", "poor", "no_signal"]


def combine_verdicts(verdicts: Iterable[Verdict]) -> Verdict:
    """For the placements in one stream: present at any, else absent at more than half, else unsure."""
    counts = Counter(verdicts)
    if counts["present"]:
        return "present"
    return "absent" if 2 * counts["absent"] > counts.total() else "unsure"


def required(findings: "Mapping[str, Finding]") -> "list[Verdict]":
    """The verdicts that a complete result needs: all but those of optional findings."""
    return [found.verdict for name, found in findings.items() if not kind_of(name).optional]


def gravest(verdicts: Iterable[Verdict]) -> Verdict:
    """For a patient's sites, or a site's findings: present at any, else absent at every one, else unsure."""
    return min(verdicts, key=("present", "unsure", "absent").index, default="unsure")


class Event(NamedTuple):
    """A sound: S1, S2, murmur, wheeze, crackles, voice or cough. Times are seconds from the start."""

    type: str
    start_s: float
    end_s: float
    pitch_hz: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Its JSON form."""
        times = {"type": self.type, "start_s": self.start_s, "end_s": self.end_s}
        return times if self.pitch_hz is None else times | {"pitch_hz": self.pitch_hz}


@dataclass(frozen=True, slots=True)
class Finding:
    """A `verdict` of present, absent or unsure, its `probability`, and from when it stood. Absent rules out nothing."""

    verdict: Verdict
    probability: float
    decided_at_s: float | None = None
    details: Details = field(default_factory=dict)
    """For a finding that is present: a murmur's phase, timing and loudness, a wheeze's pitch and so on."""


def withdrawn(findings: dict[str, Finding], names: Iterable[str]) -> dict[str, Finding]:
    """Those of `names` that were `absent` become `unsure`."""
    absent = (name for name in names if findings[name].verdict == "absent")
    return findings | {name: Finding("unsure", findings[name].probability) for name in absent}


@dataclass(frozen=True, slots=True)
class Placement:
    """One stay of the chestpiece at one site."""

    start_s: float
    end_s: float
    heard_s: float
    noisiness: float
    """From 0 to 1: how much it sounds like the recordings that clinicians could not judge."""
    findings: dict[str, Finding]


@dataclass(frozen=True, slots=True)
class Summary:
    """What was heard in a whole recording or stream: `findings` by name, rates, `events` and `quality`.

    A figure that could not be measured is None. In Jupyter it shows itself, with its sound.
    """

    file: str | None
    mode: str
    duration_s: float
    quality: Quality
    advice: list[str]
    findings: dict[str, Finding]
    placements: list[Placement]
    events: list[Event] = field(repr=False)
    model: str
    experimental: str | None = None
    """The caveat of a model that is not a shipped one."""
    heart_rate_bpm: float | None = None
    systolic_interval_s: float | None = None
    diastolic_interval_s: float | None = None
    beat_variation_ms: float | None = None
    breath_rate_per_min: float | None = None
    beat_intervals_s: list[list[float]] = field(default_factory=list, repr=False)
    """Each unbroken run of sure beats, as the time from one to the next."""
    advice_codes: list[Advice] = field(default_factory=list)
    channel: int = 1
    """Counted from 1."""
    remarks: list[str] = field(default_factory=list)
    """What a reader must know about the file or the stream."""
    # Fields that are not compared say where its sound is, and are no part of its JSON form.
    opened_with: tuple[int | None, str | None] = field(default=(None, None), compare=False, repr=False)
    """The rate and format that were given for its file."""
    sound: "tuple[Floats, int] | None" = field(default=None, compare=False, repr=False)
    """The samples and their rate, if they came from an array or an open file."""

    def beats(self) -> "DataFrame":
        """A pandas DataFrame with a row for each beat: the times of S1 and S2, and whether a murmur is marked in it.

        `systole_s`, `diastole_s`, `interval_s` and `rate_bpm` are NaN unless the beat was timed surely.
        """
        return resolve_name("stetho.notebook.tables:beat_table")(self)

    def _repr_html_(self) -> str:
        return resolve_name("stetho.notebook.display:summary_html")(self)

    @property
    def rate_per_min(self) -> float | None:
        """The heart rate or the breath rate, whichever the mode measures."""
        return getattr(self, MODES[self.mode].rate_key)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Summary":
        """The reverse of `to_dict`. It raises KeyError, TypeError or ValueError for anything else."""

        def findings(part: dict[str, Any]) -> dict[str, Finding]:
            found = {name: Finding(**values) for name, values in part["findings"].items()}
            if not all(f.verdict in get_args(Verdict) and 0 <= f.probability <= 1 for f in found.values()):
                raise ValueError("not a verdict")
            return found

        if (
            stored["schema"] != SCHEMA
            or stored["quality"] not in get_args(Quality)
            or stored["mode"] not in MODES
        ):
            raise ValueError("not a summary")
        mode = stored["mode"]
        codes = list(map(Advice, stored.get("advice_codes", codes_of(stored["advice"], mode))))
        parts: dict[str, Any] = {
            "advice_codes": codes,
            "advice": [sentence(code, mode, finished=True) for code in codes],
            "remarks": list(map(str, stored.get("remarks", []))),
            "beat_intervals_s": [list(map(float, run)) for run in stored.get("beat_intervals_s", [])],
            "duration_s": float(stored["duration_s"]),
            "findings": findings(stored),
            "placements": [Placement(**site | {"findings": findings(site)}) for site in stored["placements"]],
            "events": [
                Event(e["type"], float(e["start_s"]), float(e["end_s"]), e.get("pitch_hz"))
                for e in stored["events"]
            ],
        }
        return cls(
            **{one.name: stored[one.name] for one in fields(cls) if one.compare and one.name in stored}
            | parts
        )

    def doubting(self, names: Iterable[str], why: Advice, remark: str) -> "Summary":
        """With none of those findings `absent`."""
        if (findings := withdrawn(self.findings, names)) == self.findings:
            return self
        advice = {"advice_codes": [why], "advice": [sentence(why, self.mode, finished=True)]}
        return replace(self, findings=findings, remarks=[*self.remarks, remark], **advice)  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """Its JSON form, as `--json` prints it."""
        values = as_plain(self)
        for other in (mode for name, mode in MODES.items() if name != self.mode):
            values = {
                key: value
                for key, value in values.items()
                if key not in (other.rate_key, *other.measures, *other.series)
            }
        values["events"] = values.pop("events")  # the long list reads best last
        return {"type": "summary", "schema": SCHEMA, **values}


@dataclass(frozen=True, slots=True)
class Status:
    """How things stand at the current placement."""

    quality: Quality
    advice: tuple[str, ...]
    findings: dict[str, Finding]
    rate_per_min: float | None = None
    placement: int | None = None
    """Counted from 1; None between placements."""
    heard_s: float = 0.0
    progress: float = 0.0
    """From 0 to 1: how near the evidence is to a verdict on every finding."""
    advice_codes: tuple[Advice, ...] = ()
    lifted: bool = False
    """Whether the chestpiece is off the body. A placement can also end without that, in noise or by sliding."""
    recent_intervals_s: tuple[float, ...] = ()
    """From beat to beat, for a plot."""


@dataclass(slots=True)
class Update:
    """What one block of sound brought."""

    mode: str
    time_s: float
    """The audio time at the end of the block."""
    samples: "Floats"
    events: list[Event]
    status: Status
    # The rest is filled in by the pipeline, which knows the source.
    gap_samples: int = 0
    """Samples lost just before this block."""
    reconnected: bool = False
    captured_at: float | None = None
    notices: tuple[str, ...] = ()
    """Faults of the source or a sink that still stand."""
    channel: int = 1
    beside: "tuple[Update, ...]" = ()
    """With both modes at once, this is the update of the organ that is heard, and here is the other's."""

    @property
    def quality(self) -> Quality:
        """good, poor or no_signal."""
        return self.status.quality

    @property
    def advice(self) -> list[str]:
        """What to do now, in sentences."""
        return list(self.status.advice)

    @property
    def advice_codes(self) -> list[Advice]:
        """The same, as codes."""
        return list(self.status.advice_codes)

    @property
    def findings(self) -> dict[str, Finding]:
        """By name, at the current placement."""
        return self.status.findings

    @property
    def heart_rate_bpm(self) -> float | None:
        """Over the last beats. None in lung mode, or when in doubt."""
        return self._rate("heart_rate_bpm")

    @property
    def breath_rate_per_min(self) -> float | None:
        """None in heart mode, or when in doubt."""
        return self._rate("breath_rate_per_min")

    def status_dict(self) -> dict[str, Any]:
        """The `status` line of `--json`."""
        values = as_plain(self.status)
        del values["recent_intervals_s"]
        values[MODES[self.mode].rate_key] = values.pop("rate_per_min")
        return {
            "type": "status",
            "time_s": round(self.time_s, 3),
            "mode": self.mode,
            **values,
            "channel": self.channel,
        }

    def to_dict(self) -> dict[str, Any]:
        """Its JSON form: the `status` line of `--json`, with the events, gap and notices, and without the samples."""
        return self.status_dict() | {
            "type": "update",
            "events": as_plain(self.events),
            "gap_samples": self.gap_samples,
            "reconnected": self.reconnected,
            "notices": list(self.notices),
            "beside": [other.to_dict() for other in self.beside],
        }

    def _rate(self, key: str) -> float | None:
        return self.status.rate_per_min if MODES[self.mode].rate_key == key else None


def as_plain(value: Any) -> Any:
    """A result as the dicts, lists and numbers of its JSON form."""
    if isinstance(value, Event):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {name: as_plain(item) for name, item in value.items()}
    if is_dataclass(value):
        return {one.name: as_plain(getattr(value, one.name)) for one in fields(value) if one.compare}
    return value
