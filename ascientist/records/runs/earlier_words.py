"""How results of rules 1 to 4 were worded. Their stored notebooks and reports are compared with this, so it stays."""

from ascientist.records.runs.claim_remarks import Wording, claim_remarks
from ascientist.records.runs.finding import ClaimResult

LAST_RULES = 4

_REMARKS = Wording(
    unbounded="Nothing bounds the estimate. The method: {method}.",
    look="This is look {look} at the same sealed data, so p is multiplied by {factor} and the interval is widened to "
    "match.",
    left_out="It leaves out {rows} with a gap in one of the claim's columns.",
    one_seed="The interval counts the noise of the rows alone: with one seed, that of training is unknown.",
    textbook="The textbook's interval is {interval}, {chance}, by {method}. It decides nothing.",
    parts="Each setting or category is also tested alone, with no correction for their number.",
    rare_failure="{sample} cannot rule out a failure that none of them met, in up to {share} of {unit}s.",
    by_range="A test that assumes only the range of {metric} gives {interval}",
    holds_anyway="{test}, so the claim holds even allowing for such failures.",
    holds_if_rare="{test}, so the claim holds only if large failures are rarer than that.",
)


def remarks(claim: ClaimResult) -> list[str]:
    return list(claim_remarks(claim, _REMARKS))


def power(claim: ClaimResult) -> str:
    return claim.power.sentence() if claim.power else ""
