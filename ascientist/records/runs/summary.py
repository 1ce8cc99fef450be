"""The few sentences that follow a run's answer, which the terminal, the digest and a notebook's card share."""

from ascientist.records.plans.plan import Plan
from ascientist.records.runs import check_words, headline
from ascientist.records.runs.answer import MOST_CLAIMS, answer_in_parts, claim_answer
from ascientist.records.runs.challenge import Retest, Rival
from ascientist.records.runs.checks import FindingCheck, without_support
from ascientist.records.runs.claim_answers import claim_evidence, claim_question, claim_span
from ascientist.records.runs.claim_remarks import claim_cautions
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.foresight import power_of
from ascientist.records.runs.run import Run
from ascientist.text import count


def in_a_line(run: Run) -> str:
    """Says how a stage ended, with the evidence where there is one claim."""
    if run.status != "completed":
        return run.outcome()
    lead, evidence, caution = answer_in_parts(run.plan, run.finding, run.stage)
    if not evidence:
        return f"{lead} {caution}".strip()
    return f"{lead} {evidence[0]}" if len(evidence) == 1 else lead


def in_a_word(run: Run) -> str:
    """Gives its outcome, such as "established" or "rejected (pilot only)"."""
    if run.status != "completed":
        return run.outcome()
    return headline.outcome(run.verdict, run.finding, run.stage) if run.verdict else "exploratory"


def evidence(run: Run) -> list[str]:
    """Says how sure each claim's result is. Where the answer only counts the claims, it gives each result too."""
    sentences, finding = [], run.finding
    if finding.blocked and len(finding.claims) <= MOST_CLAIMS:
        return []
    for number, claim in enumerate(finding.claims, 1):
        said = certainty(run.plan, claim, finding.blocked)
        if len(finding.claims) > MOST_CLAIMS:
            said = f"{claim_question(run.plan, claim)} {claim_answer(run.plan, finding, number)} {said}"
        sentences.append(_numbered(run, number, said))
    return sentences


def on_its_size(run: Run) -> list[str]:
    """Says whether there are enough trials: after a pilot, and where a full stage left a claim undecided."""
    return [
        _numbered(run, number, f"{power}.")
        for number, claim in enumerate(run.claims, 1)
        if (run.stage != "full" or claim.verdict == "inconclusive") and (power := power_of(run, claim))
    ]


def cautions(run: Run) -> list[str]:
    """Lists the claims' remarks that cannot wait for the report. One that all claims have is given once."""
    of_claims = [list(claim_cautions(claim)) for claim in run.claims]
    sentences = []
    for number, remarks in enumerate(of_claims, 1):
        for remark in remarks:
            is_shared = all(remark in others for others in of_claims)
            sentences.append(remark if is_shared else _numbered(run, number, remark))
    return list(dict.fromkeys(sentences))


def rival_sentences(run: Run, rival: Rival) -> list[str]:
    """Says what became of the finding against the rival, and then what was measured."""
    opening = check_words.rival_result(rival)
    if rival.problem:
        return [opening, rival.problem]
    retests = rival.meeting.retests if rival.meeting else []
    measured = [_numbered(run, retest.claim, _against_the_rival(run, retest)) for retest in retests]
    if rival.outcome == "stands" and rival.kind != "split" and all(map(_has_grown, retests)):
        measured.append("This rival did worse than the baseline that it replaces, so it was no harder test.")
    return [opening, *measured, *filter(None, [rival.remark])]


def checks_that_matter(run: Run) -> list[FindingCheck]:
    """Leaves out those of a pilot, and those that could only weaken a claim where none is supported."""
    if run.stage != "full":
        return []
    return run.checks if any(claim.verdict == "support" for claim in run.claims) else without_support(run.checks)


def certainty(plan: Plan, claim: ClaimResult, blocked: bool = False) -> str:
    """Words the interval and the sample. A blocked finding's interval is no guide to the truth, and is left out."""
    size = count(claim.trials, claim.unit)
    span = "" if blocked else claim_span(plan, claim)
    return f"With 95% confidence, {span} ({size}, {claim.chance()})." if span else f"It rests on {size}."


def _has_grown(retest: Retest) -> bool:
    """An interaction that grows says nothing of which baseline is the better."""
    return retest.result.test != "interaction" and retest.result.estimate > retest.before


def _against_the_rival(run: Run, retest: Retest) -> str:
    return f"{claim_evidence(run.plan, retest.result)} {certainty(run.plan, retest.result)}"


def _numbered(run: Run, number: int, sentence: str) -> str:
    return f"({number}) {sentence}" if len(run.plan.claims) > 1 else sentence
