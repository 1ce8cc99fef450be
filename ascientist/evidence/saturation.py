"""Whether a task is too easy or too hard to tell its conditions apart."""

from collections.abc import Sequence

from ascientist.evidence.selection import Selection
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Results
from ascientist.records.runs.stage_result import Saturation

# Of a metric's range, the share next to either end that counts as that end.
MARGIN = 0.01


def saturated(plan: Plan, claims: Sequence[ClaimResult], results: Results) -> list[Saturation]:
    """Only a declared range has ends. A gain that was shown in spite of them needs no other task."""
    found, selection = [], Selection(plan, results)
    for claim in claims:
        shows_a_gain = claim.verdict == "support" and not claim.margin
        if len(claim.compared()) < 2 or shows_a_gain:
            continue
        metric = plan.metrics[claim.metric]
        low, high = metric.range or (None, None)
        reach = 0.0 if low is None or high is None else MARGIN * (high - low)
        # A task tells its conditions apart if it does so in any setting that the claim covers.
        covered = (selection.of(name, claim.metric, claim.scope.where) for name in claim.compared())
        means = [float(measured.values.mean()) for settings in covered for measured in settings]
        if not means:
            continue
        if high is not None and min(means) >= high - reach:
            at_the_best = metric.better == "higher"
        elif low is not None and max(means) <= low + reach:
            at_the_best = metric.better == "lower"
        else:
            continue
        saturation = Saturation(metric=claim.metric, end="ceiling" if at_the_best else "floor")
        if saturation not in found:
            found.append(saturation)
    return found
