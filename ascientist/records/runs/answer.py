"""A finding's question and its answer in words, computed from the stored result.

A plan's title and prose have no part in either, since nothing tests them.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.checks import CheckName, holding_back
from ascientist.records.runs.claim_answers import claim_evidence, claim_question, claim_reason
from ascientist.records.runs.finding import ClaimResult, Finding
from ascientist.text import joined

MOST_CLAIMS = 3  # an answer to more only counts their outcomes


class _Outcome(NamedTuple):
    alone: str  # as the answer to a plan's only claim
    of_one: str  # after "claim 2"
    of_many: str  # after "3 claims"


_YES = _Outcome("Yes", "holds", "hold")
_NO = _Outcome("No", "does not hold", "do not hold")
_TOO_SMALL = _Outcome("Not by enough", "falls short", "fall short")
_PERHAPS_TOO_SMALL = _Outcome("Perhaps not by enough", "may fall short", "may fall short")
_TOO_CLOSE = _Outcome("Too close to call", "is too close to call", "are too close to call")
_UNKNOWN = _Outcome("These results cannot say", "cannot be decided", "cannot be decided")

_FAILED: dict[CheckName, str] = {
    "fresh": "its data had been seen before the full stage",
    "audited": "the audit found a fault",
    "scored": "the conditions were not all scored in the same way",
    "nontrivial": "it does not clearly beat a guess that learns nothing",
    "fair": "the two sides did not get the same tuning or work",
    "attributed": "the gain was not traced to its mechanism",
    "challenged": "it fell to a rival",
}
_NOT_DONE: dict[CheckName, str] = {
    "fresh": "nothing shows that its data were fresh",
    "audited": "the audit is incomplete",
    "fair": "nothing shows that the comparison was fair",
    "challenged": "it has yet to pass a challenge",
}


def question(plan: Plan) -> str:
    """Asks what the plan's claims test, so that the answer's "yes" or "no" can mean only one thing."""
    if not plan.claims:
        return "What do the trials show?"
    if len(plan.claims) == 1:
        return claim_question(plan, plan.claims[0])
    if len(plan.claims) > MOST_CLAIMS:
        return f"Do the plan's {len(plan.claims)} claims hold?"
    return " ".join(f"({number}) {claim_question(plan, claim)}" for number, claim in enumerate(plan.claims, 1))


class Answer(NamedTuple):
    lead: str
    evidence: list[str]  # one for each claim, or one that counts them
    caution: str  # what a reader must know before relying on it, if anything


def answer(plan: Plan, finding: Finding, stage: StageName) -> str:
    """Gives the result, then its evidence, then what a reader must know before relying on it. It is plain text."""
    lead, evidence, caution = answer_in_parts(plan, finding, stage)
    return _together(lead, *evidence, caution)


def answer_in_parts(plan: Plan, finding: Finding, stage: StageName) -> Answer:
    if not plan.claims:
        return Answer("There is no yes or no.", [], "The plan is exploratory: it measures, and makes no claim.")
    if not finding.claims:
        return Answer("No answer.", [], "The run has no result.")
    lead, caution = _set_aside(finding) if finding.blocked else _standing(finding, stage)
    simulated = "The data were simulated." if finding.simulated else ""
    return Answer(lead, _evidence(plan, finding), _together(caution, simulated))


def claim_answer(plan: Plan, finding: Finding, number: int) -> str:
    """Says what became of one of the claims, which are numbered from 1. A blocked finding's neither hold nor fail."""
    claim, is_one_of_several = finding.claims[number - 1], len(finding.claims) > 1
    if finding.blocked:
        opening = "at first" if _only_fell(finding) else "as measured"
        return claim_evidence(plan, claim, f"for claim {number}" if is_one_of_several else opening)
    outcome = f"Claim {number} {_outcome(claim).of_one}." if is_one_of_several else ""
    return _together(outcome, claim_evidence(plan, claim), claim_reason(plan, claim))


def _together(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _only_fell(finding: Finding) -> bool:
    return all(flag.check == "rival" for flag in finding.flags if flag.severity == "block")


def _set_aside(finding: Finding) -> tuple[str, str]:
    if any(flag.check == "veto" for flag in finding.flags):
        return "No answer: a researcher vetoed this finding.", "Do not rely on it."
    if _only_fell(finding):
        what = "That" if len(finding.claims) == 1 else "At least one claim"
        return "Not once it was challenged.", f"{what} did not stand up to a fairer test."
    return "No answer: the audit blocked this run.", "Do not rely on it."


def _standing(finding: Finding, stage: StageName) -> tuple[str, str]:
    lead = _lead(finding.claims)
    if stage != "full":
        return f"In the pilot, {lead.lower()}.", "Only the full stage can settle it."
    if finding.verdict == "support" and not finding.established:
        return "Yes, but it is not established.", _held_back(finding)
    is_partial = finding.verdict != "support" and any(claim.confirmed for claim in finding.claims)
    return f"{lead}.", "A finding is established only when all its claims hold." if is_partial else ""


def _outcome(claim: ClaimResult) -> _Outcome:
    low, high = claim.ci
    is_real = low is not None and low > 0
    if claim.verdict == "support":
        return _YES
    if claim.verdict == "reject":
        return _TOO_SMALL if is_real else _NO
    if low is None or high is None:
        return _UNKNOWN
    return _PERHAPS_TOO_SMALL if is_real and claim.estimate < claim.min_effect else _TOO_CLOSE


def _lead(claims: Sequence[ClaimResult]) -> str:
    outcomes = set(map(_outcome, claims))
    verdicts = {claim.verdict for claim in claims}
    if len(outcomes) == 1:
        return outcomes.pop().alone
    if "support" in verdicts:
        return "Only in part"
    if verdicts == {"inconclusive"}:
        return _TOO_CLOSE.alone
    return _NO.alone if verdicts == {"reject"} else "No claim was shown to hold"


def _evidence(plan: Plan, finding: Finding) -> list[str]:
    claims = finding.claims
    if len(claims) <= MOST_CLAIMS:
        return [claim_answer(plan, finding, number) for number in range(1, len(claims) + 1)]
    if finding.blocked:
        return []
    tally = Counter(map(_outcome, claims)).most_common()
    if len(tally) == 1:
        return [f"All {len(claims)} claims {tally[0][0].of_many}."]
    counts = [f"{times} {outcome.of_one if times == 1 else outcome.of_many}" for outcome, times in tally]
    return [f"Of {len(claims)} claims, {joined(counts)}."]


def _held_back(finding: Finding) -> str:
    """Says why a confirmed finding is not established. One that was judged apart from a run has no such checks."""
    held = holding_back(finding.checks)
    if {check.name for check in held if check.status == "not_done"} >= {"fresh", "audited", "fair"}:
        return "An earlier release judged it, without today's checks."
    if finding.claims[0].outcome and [check.name for check in held] == ["challenged"]:
        return held[0].message  # a claim about rows meets other analyses, and no rival
    reasons = [(_FAILED if check.status == "failed" else _NOT_DONE)[check.name] for check in held]
    words = ", and ".join(reasons) if len(reasons) < 3 else joined(reasons)
    return f"{words[0].upper()}{words[1:]}." if words else ""
