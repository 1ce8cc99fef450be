"""Version 2 of the rules: paired trials, with values of 0 and 1 known by sight. Its results must never change.

It shares single tests, the decision, Holm's method and the power with the current rules. A test holds its numbers.
"""

from dataclasses import replace

import numpy as np

from ascientist.evidence import intervals
from ascientist.evidence.audit import audit
from ascientist.evidence.claims import decide, finite_ends, plan_verdict, values
from ascientist.evidence.correlations import correlation
from ascientist.evidence.intervals import ALPHA, Interval, Values
from ascientist.evidence.multiplicity import holm
from ascientist.evidence.power import estimate_power
from ascientist.evidence.scopes import Ground
from ascientist.lab.kinds.trend import Trend
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Finding, Results


def conclude(plan: Plan, results: Results) -> Finding:
    stage = results.closing.stage
    shares = [max(results.closing.resampled.get(name, 0.0) for name in claim.compared()) for claim in plan.claims]
    effects = [_effect(plan, claim, results, share) for claim, share in zip(plan.claims, shares, strict=True)]
    claims = []
    for claim, interval, share, p in zip(plan.claims, effects, shares, holm([e.p for e in effects]), strict=True):
        trials = len(results.trials.seeds[claim.compared()[0]])
        power = None
        if stage == "pilot":
            power = estimate_power(plan, claim, [Ground(interval, 1, "")], trials, share, plan.stages.full.count)
        claims.append(
            ClaimResult(
                **claim.model_dump(),
                estimate=interval.estimate,
                ci=finite_ends(interval),
                p=p,
                verdict=decide(interval, p, claim.min_effect),
                trials=trials,
                method=interval.method,
                standard_error=interval.error,
                resampled=share > 0,
                power=power,
            )
        )
    return Finding.of(plan_verdict(claims), claims, audit(plan, claims, results, 2), stage)


def _effect(plan: Plan, claim: Claim, results: Results, share: float) -> Interval:
    kind, direction = claim.kind, 1 if claim.direction == "positive" else -1
    columns = [values(results.trials, name, metric) for name in claim.compared() for metric in claim.measured()]
    if claim.test == "correlation":
        return correlation(columns[0], columns[1], share).signed(direction)
    if isinstance(kind, Trend):
        return _slope(np.array(columns), kind.steps(), share).signed(direction)
    sign = 1 if plan.metrics[claim.metric].better == "higher" else -1
    if claim.test == "threshold":
        return intervals.level(columns[0], claim.value, share).signed(sign, claim.value)
    baseline, treatment = columns
    difference = intervals.paired_difference(treatment, baseline, share)
    return intervals.within(difference, claim.margin) if claim.test == "equivalence" else difference.signed(sign)


def _slope(columns: Values, steps: list[float], test_share: float) -> Interval:
    """Estimates the mean of each trial's least-squares slope. `columns` has one row for each step."""
    centred = np.array(steps) - np.mean(steps)
    weights = centred / (centred @ centred)
    scale = float(np.abs(columns).max() * np.abs(weights).max())
    slopes = weights @ columns
    interval = intervals.mean(slopes, test_share, "the t-test of each trial's slope", scale)
    if not intervals.zero_or_one(columns):
        return interval
    moved = np.abs(slopes) > 1e-12 * scale
    if not moved.any():  # ties say little: by Clopper and Pearson, this share of trials could still differ
        reach = (1 - (ALPHA / 2) ** (1 / len(slopes))) * float(weights.clip(0).sum())
        return replace(interval, ends=lambda _: (-reach, reach), against=lambda _: 1.0)
    return interval.no_surer_than(2.0 ** (1 - int(moved.sum())))
