"""What the report's first screen says beyond the verdicts: which are marginal, how far to trust them, what to do."""

from stetho.findings import kind_of
from stetho.present.wording import is_marginal
from stetho.records.visit import Overall, Visit
from stetho.results import Summary
from stetho.web.report.accuracy import trust_sentence


def kept_summaries(visit: Visit) -> list[Summary]:
    takes = (take for result in visit.results for take in result.takes)
    return [take.summary for take in takes if take.summary and not take.set_aside]


def rests_on_little(visit: Visit, overall: Overall) -> bool:
    """Whether it was heard, but plainly in no take."""
    found = (summary.findings.get(overall.name) for summary in kept_summaries(visit))
    heard = (one for one in found if one and one.verdict == "present")
    return overall.verdict == "present" and all(is_marginal(one) for one in heard)


def trust(visit: Visit) -> list[str]:
    """A sentence for each finding that was sought, but for an optional one that was not heard."""
    sentences = (
        trust_sentence(one.name, one.mode, summary.model)
        for one in visit.findings
        if one.verdict == "present" or not kind_of(one.name).optional
        for summary in {summary.model: summary for summary in kept_summaries(visit)}.values()
        if summary.mode == one.mode
    )
    return list(dict.fromkeys(sentences))


def next_steps(visit: Visit) -> list[str]:
    heard = [one for one in visit.findings if one.verdict == "present"]
    unjudged = ", ".join(result.site.name for result in visit.results if not result.judged)
    steps = {
        "Have a clinician listen to the patient.": heard,
        "Where the evidence is weak, record again in a quiet room.": any(
            rests_on_little(visit, one) for one in heard
        ),
        f"Repeat what could not be judged: {unjudged}.": unjudged,
        "With symptoms or any concern, see a clinician whatever this page says.": not heard,
    }
    return [step for step, applies in steps.items() if applies]
