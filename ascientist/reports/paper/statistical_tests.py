"""Names the tests behind a run's claims, from its stored result. No model writes this."""

from collections.abc import Sequence

from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult
from ascientist.text import count, joined

RULE = (
    "The plan states each claim, and ascientist tests it. Its interval is a two-sided 95% confidence "
    "interval, and its p-value is two-sided. A claim is supported when the interval lies above zero, the p-value is "
    "below 0.05, and the estimate reaches any least effect that the claim states. It is rejected when the whole "
    "interval lies below that effect, or below zero if it states none. Otherwise it is inconclusive."
)
OF_MEANS = (
    "The interval of a single mean in a table or figure is Student's, with the same allowance for dependence, or "
    "Clopper and Pearson's for independent successes and failures. It decides nothing."
)


def tests_of(plan: Plan, claims: Sequence[ClaimResult]) -> list[str]:
    """Says what one observation is, how each claim was tested, and what was corrected for."""
    if not claims:
        return []
    numbers: dict[str, list[str]] = {}
    for number, claim in enumerate(claims, 1):
        numbers.setdefault(_test(claim), []).append(str(number))
    sentences = [f"The unit of observation is {_opening_small(plan.unit.rstrip('.'))}."]
    for test, which in numbers.items():
        subject = "The claim" if len(claims) == 1 else f"Claim{'s' if len(which) > 1 else ''} {joined(which)}"
        sentences.append(f"{subject} {'rest' if len(which) > 1 else 'rests'} on {test}.")
    return sentences + _corrections(claims)


def _test(claim: ClaimResult) -> str:
    sample = count(claim.trials, claim.unit)
    if claim.clusters and claim.clusters != claim.trials:
        sample += f" in {count(claim.clusters, 'cluster')}"
    if claim.seeds == 1:  # the method says so where there are more
        sample += " and a single seed"
    if claim.ci == (None, None):
        return f"{sample}, which give no bounded interval ({claim.method})"
    return f"{sample}, with the interval and p-value from {claim.method}"


def _corrections(claims: Sequence[ClaimResult]) -> list[str]:
    if len(claims) > 1:
        said = [f"The p-values are adjusted for the {len(claims)} claims by Holm's method; the intervals are not."]
    else:
        said = ["There is one claim, so no correction for several claims applies."]
    if (look := max(claim.look for claim in claims)) > 1:
        said.append(
            f"This is look {look} at the same sealed data, so p-values and intervals have Bonferroni's correction "
            f"for {look * (look + 1) // 2} tries."
        )
    if any(claim.parts for claim in claims):
        said.append("The tests of single settings and categories are not corrected for their number.")
    return said


def _opening_small(text: str) -> str:
    first, space, rest = text.partition(" ")
    return f"{first.lower()}{space}{rest}" if first in ("One", "A", "An", "The", "Each", "All") else text
