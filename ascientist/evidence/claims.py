"""From rows to a verdict on each claim."""

import math
from collections.abc import Sequence

import numpy as np

from ascientist.evidence import intervals
from ascientist.evidence.intervals import ALPHA, Interval, Values
from ascientist.evidence.multiplicity import holm
from ascientist.evidence.power import estimate_power
from ascientist.lab.kinds.base import Sample
from ascientist.records.claim import Claim
from ascientist.records.finding import ClaimResult, Results, Row, Verdict
from ascientist.records.plan import Plan


def values(rows: Sequence[Row], condition: str, metric: str) -> Values:
    """In the order of their seeds, which is what pairs two conditions."""
    chosen = sorted((row for row in rows if row.condition == condition), key=lambda row: row.seed)
    return np.array([row.metrics[metric] for row in chosen])


def overlap(claim: Claim, results: Results) -> float:
    return max(results.closing.resampled.get(name, 0.0) for name in claim.compared())


def sample_of(plan: Plan, results: Results, knocked_out: Claim | None = None) -> Sample:
    """Gives the results as the kinds of claim read them. The treatment of `knocked_out` has its mechanism off."""

    def column(condition: str, metric: str) -> list[float]:
        rows = results.rows
        if knocked_out and knocked_out.mechanism and condition == knocked_out.treatment:
            rows = results.knockouts[knocked_out.mechanism]
        return [float(value) for value in values(rows, condition, metric)]

    return Sample(column, {name: metric.better for name, metric in plan.metrics.items()})


def effect(plan: Plan, claim: Claim, results: Results, *, knocked_out: bool = False) -> Interval:
    """Estimates what the claim is about, signed so that positive favours it, with its mechanism on or off."""
    sample = sample_of(plan, results, claim if knocked_out else None)
    return claim.kind.estimate(sample, intervals, overlap(claim, results))


def decide(interval: Interval, adjusted_p: float, min_effect: float) -> Verdict:
    least = min_effect * (1 - 1e-9)  # 0.3 - 0.2 reaches 0.1
    if interval.high < least:
        return "reject"
    if interval.low > 0 and interval.estimate >= least and adjusted_p < ALPHA:
        return "support"
    return "inconclusive"


def judge_claims(plan: Plan, results: Results) -> list[ClaimResult]:
    effects = [effect(plan, claim, results) for claim in plan.claims]
    judged = []
    for claim, interval, p in zip(plan.claims, effects, holm([each.p for each in effects]), strict=True):
        trials, share = sum(row.condition == claim.compared()[0] for row in results.rows), overlap(claim, results)
        judged.append(
            ClaimResult(
                **claim.model_dump(),
                estimate=interval.estimate,
                ci=(_bound(interval.low), _bound(interval.high)),
                p=p,
                verdict=decide(interval, p, claim.min_effect),
                trials=trials,
                method=interval.method,
                standard_error=interval.error,
                resampled=share > 0,
                power=estimate_power(plan, claim, interval, trials, share)
                if results.closing.stage == "pilot"
                else None,
            )
        )
    return judged


def _bound(value: float) -> float | None:
    return value + 0.0 if math.isfinite(value) else None


def plan_verdict(claims: Sequence[ClaimResult]) -> Verdict | None:
    verdicts = {claim.verdict for claim in claims}
    if not verdicts:
        return None
    return "reject" if "reject" in verdicts else "support" if verdicts == {"support"} else "inconclusive"
