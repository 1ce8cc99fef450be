"""Pearson's r with its interval. Version 2 of the rules judges by `correlation` too, so its results must not change."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from ascientist.evidence.dependence import summed_mean
from ascientist.evidence.intervals import Ends, Interval, Values, student, untested, with_overlap
from ascientist.records.runs.measurements import Sampling

_FISHER = "Fisher's transformation of Pearson's r"


def correlation(x: Values, y: Values, test_share: float = 0.0, *, jackknife: bool = True) -> Interval:
    """Estimates r with Fisher's interval, or the jackknife's where a few trials carry the correlation."""
    n = len(x)
    if _constant(x) or _constant(y):
        return untested(None, "a metric does not vary", 1.0)
    r, left_out = _with_each_left_out(x, y)
    if n < 4:
        return untested(r, "there are fewer than four trials", 1.0)
    error, name = 1 / math.sqrt(n - 3), _FISHER
    wider = math.sqrt((n - 1) * _fisher(left_out).var())
    if jackknife and wider > (1 + 2 / math.sqrt(n)) * error:
        error, name = wider, f"{name}, with the jackknife's wider error"
    error *= math.sqrt(1 + n * test_share)
    interval = _as_correlation(student(float(_fisher(r)), error, math.inf, with_overlap(name, test_share)), r)
    # No p-value can be under the chance that shuffling one column leaves it as it is.
    ties = max(float(special.gammaln(np.unique(column, return_counts=True)[1] + 1).sum()) for column in (x, y))
    return interval.no_surer_than(min(1.0, 2 * math.exp(ties - math.lgamma(n + 1))))


def mean_correlation(columns: Sequence[tuple[Values, Values, Sampling]]) -> Interval:
    """Averages the correlations of several settings on Fisher's scale, where observations may depend on each other.

    The error is that of the mean of the jackknife's pseudo-values.
    """
    sums: dict[str, tuple[Values, Sampling]] = {}
    for x, y, sampling in columns:
        if _constant(x) or _constant(y) or len(x) < 5:
            return untested(None, "a metric does not vary, or has fewer than five values", 1.0)
        r, left_out = _with_each_left_out(x, y)
        moved = _fisher(left_out)
        pseudo = (_fisher(r) + (len(x) - 1) * (moved.mean() - moved))[None] / len(columns)
        if sampling.overlap is not None:
            sampling = replace(sampling, overlap=max(sampling.overlap, _shared_memory(x, y)))
        sums[sampling.name] = (pseudo + sums.get(sampling.name, (0.0,))[0], sampling)
    on_scale = summed_mean(list(sums.values()), f"the jackknife on {_FISHER}", skewness=False)
    return _as_correlation(on_scale, math.tanh(on_scale.estimate))


def _shared_memory(x: Values, y: Values) -> int:
    """Counts the periods over which two series can go together by chance, by Bartlett's formula."""
    x, y = ((column - column.mean()) / np.ptp(column) for column in (x, y))
    both = max(0.0, float(x[1:] @ x[:-1] / (x @ x) * (y[1:] @ y[:-1]) / (y @ y)))
    return min(len(x) // 2 - 1, round(2 * both / (1 - both)))


def _as_correlation(on_scale: Interval, r: float) -> Interval:
    def ends(alpha: float) -> Ends:
        low, high = map(math.tanh, on_scale.ends(alpha))
        return min(low, r), max(high, r)

    error = on_scale.error and on_scale.error * (1 - r * r)
    return Interval(
        r, ends, lambda true: on_scale.against(float(_fisher(true))), on_scale.method, error, on_scale.freedom
    )


def _with_each_left_out(x: Values, y: Values) -> tuple[float, Values]:
    n = len(x)
    x, y = ((column - column.mean()) / np.ptp(column) for column in (x, y))
    r = float(np.clip(x @ y / math.sqrt((x @ x) * (y @ y)), -1, 1))
    xy, xx, yy = (product.sum() - n / (n - 1) * product for product in (x * y, x * x, y * y))
    return r, np.divide(xy, np.sqrt(np.abs(xx * yy)), out=np.zeros(n), where=np.minimum(xx, yy) > 1e-12)


def _constant(column: Values) -> bool:
    return bool(np.ptp(column) <= 1e-12 * np.abs(column).max())


def _fisher(r: Values | float) -> Values:
    return np.asarray(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)))
