"""The error of a mean whose observations depend on each other: in clusters, over time, or through their seeds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ascientist.evidence.intervals import (
    ALPHA,
    Interval,
    Values,
    all_equal,
    effective,
    skewness_of_mean,
    student,
    untested,
    with_overlap,
)
from ascientist.records.runs.measurements import Sampling

# The values have a row for each seed, or one in all, and a column for each observation.
Sampled = tuple[Values, Sampling]
_ROUNDING = 1e-24  # a variance under this, of values that are at most 1 in size


class Noise(NamedTuple):
    variance: float  # of the mean
    freedom: float
    remark: str = ""  # how it was estimated, to follow the name of a test
    third: float = 0.0  # the mean's third cumulant, where it is clearly not zero
    inflation: float = 1.0  # what the interval multiplies the variance by, where that is biased in small samples


def summed_mean(
    parts: Sequence[Sampled], name: str, scale: float = 0.0, *, skewness: bool = True, widen_above: bool = True
) -> Interval:
    """Estimates the sum of the means of independent samples. A spread under 1e-12 of `scale` is rounding."""
    return _summed(parts, name, scale, _noise, skewness, widen_above)


def textbook_mean(parts: Sequence[Sampled], name: str, scale: float = 0.0) -> Interval:
    """Estimates the same as a textbook would: with no allowance for skewness, seeds, resampling or small samples."""
    return _summed(parts, name, scale, _textbook_noise, False, False)


def independent_units(sampling: Sampling, observations: int) -> int:
    """Counts the observations or clusters that share no rows."""
    if sampling.clusters is not None:
        return int(sampling.clusters.max()) + 1
    return math.ceil(observations / ((sampling.overlap or 0) + 1))


def _summed(
    parts: Sequence[Sampled],
    name: str,
    scale: float,
    noise_of: Callable[[Values, Sampling], Noise],
    skewness: bool,
    widen_above: bool,
) -> Interval:
    estimate = sum(float(values.mean()) for values, _ in parts)
    size = max(scale, *(float(np.abs(values).max()) for values, _ in parts)) or 1.0
    units = min(independent_units(sampling, values.shape[1]) for values, sampling in parts)
    if units < 2:
        return untested(estimate, "there are not two observations that are independent of each other")
    noises = [noise_of((values - values.mean()) / size, sampling) for values, sampling in parts]
    variance = sum(noise.variance for noise in noises)
    if variance <= _ROUNDING:
        return all_equal(estimate if abs(estimate) > 1e-12 * size else 0.0, units, 1e-12 * size)
    inflated = [noise.variance * noise.inflation for noise in noises]
    freedom = _satterthwaite(sum(inflated), inflated, [noise.freedom for noise in noises])
    bend = sum(noise.third for noise in noises) / variance**1.5 if skewness else 0.0
    method = name + max((noise.remark for noise in noises), key=len)
    if len(parts) > 1:
        method += f", over {len(parts)} independent samples"
    interval = student(estimate, size * math.sqrt(sum(inflated)), freedom, method, bend, widen_above=widen_above)
    return replace(interval, error=size * math.sqrt(variance))


def _satterthwaite(total: float, variances: Sequence[float], freedoms: Sequence[float]) -> float:
    doubt = sum((variance / total) ** 2 / freedom for variance, freedom in zip(variances, freedoms, strict=True))
    return 1 / doubt if doubt else math.inf


def _noise(centred: Values, sampling: Sampling) -> Noise:
    """Counts the noise of the observations and, where every seed meets the same ones, that of the seeds."""
    seeds, by_observation = len(centred), centred.mean(axis=0)
    rows = _noise_of_observations(by_observation, sampling)
    if seeds == 1:
        return rows
    by_seed = centred.mean(axis=1)
    of_seeds = float(by_seed.var(ddof=1)) / seeds
    residuals = centred - by_observation - by_seed[:, None]
    # Both margins hold the residuals' noise, so it is taken out once.
    shared = sum(_noise_of_observations(row, sampling).variance for row in residuals) / (seeds * (seeds - 1))
    of_rows, shared = rows.variance * rows.inflation, shared * rows.inflation
    variance = max(of_rows + of_seeds - shared, of_rows, of_seeds)
    if variance <= _ROUNDING:
        return rows
    freedoms = [rows.freedom, seeds - 1, rows.freedom * (seeds - 1)]
    freedom = max(min(freedoms), _satterthwaite(variance, [of_rows, of_seeds, shared], freedoms))
    return Noise(variance, freedom, f"{rows.remark}, counting the noise of {seeds} seeds too", rows.third)


def _noise_of_observations(centred: Values, sampling: Sampling) -> Noise:
    n = len(centred)
    if centred @ centred <= _ROUNDING * n:
        return Noise(0.0, independent_units(sampling, n) - 1)
    if sampling.clusters is not None:
        return _clustered(centred, sampling)
    if sampling.overlap is not None:
        return _serial(centred, sampling.overlap)
    variance = float(centred.var(ddof=1)) / effective(n, sampling.test_share)
    third = 0.0 if sampling.test_share else skewness_of_mean(centred) * variance**1.5
    return Noise(variance, n - 1, with_overlap("", sampling.test_share), third)


def _textbook_noise(centred: Values, sampling: Sampling) -> Noise:
    values = centred.mean(axis=0)
    n = len(values)
    if sampling.clusters is not None:
        return _cluster_robust(np.bincount(sampling.clusters, values), n, sampling)
    if sampling.overlap is not None:
        lags = min(n - 1, max(sampling.overlap, int(4 * (n / 100) ** (2 / 9))))
        return Noise(_newey_west(values, lags), math.inf, f", with Newey-West errors over {lags} lags")
    remark = ", which takes the splits for independent" if sampling.test_share else ""
    return Noise(float(values.var(ddof=1)) / n, n - 1, remark)


def _cluster_robust(totals: Values, n: int, sampling: Sampling) -> Noise:
    """Gives the usual cluster-robust variance, CR1, as statsmodels does."""
    count = len(totals)
    remark = f", with errors clustered in {count} {sampling.cluster_noun}s"
    return Noise(count / (count - 1) * float(totals @ totals) / n**2, count - 1, remark)


def _clustered(centred: Values, sampling: Sampling) -> Noise:
    """Allows for few or unequal clusters by Bell and McCaffrey's CR2, with Imbens and Kolesár's degrees of freedom."""
    assert sampling.clusters is not None
    n, sizes, totals = len(centred), np.bincount(sampling.clusters), np.bincount(sampling.clusters, centred)
    usual = _cluster_robust(totals, n, sampling)
    if np.ptp(sizes) == 0 or usual.variance <= _ROUNDING:
        return usual
    shares, squares = sizes / n, float(centred @ centred)
    weights = 1 / (1 - shares)
    # The correlation within a cluster, by the analysis of variance.
    between = float(totals**2 @ (1 / sizes))
    inside = (squares - between) / (n - len(sizes))
    typical = (n - float(sizes @ shares)) / (len(sizes) - 1)
    common = max(0.0, (between / (len(sizes) - 1) - inside) / typical)
    spreads = sizes * max(inside, 0.0) + sizes**2.0 * common  # the variance of each cluster's total
    # The centred totals have the covariance diag(spreads) - shares u' - u shares', which gives CR2's two moments.
    u = spreads - shares * spreads.sum() / 2
    expected = float(weights @ (spreads - 2 * shares * u))
    scatter = float(
        weights**2 @ (spreads**2 - 4 * spreads * shares * u)
        + 2 * (weights @ (shares * u)) ** 2
        + 2 * (weights @ shares**2) * (weights @ u**2)
    )
    unbiased = float(weights @ totals**2) / n**2 * float(spreads.sum()) / expected
    remark = f"{usual.remark} of unequal size"
    return Noise(usual.variance, expected**2 / scatter, remark, inflation=unbiased / usual.variance)


def _serial(centred: Values, overlap: int) -> Noise:
    """Gives Newey and West's variance with Andrews' bandwidth, and Kiefer and Vogelsang's critical value for it."""
    n = len(centred)
    rho = float(np.clip(centred[1:] @ centred[:-1] / (centred @ centred), -0.97, 0.97))
    andrews = 1.1447 * (4 * rho**2 / (1 - rho**2) ** 2 * n) ** (1 / 3)
    lags = min(n - 1, max(2 * overlap, int(andrews)))
    share = (lags + 1) / n
    critical = 1.96 + 2.9694 * share + 0.416 * share**2 - 0.5324 * share**3
    freedom = min(n - 1.0, float(special.stdtridf(1 - ALPHA / 2, critical)))  # Student's law with that critical value
    return Noise(_newey_west(centred, lags), freedom, f", with Newey-West errors over {lags} lags and fixed-b limits")


def _newey_west(centred: Values, lags: int) -> float:
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    return float(S_hac_simple(centred, nlags=lags)[0, 0]) / len(centred) ** 2
