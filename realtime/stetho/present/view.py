"""What any screen shows, as plain data. A screen draws it, and decides nothing."""

from dataclasses import dataclass, field

from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.results import Finding, Update, Verdict


@dataclass(frozen=True)
class FindingView:
    name: str
    verdict: Verdict
    sign: str
    headline: str
    strength: str
    note: str

    @classmethod
    def of(cls, name: str, finding: Finding) -> "FindingView":
        verdict = finding.verdict
        note = wording.DOES_NOT_RULE_OUT if verdict == "absent" else wording.details_text(name, finding)
        return cls(
            name,
            verdict,
            wording.SIGNS[verdict],
            wording.verdict_text(name, verdict),
            wording.strength_text(name, finding),
            note,
        )


@dataclass(frozen=True)
class OrganView:
    mode: str
    rate_name: str
    rate_unit: str
    rate: float | None
    findings: list[FindingView]
    """In the model's order; of more than three, the likeliest first."""
    quality: str
    advice: list[str]
    placement: int | None
    heard_s: float
    progress: float
    intervals_s: tuple[float, ...]
    """From each recent sure beat to the next."""

    @classmethod
    def of(cls, update: Update) -> "OrganView":
        mode, status, findings = MODES[update.mode], update.status, list(update.findings.items())
        if len(findings) > 3:
            findings.sort(key=lambda pair: (kind_of(pair[0]).optional, -pair[1].probability))
        return cls(
            update.mode,
            mode.rate_name,
            mode.rate_unit,
            status.rate_per_min,
            [FindingView.of(*pair) for pair in findings],
            wording.QUALITY_NAMES[status.quality],
            update.advice,
            status.placement,
            status.heard_s,
            status.progress,
            status.recent_intervals_s,
        )


@dataclass(frozen=True)
class SiteView:
    name: str
    mode: str
    hint: str
    side: str
    x: int | None
    y: int | None
    sign: str
    result: str
    takes: list[str]
    """Those that can still be set aside, with any that holds a finding last."""


@dataclass(frozen=True)
class ExamView:
    sites: list[SiteView]
    headlines: list[str]
    index: int
    reviewing: bool
    instruction: str
    progress: float
    retake_reason: str
    last_result: str


@dataclass(frozen=True)
class View:
    title: str
    commands: list[str]
    time_s: float = 0.0
    organs: list[OrganView] = field(default_factory=list)
    """The one that is heard comes first. There is none until sound arrives."""
    notices: list[str] = field(default_factory=list)
    level_db: float | None = None
    latency_s: float | None = None
    lost_samples: int = 0
    exam: ExamView | None = None
