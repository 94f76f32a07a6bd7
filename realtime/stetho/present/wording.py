"""The words that users read, in one place, so that no screen says more than was heard."""

from collections.abc import Iterator, Mapping
from typing import Any

from stetho.findings import MODES, kind_of
from stetho.results import Finding

NOT_A_MEDICAL_DEVICE = "For research and teaching. Not a medical device."
DOES_NOT_RULE_OUT = "This does not rule out disease."

_STRONG = 0.9
SIGNS = {"present": "▲", "absent": "○", "unsure": "?"}
QUALITY_NAMES = {"good": "good", "poor": "poor", "no_signal": "no signal"}


def verdict_text(name: str, verdict: str) -> str:
    kind = kind_of(name)
    words = kind.words
    return {
        "present": f"{words} heard",
        "absent": f"no {words} heard",
        "unsure": kind.unjudged or f"{words}: unsure",
    }[verdict]


def probability_text(probability: float) -> str:
    """Never 0% or 100%: no model has earned those."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def details_text(name: str, finding: Finding) -> str:
    forms, details = kind_of(name).details, dict(finding.details)
    if details.get("phase") == "systolic" and "timing" in details:
        del details["phase"]  # the timing names it
    caveat = kind_of(name).caveat if finding.verdict == "present" else ""
    parts = [
        *(forms.get(key, "{}").format(value) for key, value in details.items()),
        caveat[:1].lower() + caveat[1:-1],
    ]
    return ", ".join(filter(None, parts))


def strength_text(name: str, finding: Finding) -> str:
    """An unsure finding shows no number."""
    if finding.verdict == "unsure":
        return ""
    if not kind_of(name).calibrated:
        return (
            ""
            if finding.verdict == "absent"
            else f"{'strong' if finding.probability >= _STRONG else 'weak'} evidence"
        )
    of_what = f" of {kind_of(name).words}" if finding.verdict == "absent" else ""
    return f"probability{of_what} {probability_text(finding.probability)}"


def finding_text(name: str, finding: Finding) -> str:
    """Such as "murmur heard (probability 96%; holosystolic, loud)"."""
    notes = "; ".join(filter(None, [strength_text(name, finding), details_text(name, finding)]))
    return verdict_text(name, finding.verdict) + (notes and f" ({notes})")


def rate_text(mode: str, rate_per_min: float | None) -> str:
    return "not measured" if rate_per_min is None else f"{rate_per_min:.0f} {MODES[mode].rate_unit}"


def caveats(findings: Mapping[str, Finding], experimental: str | None = None) -> list[str]:
    any_absent = any(finding.verdict == "absent" for finding in findings.values())
    return [DOES_NOT_RULE_OUT] * any_absent + ([experimental] if experimental else [])


def intervals_text(summary: Mapping[str, Any]) -> str:
    if summary.get("systolic_interval_s") is None:
        return ""
    text = f"systole {summary['systolic_interval_s']:.2f} s, diastole {summary['diastolic_interval_s']:.2f} s"
    variation_ms = summary["beat_variation_ms"]
    return text if variation_ms is None else f"{text}, beat-to-beat variation {variation_ms:.0f} ms"


def summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    """From a summary's JSON form."""

    def findings_of(part: Mapping[str, Any]) -> dict[str, Finding]:
        return {name: Finding(**found) for name, found in part["findings"].items()}

    mode, findings, placements = summary["mode"], findings_of(summary), summary["placements"]
    quality = QUALITY_NAMES[summary["quality"]]
    yield f"{summary.get('source') or summary['file']}: {summary['duration_s']:.1f} s, {mode} mode, quality {quality}"
    yield from (f"  {finding_text(name, found)}" for name, found in findings.items())
    rate = f"{MODES[mode].rate_name.lower()} {rate_text(mode, summary[MODES[mode].rate_key])}"
    yield f"  {'; '.join(filter(None, [rate, intervals_text(summary)]))}"
    for number, placement in enumerate(placements if len(placements) > 1 else [], 1):
        heard = ", ".join(finding_text(name, found) for name, found in findings_of(placement).items())
        yield f"  placement {number}, {placement['start_s']:.0f} to {placement['end_s']:.0f} s: {heard}"
    yield from (
        f"  {note}"
        for note in (*summary["advice"], *summary["remarks"], *caveats(findings, summary["experimental"]))
    )


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def is_marginal(finding: Finding) -> bool:
    """Heard, but not plainly."""
    return finding.verdict == "present" and finding.probability < _STRONG
