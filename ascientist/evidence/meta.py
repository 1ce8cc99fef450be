"""How independent runs of one plan agree."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import special

from ascientist.evidence.implementations import compare
from ascientist.evidence.intervals import ALPHA, Values
from ascientist.records.findings.meta import Meta, Pooled, RunEstimate, Synthesis
from ascientist.records.runs.finding import ClaimResult
from ascientist.records.runs.run import Run


def classify(runs: Sequence[Run]) -> Meta:
    """Classifies the runs by CodeScientist's rule.

    They are limited when at most two complete, consistent when four in five support or four in five reject, and
    otherwise mixed. A blocked verdict counts as inconclusive.
    """
    completed = _completed(runs)
    verdicts = Counter("inconclusive" if run.blocked else run.verdict for run in completed if run.verdict)
    agree = 5 * max(verdicts["support"], verdicts["reject"]) >= 4 * len(runs)
    classification: Literal["limited", "consistent", "mixed"] = "consistent" if agree else "mixed"
    if len(completed) <= 2:
        classification = "limited"
    return Meta(classification=classification, runs=len(runs), completed=len(completed), verdicts=dict(verdicts))


def synthesise(runs: Sequence[Run]) -> Meta:
    """Classifies the runs, pools each claim's estimates, and compares the runs' code."""
    meta, completed = classify(runs), _completed(runs)
    if completed:
        meta.claims = [_synthesis(completed, index) for index in range(len(completed[0].claims))]
    meta.implementations = compare(runs)
    return meta


def _completed(runs: Sequence[Run]) -> list[Run]:
    """Lists the completed runs. Pilots are not counted beside full stages."""
    stage = "full" if any(run.stage == "full" for run in runs) else None
    return [run for run in runs if run.status == "completed" and stage in (None, run.stage)]


def _synthesis(runs: Sequence[Run], index: int) -> Synthesis:
    claims = {run.id: run.claims[index] for run in runs}
    usable = {run.id: claims[run.id] for run in runs if not run.blocked and claims[run.id].standard_error}
    usable = {name: claim for name, claim in usable.items() if None not in claim.ci and not _why_unpooled(claim)}
    claim, same_data = runs[0].claims[index], runs[0].plan.design.owned
    pooled, weights = pool(list(usable.values()), same_data) if len(usable) > 1 else (None, [])
    shares = dict(zip(usable, weights, strict=False))
    estimates = [
        RunEstimate(
            run=run.id,
            blocked=run.blocked,
            weight=shares.get(run.id),
            **claims[run.id].model_dump(include={"estimate", "ci", "verdict"}),
        )
        for run in runs
    ]
    return Synthesis(
        statement=claim.statement(),
        quantity=claim.quantity(),
        min_effect=claim.min_effect,
        estimates=estimates,
        pooled=pooled,
        unpooled=_why_unpooled(claim),
        same_data=same_data,
    )


def _why_unpooled(claim: ClaimResult) -> str:
    if claim.across:
        return f"every run has the same levels of {claim.across}, so more runs add no observation"
    if claim.at_least or len(claim.scope.pairs()) > 1:
        return "each run's estimate is picked from several comparisons, and a mean of such picks is biased"
    return ""


def pool(claims: Sequence[ClaimResult], same_data: bool = False) -> tuple[Pooled, list[float]]:
    """Estimates a random-effects mean, and each run's weight in it.

    The variance between runs is Paule and Mandel's. The interval is Hartung and Knapp's, and never narrower than the
    usual one. Runs on the same data share their errors, so their pool is no surer than the surest of them.
    """
    estimates = np.array([claim.estimate for claim in claims])
    errors = np.array([claim.standard_error for claim in claims], dtype=float)
    correlations = claims[0].kind.on_fishers_scale
    if correlations:
        estimates = estimates.clip(-1 + 1e-12, 1 - 1e-12)
        estimates, errors = np.arctanh(estimates), errors / (1 - estimates**2)
    unit, freedom = float(errors.mean()), len(claims) - 1
    estimates, variances = estimates / unit, (errors / unit) ** 2

    def weighted(between: float) -> tuple[Values, float, float]:
        weights = 1 / (variances + between)
        mean = float(weights @ estimates / weights.sum())
        return weights, mean, float(weights @ (estimates - mean) ** 2)

    q, between = weighted(0)[2], 0.0
    if q > freedom:
        from scipy import optimize

        between = optimize.brentq(lambda tau2: weighted(tau2)[2] - freedom, 0, 2 * float(estimates.var(ddof=1)))
    weights, mean, _ = weighted(between)
    # With Paule and Mandel's variance, Hartung and Knapp's factor is at most 1, and so drops out.
    reach = float(special.stdtrit(freedom, 1 - ALPHA / 2)) / math.sqrt(weights.sum())
    if same_data or any(claim.resampled for claim in claims):
        reach = max(reach, float(special.ndtri(1 - ALPHA / 2)) * math.sqrt(variances.min()))
    low, middle, high = (math.tanh(v * unit) if correlations else v * unit for v in (mean - reach, mean, mean + reach))
    if same_data:  # a run's own interval also allows for few clusters and for earlier looks
        low = min(low, middle - min(claim.estimate - (claim.ci[0] or 0.0) for claim in claims))
        high = max(high, middle + min((claim.ci[1] or 0.0) - claim.estimate for claim in claims))
    pooled = Pooled(
        estimate=middle,
        ci=(low, high),
        runs=len(claims),
        tau=math.sqrt(between) * unit,
        i_squared=max(0.0, 1 - freedom / q) if q else 0.0,
        q=q,
        p_heterogeneity=float(special.chdtrc(freedom, q)),
    )
    return pooled, (weights / weights.sum()).tolist()
