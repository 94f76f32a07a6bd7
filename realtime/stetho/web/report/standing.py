"""What the report's first screen says beyond the verdicts: which are marginal, how far to trust them, what to do."""

from collections.abc import Iterable

from stetho.findings import kind_of
from stetho.present.wording import is_marginal
from stetho.records.takes import SiteResult
from stetho.records.visit import Visit
from stetho.results import Summary
from stetho.web.report.accuracy import trust_sentence
from stetho.web.report.takes import opinions_of


def kept_summaries(results: Iterable[SiteResult]) -> list[Summary]:
    takes = (take for result in results for take in result.takes)
    return [take.summary for take in takes if take.summary and not take.set_aside]


def rests_on_little(results: Iterable[SiteResult], *names: str) -> bool:
    """Whether no take at those sites plainly holds any of the findings. Ask it only of what was heard."""
    found = (summary.findings.get(name) for summary in kept_summaries(results) for name in names)
    return all(is_marginal(one) for one in found if one and one.verdict == "present")


def is_disputed(result: SiteResult) -> bool:
    """Whether a listener disagrees with the model there."""
    return any(
        opinion.disagrees(summary.findings)
        for summary in kept_summaries([result])
        for opinion in opinions_of(summary)[0]
    )


def trust(visit: Visit) -> list[str]:
    """A sentence for each finding that was sought, but for an optional one that was not heard."""
    sentences = (
        trust_sentence(one.name, one.mode, summary.model)
        for one in visit.findings
        if one.verdict == "present" or not kind_of(one.name).optional
        for summary in {summary.model: summary for summary in kept_summaries(visit.results)}.values()
        if summary.mode == one.mode
    )
    return list(dict.fromkeys(sentences))


def next_steps(visit: Visit) -> list[str]:
    heard = [one for one in visit.findings if one.verdict == "present"]
    unjudged = ", ".join(result.site.name for result in visit.results if not result.judged)
    disputed = ", ".join(result.site.name for result in visit.results if is_disputed(result))
    steps = {
        "Have a clinician listen to the patient.": heard,
        "Where the evidence is weak, record again in a quiet room.": any(
            rests_on_little(visit.results, one.name) for one in heard
        ),
        f"Read the opinion of a listener who disagrees, at: {disputed}.": disputed,
        f"Repeat what could not be judged: {unjudged}.": unjudged,
        "With symptoms or any concern, see a clinician whatever this page says.": not heard,
    }
    return [step for step, applies in steps.items() if applies]
