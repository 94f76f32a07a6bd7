"""The recordings of one site, and what they come to."""

import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stetho.findings import findings_of, kind_of
from stetho.records.protocol import ChestSite
from stetho.results import Summary, Verdict, gravest

_ROUNDING_S = 0.05


def holds_sound(path: Path, summary: Summary | None) -> bool:
    """Whether the file still holds as much as the summary was made from."""
    try:
        if not (summary and path.is_file()):
            return False
        with wave.open(str(path)) as wav:  # many times quicker than a decoder, and a list opens every take
            wav.setpos(max(round((summary.duration_s - _ROUNDING_S) * wav.getframerate()), 0))
            return bool(wav.readframes(1))
    except (OSError, EOFError, RuntimeError, OverflowError, ValueError, wave.Error):
        return False


@dataclass(frozen=True)
class Take:
    name: str
    summary: Summary | None
    fault: str = ""
    """What is wrong with its files. It can then show a finding, but not rule one out."""
    counts: bool = True
    """Whether it was whole enough to give the site's result."""
    set_aside: str = ""
    """The user's reason."""

    @property
    def heard(self) -> list[str]:
        findings = self.summary.findings.items() if self.summary else ()
        return [name for name, found in findings if found.verdict == "present"]

    @property
    def standing(self) -> str:
        return f"set aside: {self.set_aside}" if self.set_aside else "counts" if self.counts else "other take"

    def verdict(self, name: str) -> Verdict:
        """What it adds to its site."""
        found = self.summary and not self.set_aside and self.summary.findings.get(name)
        if not found or (found.verdict == "absent" and (self.fault or not self.counts)):
            return "unsure"
        return found.verdict


@dataclass(frozen=True)
class SiteResult:
    site: ChestSite
    takes: Sequence[Take] = ()
    skipped: bool = False
    notes: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """The findings that were sought here."""
        sought = (name for take in self.takes if take.summary for name in take.summary.findings)
        return list(dict.fromkeys(sought)) or findings_of(self.site.mode)

    @property
    def main(self) -> Take | None:
        """The take to show first: one with a finding, else the one that counts, else the last."""
        kept = [take for take in reversed(self.takes) if take.summary and not take.set_aside]
        return max(
            kept,
            key=lambda take: (
                bool(take.heard),
                take.counts and "unsure" not in map(take.verdict, self.needed),
                take.counts,
            ),
            default=None,
        )

    @property
    def summary(self) -> Summary | None:
        return self.main.summary if self.main else None

    @property
    def missing(self) -> str:
        """Why it has no result, if it has none."""
        if any(take.counts and take.fault and not take.set_aside for take in self.takes):
            return "lost"
        return (
            ""
            if any(take.counts or take.heard for take in self.takes if not take.set_aside)
            else "skipped"
            if self.skipped
            else "unfinished"
            if self.takes
            else "not examined"
        )

    def verdict(self, name: str) -> Verdict:
        """A finding in any take counts."""
        verdicts = [take.verdict(name) for take in self.takes]
        return "present" if "present" in verdicts else "absent" if "absent" in verdicts else "unsure"

    @property
    def needed(self) -> list[str]:
        return [name for name in self.names if not kind_of(name).optional]

    @property
    def judged(self) -> bool:
        return "unsure" not in map(self.verdict, self.needed)

    @property
    def gravest_verdict(self) -> Verdict:
        return gravest(map(self.verdict, self.needed))
