"""A finding's question and its answer in words, computed from the stored result.

A plan's title and prose have no part in either, since nothing tests them.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.runs.checks import CheckName, holding_back
from ascientist.records.runs.claim_answers import claim_evidence, claim_question, claim_reason
from ascientist.records.runs.finding import ClaimResult, Finding, has_fallen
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


def answer(plan: Plan, finding: Finding, stage: StageName) -> str:
    """Gives the result, then its evidence, then what a reader must know before relying on it. It is plain text."""
    return " ".join(answer_parts(plan, finding, stage)).strip()


def answer_parts(plan: Plan, finding: Finding, stage: StageName) -> tuple[str, str]:
    """Gives the answer's first sentence and the rest, for a page that sets them apart."""
    if not plan.claims:
        return "There is no yes or no.", "The plan is exploratory: it measures, and makes no claim."
    if not finding.claims:
        return "No answer.", "The run has no result."
    lead, sentences = _set_aside(plan, finding) if finding.blocked else _standing(plan, finding, stage)
    if finding.simulated:
        sentences.append("The data were simulated.")
    return lead, " ".join(filter(None, sentences))


def _set_aside(plan: Plan, finding: Finding) -> tuple[str, list[str]]:
    if any(flag.check == "veto" for flag in finding.flags):
        lead, opening, ending = "No answer: a researcher vetoed this finding.", "as measured", "Do not rely on it."
    elif has_fallen(finding.flags) and all(flag.check == "rival" for flag in finding.flags if flag.severity == "block"):
        lead, opening, ending = "Not once it was challenged.", "at first", "That did not stand up to a fairer test."
    else:
        lead, opening, ending = "No answer: the audit blocked this run.", "as measured", "Do not rely on it."
    shown = finding.claims if len(finding.claims) <= MOST_CLAIMS else []
    if len(finding.claims) > 1 and opening == "at first":
        ending = "A claim that had held did not stand up to a fairer test."
    evidence = [claim_evidence(plan, claim, "" if place else opening) for place, claim in enumerate(shown)]
    return lead, [*evidence, ending]


def _standing(plan: Plan, finding: Finding, stage: StageName) -> tuple[str, list[str]]:
    claims = finding.claims
    lead = _lead(claims)
    sentences = _evidence(plan, claims)
    if stage != "full":
        return f"In the pilot, {lead.lower()}.", [*sentences, "Only the full stage can settle it."]
    if finding.verdict == "support" and not finding.established:
        return "Yes, but it is not established.", [*sentences, _held_back(finding)]
    return f"{lead}.", sentences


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


def _evidence(plan: Plan, claims: Sequence[ClaimResult]) -> list[str]:
    if len(claims) == 1:
        return [claim_evidence(plan, claims[0]), claim_reason(plan, claims[0])]
    if len(claims) > MOST_CLAIMS:
        tally = Counter(map(_outcome, claims)).most_common()
        if len(tally) == 1:
            return [f"All {len(claims)} claims {tally[0][0].of_many}."]
        counts = [f"{times} {outcome.of_one if times == 1 else outcome.of_many}" for outcome, times in tally]
        return [f"Of {len(claims)} claims, {joined(counts)}."]
    sentences = []
    for number, claim in enumerate(claims, 1):
        verdict = f"Claim {number} {_outcome(claim).of_one}."
        sentences += [verdict, claim_evidence(plan, claim), claim_reason(plan, claim)]
    return sentences


def _held_back(finding: Finding) -> str:
    """Says why a confirmed finding is not established. One that was judged apart from a run has no such checks."""
    held = holding_back(finding.checks)
    if {check.name for check in held if check.status == "not_done"} >= {"fresh", "audited", "fair"}:
        return "An earlier release judged it, without today's checks."
    reasons = [(_FAILED if check.status == "failed" else _NOT_DONE)[check.name] for check in held]
    words = ", and ".join(reasons) if len(reasons) < 3 else joined(reasons)
    return f"{words[0].upper()}{words[1:]}." if words else ""
