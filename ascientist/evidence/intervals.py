"""Estimates with their two-sided 95% intervals and p-values.

`test_share` is the number of test rows for each training row where the trials resample one data set. Such trials
overlap, so Nadeau and Bengio's correction counts n of them as n / (1 + n * test_share) independent ones.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

ALPHA = 0.05
Values = NDArray[np.float64]
_Z = float(special.ndtri(1 - ALPHA / 2))


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    against: Callable[[float], float]  # the p-value of a given true value
    method: str
    error: float | None = None  # the standard error, where the trials give one

    @property
    def p(self) -> float:
        return self.against(0.0)

    def signed(self, sign: int, origin: float = 0.0) -> "Interval":
        """Returns the interval of `sign * (value - origin)`."""
        low, high = sorted((sign * (self.low - origin), sign * (self.high - origin)))
        estimate = sign * (self.estimate - origin) + 0.0
        return replace(self, estimate=estimate, low=low, high=high, against=lambda v: self.against(origin + sign * v))

    def no_surer_than(self, exact_p: float) -> "Interval":
        """Widens an approximate interval to include zero where an exact test cannot leave zero out."""
        low, high = (min(self.low, 0.0), max(self.high, 0.0)) if exact_p >= ALPHA else (self.low, self.high)
        return replace(self, low=low, high=high, against=lambda v: max(self.against(v), 0.0 if v else exact_p))


def effective(trials: float, test_share: float) -> float:
    return trials / (1 + trials * test_share)


def paired_difference(first: Values, second: Values, test_share: float = 0.0) -> Interval:
    """Estimates the mean of `first - second`."""
    if _binary(first) and _binary(second):
        return _paired_proportions(first - second, test_share)
    return mean(first - second, test_share, "the paired t-test", float(np.abs([first, second]).max()))


def level(values: Values, threshold: float, test_share: float = 0.0) -> Interval:
    """Estimates the mean of one condition, which is to be compared with the threshold."""
    if _binary(values) and 0 <= threshold <= 1:
        return _proportion(values, test_share)
    return mean(values, test_share, "the one-sample t-test")


def slope(columns: Values, steps: list[float], test_share: float = 0.0) -> Interval:
    """Estimates the mean of each trial's least-squares slope. `columns` has one row for each step."""
    centred = np.array(steps) - np.mean(steps)
    weights = centred / (centred @ centred)
    scale = float(np.abs(columns).max() * np.abs(weights).max())
    slopes = weights @ columns
    interval = mean(slopes, test_share, "the t-test of each trial's slope", scale)
    if not _binary(columns):
        return interval
    moved = np.abs(slopes) > 1e-12 * scale
    if not moved.any():  # ties say little: by Clopper and Pearson, this share of trials could still differ
        reach = (1 - (ALPHA / 2) ** (1 / len(slopes))) * float(weights.clip(0).sum())
        return replace(interval, low=-reach, high=reach, against=lambda _: 1.0)
    return interval.no_surer_than(2.0 ** (1 - int(moved.sum())))


def mean(values: Values, test_share: float, name: str, scale: float = 0.0) -> Interval:
    """Gives Student's interval, widened on the side of a long tail. A spread under 1e-12 of `scale` is rounding."""
    n, estimate = len(values), float(values.mean())
    rounding = 1e-12 * max(scale, float(np.abs(values).max()))
    if np.ptp(values) <= rounding:
        return _all_equal(estimate if abs(estimate) > rounding else 0.0, n, rounding)
    size = float(np.abs(values - estimate).max())  # taken out first, so that squares cannot overflow or vanish
    standard = (values - estimate) / size
    error = size * float(standard.std(ddof=1)) / math.sqrt(effective(n, test_share))
    skew = float(np.mean(standard**3) / np.mean(standard**2) ** 1.5)
    # Only skewness that normal data would seldom show is corrected for, so normal data keep the t-test's power.
    skewed = n >= 8 and not test_share and abs(skew) > 1.645 * math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    bend = skew / math.sqrt(n) if skewed else 0.0
    reach = float(special.stdtrit(n - 1, 1 - ALPHA / 2))

    def against(true: float) -> float:
        t = float(np.clip((estimate - true) / error, -1e50, 1e50))
        bent = t + bend * t**2 / 3 + bend**2 * t**3 / 27 + bend / 6
        return float(2 * special.stdtr(n - 1, -min(abs(t), abs(bent))))

    def unbent(quantile: float) -> float:
        return float(3 / bend * (np.cbrt(1 + bend * (quantile - bend / 6)) - 1)) if bend else quantile

    low, high = estimate - max(reach, unbent(reach)) * error, estimate - min(-reach, unbent(-reach)) * error
    method = f"{name}, widened by Hall's correction for skewness" if skewed else _corrected(name, test_share)
    return Interval(estimate, low, high, against, method, error)


def correlation(x: Values, y: Values, test_share: float = 0.0) -> Interval:
    """Estimates Pearson's r with Fisher's interval, or the jackknife's where a few trials carry the correlation."""
    n = len(x)
    if any(np.ptp(column) <= 1e-12 * np.abs(column).max() for column in (x, y)):
        return Interval(0.0, -1.0, 1.0, lambda _: 1.0, "no test, as a metric does not vary")
    ties = max(float(special.gammaln(np.unique(column, return_counts=True)[1] + 1).sum()) for column in (x, y))
    x, y = ((column - column.mean()) / np.ptp(column) for column in (x, y))
    r = float(np.clip(x @ y / math.sqrt((x @ x) * (y @ y)), -1, 1))
    if n < 4:
        return Interval(r, -1.0, 1.0, lambda _: 1.0, "no test, as there are fewer than four trials")
    xy, xx, yy = (product.sum() - n / (n - 1) * product for product in (x * y, x * x, y * y))
    left_out = np.divide(xy, np.sqrt(np.abs(xx * yy)), out=np.zeros(n), where=np.minimum(xx, yy) > 1e-12)
    error, name = 1 / math.sqrt(n - 3), "Fisher's transformation of Pearson's r"
    if (jackknife := math.sqrt((n - 1) * _fisher(left_out).var())) > (1 + 2 / math.sqrt(n)) * error:
        error, name = jackknife, f"{name}, with the jackknife's wider error"
    error *= math.sqrt(1 + n * test_share)
    centre = float(_fisher(r))
    low, high = math.tanh(centre - _Z * error), math.tanh(centre + _Z * error)
    interval = Interval(
        r,
        min(low, r),
        max(high, r),
        lambda true: _normal_p((centre - float(_fisher(true))) / error),
        _corrected(name, test_share),
        error * (1 - r * r),
    )
    # No p-value can be under the chance that shuffling one column leaves it as it is.
    return interval.no_surer_than(min(1.0, 2 * math.exp(ties - math.lgamma(n + 1))))


def within(difference: Interval, margin: float) -> Interval:
    """Estimates how far inside the margin a difference lies: two one-sided tests, each at 2.5%."""
    farthest, nearest = max(-difference.low, difference.high), max(0.0, difference.low, -difference.high)
    inside = abs(difference.estimate) < margin
    p = max(difference.against(margin), difference.against(-margin)) if inside else 1.0
    method = f"two one-sided tests by {difference.method}"
    return Interval(
        margin - abs(difference.estimate), margin - farthest, margin - nearest, lambda _: p, method, difference.error
    )


def _all_equal(value: float, n: int, rounding: float) -> Interval:
    """Applies the sign test to values with no spread. It cannot reach 5% in fewer than six trials."""
    chance = 2.0 ** (1 - n)
    low, high = (value, value) if chance < ALPHA else (-math.inf, math.inf)
    method = "the sign test, as every trial gives the same value"
    return Interval(value, low, high, lambda true: chance if abs(true - value) > rounding else 1.0, method)


def _paired_proportions(differences: Values, test_share: float) -> Interval:
    n, estimate = len(differences), float(differences.mean())
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    up, down = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    centre, error = up - down, math.sqrt((up + down - (up - down) ** 2) / (n + 2) * (1 + n * test_share))
    low, high = max(-1.0, min(centre - _Z * error, estimate)), min(1.0, max(centre + _Z * error, estimate))
    method = _corrected("Bonett and Price's interval for paired proportions, held to McNemar's exact test", test_share)
    interval = Interval(estimate, low, high, lambda true: _normal_p((centre - true) / error), method, error)
    return interval.no_surer_than(min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5))))


def _proportion(values: Values, test_share: float) -> Interval:
    estimate, n = float(values.mean()), effective(len(values), test_share)
    hits, misses = estimate * n, (1 - estimate) * n

    def against(true: float) -> float:
        true = min(1.0, max(0.0, true))
        as_many = float(special.betainc(hits, misses + 1, true)) if hits else 1.0
        as_few = float(special.betaincc(hits + 1, misses, true)) if misses else 1.0
        return min(1.0, 2 * as_many, 2 * as_few)

    low = float(special.betaincinv(hits, misses + 1, ALPHA / 2)) if hits else 0.0
    high = float(special.betaincinv(hits + 1, misses, 1 - ALPHA / 2)) if misses else 1.0
    error = math.sqrt((hits + 1) * (misses + 1) / (n + 2) ** 3)
    return Interval(estimate, low, high, against, _corrected("Clopper and Pearson's exact interval", test_share), error)


def _binary(values: Values) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _fisher(r: Values | float) -> Values:
    return np.asarray(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)))


def _normal_p(z: float) -> float:
    return float(2 * special.ndtr(-abs(z)))


def _corrected(method: str, test_share: float) -> str:
    return f"{method}, with the Nadeau-Bengio correction for resampling one data set" if test_share else method
