"""The error of a mean whose observations depend on each other: in clusters, over time, or through their seeds.

The corrections for time and seeds were chosen on benchmarks/designs.py. benchmarks/held_out_nulls.py scores them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ascientist.evidence.intervals import (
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
from ascientist.text import count

# The values have a row for each seed, or one in all, and a column for each observation.
Sampled = tuple[Values, Sampling]
_ROUNDING = 1e-24  # a variance under this, of values that are at most 1 in size
_REACH = 0.25  # somewhat under 1 / pi, where a wave would have half its size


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


def cluster_totals(values: Values, clusters: NDArray[np.intp]) -> Values:
    return np.bincount(clusters, values).astype(np.float64)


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
    # A few seeds mostly understate their variance, so its weight in the doubt is scaled to be right half the time.
    typical = of_seeds * (seeds - 1) / float(special.chdtri(seeds - 1, 0.5))
    freedom = max(min(freedoms), _satterthwaite(variance, [of_rows, typical, shared], freedoms))
    return Noise(variance, freedom, f"{rows.remark}, counting the noise of {seeds} seeds too", rows.third)


def _noise_of_observations(centred: Values, sampling: Sampling) -> Noise:
    n = len(centred)
    if centred @ centred <= _ROUNDING * n:
        return Noise(0.0, independent_units(sampling, n) - 1)
    if sampling.clusters is not None:
        return _clustered(centred, sampling)
    if sampling.overlap is not None:
        return _serial(centred, sampling.overlap, sampling.long_memory)
    variance = float(centred.var(ddof=1)) / effective(n, sampling.test_share)
    third = 0.0 if sampling.test_share else skewness_of_mean(centred) * variance**1.5
    return Noise(variance, n - 1, with_overlap("", sampling.test_share), third)


def _textbook_noise(centred: Values, sampling: Sampling) -> Noise:
    values = centred.mean(axis=0)
    n = len(values)
    if sampling.clusters is not None:
        return _cluster_robust(cluster_totals(values, sampling.clusters), n, sampling)
    if sampling.overlap is not None:
        lags = min(n - 1, max(sampling.overlap, int(4 * (n / 100) ** (2 / 9))))
        return Noise(_newey_west(values, lags), math.inf, f", with Newey-West errors over {lags} lags")
    remark = ", which takes the splits for independent" if sampling.test_share else ""
    return Noise(float(values.var(ddof=1)) / n, n - 1, remark)


def _cluster_robust(totals: Values, n: int, sampling: Sampling) -> Noise:
    """Gives the usual cluster-robust variance, CR1, as statsmodels does."""
    clusters = len(totals)
    remark = f", with errors clustered in {count(clusters, sampling.cluster_noun)}"
    return Noise(clusters / (clusters - 1) * float(totals @ totals) / n**2, clusters - 1, remark)


def _clustered(centred: Values, sampling: Sampling) -> Noise:
    """Allows for clusters of unequal size by Bell and McCaffrey's CR2 and their degrees of freedom."""
    assert sampling.clusters is not None
    n, sizes, totals = len(centred), np.bincount(sampling.clusters), cluster_totals(centred, sampling.clusters)
    usual = _cluster_robust(totals, n, sampling)
    if np.ptp(sizes) == 0 or usual.variance <= _ROUNDING:
        return usual
    shares = sizes / n
    corrected = float(np.sum(totals**2 / (1 - shares))) / n**2
    # Satterthwaite's, for independent rows. The weighted totals then have the variances `shares`, and their
    # squared covariances are the products of `common`.
    common = shares**2 / (1 - shares)
    freedom = 1 / float(shares @ shares + common.sum() ** 2 - common @ common)
    remark = f"{usual.remark} of unequal size"
    return Noise(usual.variance, freedom, remark, inflation=max(1.0, corrected / usual.variance))


def _serial(centred: Values, overlap: int, long_memory: bool) -> Noise:
    """Gives the equal-weighted cosine variance of Lazarus, Lewis, Stock and Watson (2018).

    It averages the series' slowest waves, each of which is one degree of freedom. They must be slow enough that
    neither the overlap nor the memory beyond it damps them.
    """
    from scipy import fft

    n, lag = len(centred), overlap + 1
    spans = n / lag
    rho = float(centred[lag:] @ centred[:-lag] / (centred @ centred))
    # A short series understates its autocorrelation, most of all when its mean is off. So Kendall's bias is added
    # several times: once less where the overlap already accounts for some of the memory.
    rho += (2 if overlap else 3) * (1 + 3 * rho) / spans
    # An autoregression's spectrum is at half its peak at the frequency (1 - rho) / sqrt(rho), and wave k at k pi / n.
    undamped = _REACH * spans * (1 - rho) / math.sqrt(rho) if rho > 0 else n
    waves = max(1, int(min(undamped, spans, n / 2)))
    slowest = fft.dct(centred, norm="ortho")[1 : waves + 1]
    if long_memory:
        slowest = _without_weaker_waves(slowest, n)
    waves = len(slowest)
    remark = f", with errors for serial dependence from {count(waves, 'cosine wave')}"
    return Noise(float(slowest @ slowest) / waves / n, waves, remark)


def _without_weaker_waves(waves: Values, periods: int) -> Values:
    """Keeps only as many as Lazarus and others advise, where an F-test at 1% finds the later ones weaker.

    Neighbouring periods do not show a weekly pattern or a lasting regime, but the slowest waves do. Always keeping so
    few, or a laxer test, would cost over five points of power on 100 periods with no such memory.
    """
    advised = max(1, int(0.4 * periods ** (2 / 3)))
    slow, fast = waves[:advised], waves[advised:]
    if not len(fast):
        return waves
    critical = float(special.fdtri(len(slow), len(fast), 0.99))
    return slow if np.mean(slow**2) > critical * np.mean(fast**2) else waves


def _newey_west(centred: Values, lags: int) -> float:
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    return float(S_hac_simple(centred, nlags=lags)[0, 0]) / len(centred) ** 2
