"""From rows to a verdict on each claim."""

import math
from collections.abc import Sequence

import numpy as np

from ascientist.evidence import intervals
from ascientist.evidence.intervals import ALPHA, Interval, Values
from ascientist.evidence.multiplicity import holm
from ascientist.evidence.power import estimate_power
from ascientist.lab.kinds.base import Sample
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Results, Trials, Verdict


def values(trials: Trials, condition: str, metric: str) -> Values:
    """Returns a metric's results in the order of their seeds."""
    return np.array(trials.column(condition, metric), dtype=np.float64)


def overlap(claim: Claim, results: Results) -> float:
    """Returns the test rows for each training row where the trials split one data set, and otherwise 0."""
    return max(results.closing.resampled.get(name, 0.0) for name in claim.compared())


def sample_of(plan: Plan, results: Results, knocked_out: Claim | None = None) -> Sample:
    """Gives the results as the kinds of claim read them. The treatment of `knocked_out` has its mechanism off."""

    def column(condition: str, metric: str) -> list[float]:
        trials = results.trials
        if knocked_out and knocked_out.mechanism and condition == knocked_out.treatment:
            trials = results.knockouts[knocked_out.mechanism]
        return list(trials.column(condition, metric))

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
        trials, share = len(results.trials.seeds[claim.compared()[0]]), overlap(claim, results)
        power = estimate_power(plan, claim, interval, trials, share) if results.closing.stage == "pilot" else None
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
                power=power,
            )
        )
    return judged


def _bound(value: float) -> float | None:
    return value + 0.0 if math.isfinite(value) else None


def plan_verdict(claims: Sequence[ClaimResult]) -> Verdict | None:
    verdicts = {claim.verdict for claim in claims}
    if not verdicts:
        return None
    if "reject" in verdicts:
        return "reject"
    return "support" if verdicts == {"support"} else "inconclusive"
