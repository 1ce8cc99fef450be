"""What a rival's trials mean for a finding."""

from collections.abc import Mapping, Sequence

from ascientist.evidence.claims import judge_claims
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.challenge import Fate, Retest
from ascientist.records.runs.finding import ClaimResult, Results


def retests(plan: Plan, results: Results, before: Mapping[int, ClaimResult]) -> list[Retest]:
    """`before` has, by its number, the finding's claim behind each claim of the rival's plan.

    Each is judged alone: all must stand, so a correction for their number would only make a sound finding fall.
    """
    found = []
    for claim, (number, original) in zip(plan.claims, before.items(), strict=True):
        (result,) = judge_claims(plan.model_copy(update={"claims": [claim]}), results)
        found.append(Retest(claim=number, before=original.estimate, result=result, fate=fate(original, result)))
    return found


def is_a_straw_man(plan: Plan, found: Sequence[Retest]) -> bool:
    """Tells whether every gain is surely more than twice what it was. A timing can double with the machine's load."""
    if not all(plan.metrics[retest.result.metric].repeatable for retest in found):
        return False
    return all((retest.result.ci[0] or 0) > 2 * retest.before for retest in found)


def fate(before: ClaimResult, after: ClaimResult) -> Fate:
    """A finding falls on evidence that its gain has gone, and never for want of trials alone."""
    if after.verdict == "support":
        return "stands"
    if after.verdict == "reject":
        return "falls"
    low, high = after.ci
    if after.estimate >= before.estimate / 2:
        return "stands" if low is not None and low > 0 else "undecided"
    has_shrunk = high is not None and high < before.estimate
    return "falls" if has_shrunk else "undecided"
