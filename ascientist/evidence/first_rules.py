"""Version 1 of the rules, which judged the results of the first release. It must never change.

It shares no statistics with later versions, so that no change to those can reach it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats

from ascientist.evidence.claims import plan_verdict, values
from ascientist.evidence.intervals import Values
from ascientist.evidence.multiplicity import holm
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Finding, Flag, Results, Verdict

_ALPHA = 0.05


class _Gain(NamedTuple):
    estimate: float
    low: float
    high: float
    p: float
    method: str


def conclude(plan: Plan, results: Results) -> Finding:
    """Every claim of that release is a difference."""
    gains = [_gain(plan, claim, results) for claim in plan.claims]
    claims = [
        ClaimResult(
            **claim.model_dump(),
            estimate=gain.estimate,
            ci=(_bound(gain.low), _bound(gain.high)),
            p=p,
            verdict=_decide(gain, p, claim.min_effect),
            trials=len(values(results.trials, str(claim.baseline), claim.metric)),
            method=gain.method,
        )
        for claim, gain, p in zip(plan.claims, gains, holm([gain.p for gain in gains]), strict=True)
    ]
    flags = {}
    for claim in claims:
        for flag in (*_mechanism(plan, claim, results), *_sameness(plan, claim, results)):
            flags[flag.message] = flag
    return Finding.of(plan_verdict(claims), claims, list(flags.values()), results.closing.stage)


def _gain(plan: Plan, claim: Claim, results: Results, knocked_out: bool = False) -> _Gain:
    rows = results.knockouts[claim.mechanism] if knocked_out and claim.mechanism else results.trials
    treatment = values(rows, str(claim.treatment), claim.metric)
    baseline = values(results.trials, str(claim.baseline), claim.metric)
    share = max(results.closing.resampled.get(name, 0.0) for name in (str(claim.treatment), str(claim.baseline)))
    if plan.metrics[claim.metric].better == "higher":
        return _paired_difference(treatment, baseline, share)
    return _paired_difference(baseline, treatment, share)


def _paired_difference(first: Values, second: Values, test_share: float) -> _Gain:
    differences = first - second
    n = len(differences)
    estimate = float(differences.mean())
    widening = math.sqrt(1 + n * test_share)
    corrected = ", with the Nadeau-Bengio correction for resampling one data set" if test_share else ""
    if np.isin([first, second], (0, 1)).all():
        up = (int((differences == 1).sum()) + 1) / (n + 2)
        down = (int((differences == -1).sum()) + 1) / (n + 2)
        error = math.sqrt((up + down - (up - down) ** 2) / (n + 2)) * widening
        low, high, p = _around(up - down, error, stats.norm())
        method = f"Bonett and Price's interval for paired proportions{corrected}"
        return _Gain(estimate, max(-1, min(low, estimate)), min(1, max(high, estimate)), p, method)
    if np.ptp(differences) <= 1e-12 * np.abs([first, second]).max():
        chance = 2.0 ** (1 - n)
        low, high = (estimate, estimate) if chance < _ALPHA else (-math.inf, math.inf)
        return _Gain(estimate, low, high, chance if estimate else 1.0, "the sign test, as all differences are equal")
    error = float(stats.sem(differences)) * widening
    return _Gain(estimate, *_around(estimate, error, stats.t(n - 1)), f"the paired t-test{corrected}")


def _around(centre: float, error: float, law: stats.rv_continuous) -> tuple[float, float, float]:
    reach = float(law.ppf(1 - _ALPHA / 2)) * error
    return centre - reach, centre + reach, float(2 * law.sf(abs(centre) / error))


def _decide(gain: _Gain, adjusted_p: float, min_effect: float) -> Verdict:
    if gain.high < min_effect:
        return "reject"
    if gain.low > 0 and gain.estimate >= min_effect and adjusted_p < _ALPHA:
        return "support"
    return "inconclusive"


def _bound(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _mechanism(plan: Plan, claim: ClaimResult, results: Results) -> Iterator[Flag]:
    name = claim.mechanism
    if name is None:
        return
    if not results.closing.mechanism_calls.get(str(claim.treatment), {}).get(name):
        message = f"The claim credits {name}, but {claim.treatment} never calls it."
        yield Flag(check="mechanism_unused", severity="block", message=message)
    elif claim.verdict == "support":
        left = _gain(plan, claim, results, knocked_out=True).estimate
        if left >= claim.estimate / 2:
            message = (
                f"With {name} switched off, {claim.treatment} keeps {left / claim.estimate:.0%} of its gain in "
                f"{claim.metric} ({left:.3g} of {claim.estimate:.3g}), so {name} is not what causes it."
            )
            yield Flag(check="knockout", severity="block", message=message)


def _sameness(plan: Plan, claim: ClaimResult, results: Results) -> Iterator[Flag]:
    if claim.trials < 2:
        return
    measured = [name for name, metric in plan.metrics.items() if metric.repeatable or name == claim.metric]
    treatment = np.array([values(results.trials, str(claim.treatment), metric) for metric in measured])
    baseline = np.array([values(results.trials, str(claim.baseline), metric) for metric in measured])
    if np.array_equal(treatment, baseline):
        message = (
            f"{claim.treatment} and {claim.baseline} gave the same values in every trial. "
            "They may be the same in effect, or the task too easy or too hard to tell them apart."
        )
        yield Flag(check="same_conditions", severity="warn", message=message)
    elif not np.ptp(treatment, axis=1).any() and not np.ptp(baseline, axis=1).any():
        message = (
            f"Every trial of {claim.treatment} and of {claim.baseline} gave the same values, so the trials "
            "are copies of one observation. Draw what varies from trial.rng or trial.seed."
        )
        yield Flag(check="trials_are_copies", severity="block", message=message)
