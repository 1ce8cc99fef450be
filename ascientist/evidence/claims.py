"""From rows to a verdict on each claim."""

import math
from collections.abc import Sequence

import numpy as np

from ascientist.evidence.intervals import ALPHA, Interval, Values, holm, paired_difference
from ascientist.records.finding import ClaimResult, Results, Row, Verdict
from ascientist.records.plan import Claim, Plan


def values(rows: Sequence[Row], condition: str, metric: str) -> Values:
    """In the order of their seeds, which is what pairs two conditions."""
    chosen = sorted((row for row in rows if row.condition == condition), key=lambda row: row.seed)
    return np.array([row.metrics[metric] for row in chosen])


def gain(plan: Plan, claim: Claim, results: Results, *, knocked_out: bool = False) -> Interval:
    """How much better the treatment did than the baseline, with its mechanism on or off."""
    rows = results.knockouts[claim.mechanism] if knocked_out and claim.mechanism else results.rows
    pair = values(rows, claim.treatment, claim.metric), values(results.rows, claim.baseline, claim.metric)
    first, second = pair if plan.metrics[claim.metric].better == "higher" else pair[::-1]
    share = max(results.closing.resampled.get(name, 0.0) for name in (claim.treatment, claim.baseline))
    return paired_difference(first, second, share)


def decide(interval: Interval, adjusted_p: float, min_effect: float) -> Verdict:
    if interval.high < min_effect:
        return "reject"
    if interval.low > 0 and interval.estimate >= min_effect and adjusted_p < ALPHA:
        return "support"
    return "inconclusive"


def judge_claims(plan: Plan, results: Results) -> list[ClaimResult]:
    intervals = [gain(plan, claim, results) for claim in plan.claims]
    return [
        ClaimResult(
            **claim.model_dump(),
            estimate=interval.estimate,
            ci=(_bound(interval.low), _bound(interval.high)),
            p=p,
            verdict=decide(interval, p, claim.min_effect),
            trials=len(results.rows) // len(plan.conditions),
            method=interval.method,
        )
        for claim, interval, p in zip(plan.claims, intervals, holm([i.p for i in intervals]), strict=True)
    ]


def _bound(value: float) -> float | None:
    return value if math.isfinite(value) else None


def plan_verdict(claims: Sequence[ClaimResult]) -> Verdict | None:
    verdicts = {claim.verdict for claim in claims}
    if not verdicts:
        return None
    return "reject" if "reject" in verdicts else "support" if verdicts == {"support"} else "inconclusive"
