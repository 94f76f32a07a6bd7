"""What any screen shows, as plain data. A screen draws it, and decides nothing."""

from dataclasses import dataclass, field

from stetho.advice import Advice
from stetho.findings import MODES, kind_of
from stetho.present import wording
from stetho.results import Finding, Status, Summary, Update, Verdict


@dataclass(frozen=True)
class FindingView:
    name: str
    verdict: Verdict
    sign: str
    headline: str
    strength: str
    note: str
    optional: bool
    """If so, being unsure of it asks for nothing."""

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
            kind_of(name).optional,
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
    troubled: bool
    """Whether the advice asks for more than patience."""

    @classmethod
    def of(cls, update: Update) -> "OrganView":
        return cls._of(update.mode, update.status)

    @classmethod
    def _of(cls, name: str, status: Status) -> "OrganView":
        mode, findings = MODES[name], list(status.findings.items())
        if len(findings) > 3:
            findings.sort(key=lambda pair: (kind_of(pair[0]).optional, -pair[1].probability))
        return cls(
            name,
            mode.rate_name,
            mode.rate_unit,
            status.rate_per_min,
            [FindingView.of(*pair) for pair in findings],
            wording.QUALITY_NAMES[status.quality],
            list(status.advice),
            status.placement,
            status.heard_s,
            status.progress,
            status.recent_intervals_s,
            any(code != Advice.KEEP_LISTENING for code in status.advice_codes),
        )

    @classmethod
    def of_summary(cls, summary: Summary) -> "OrganView":
        """For sound that has ended: all of its placements together."""
        heard_s = sum(placement.heard_s for placement in summary.placements)
        status = Status(
            summary.quality, tuple(summary.advice), summary.findings, summary.rate_per_min, None, heard_s, 1.0
        )
        return cls._of(summary.mode, status)


@dataclass(frozen=True)
class TakeView:
    name: str
    result: str
    counts: bool
    set_aside: str
    """The user's reason."""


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
    verdict: Verdict | None
    """The gravest. None until the site has a take."""
    every_take: list[TakeView]
    notes: list[str]


@dataclass(frozen=True)
class ExamView:
    sites: list[SiteView]
    findings: list[FindingView]
    """Over all the sites."""
    caveat: str
    index: int
    reviewing: bool
    instruction: str
    progress: float
    retake_reason: str
    last_result: str
    wants_contact: bool
    taking: bool
    draft: tuple[int, str] | None
    """The site and the text of a note that is being typed."""

    @property
    def headlines(self) -> list[str]:
        return [f"{finding.headline}. {finding.note}".strip() for finding in self.findings]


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
