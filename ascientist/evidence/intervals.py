"""Estimates with their two-sided intervals and p-values, from observations that are alike.

`test_share` is the number of test rows for each training row where the trials resample one data set. Such trials
overlap, so Nadeau and Bengio's correction counts n of them as n / (1 + n * test_share) independent ones.

Version 2 of the rules judges by these functions too, so what they return at their defaults must not change.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

ALPHA = 0.05
Values = NDArray[np.float64]
Ends = tuple[float, float]


@dataclass(frozen=True)
class Interval:
    estimate: float
    ends: Callable[[float], Ends]  # of the interval that misses with a given chance
    against: Callable[[float], float]  # the p-value of a given true value
    method: str
    error: float | None = None  # the standard error, where the trials give one
    freedom: float = math.inf  # the degrees of freedom of that error
    estimated: bool = True  # false where the results give no estimate, and `estimate` is 0

    @cached_property
    def _usual_ends(self) -> Ends:
        return self.ends(ALPHA)

    @property
    def low(self) -> float:
        return self._usual_ends[0]

    @property
    def high(self) -> float:
        return self._usual_ends[1]

    @property
    def p(self) -> float:
        return self.against(0.0)

    def signed(self, factor: float, origin: float = 0.0) -> "Interval":
        """Returns the interval of `factor * (value - origin)`."""

        def ends(alpha: float) -> Ends:
            low, high = sorted(factor * (end - origin) for end in self.ends(alpha))
            return low, high

        return replace(
            self,
            estimate=factor * (self.estimate - origin) + 0.0,
            ends=ends,
            against=lambda true: self.against(origin + true / factor),
            error=self.error and self.error * abs(factor),
        )

    def no_surer_than(self, exact_p: float) -> "Interval":
        """Widens an approximate interval to include zero where an exact test cannot leave zero out."""

        def ends(alpha: float) -> Ends:
            low, high = self.ends(alpha)
            return (min(low, 0.0), max(high, 0.0)) if exact_p >= alpha else (low, high)

        return replace(self, ends=ends, against=lambda true: max(self.against(true), 0.0 if true else exact_p))

    def no_narrower_than(self, other: "Interval") -> "Interval":
        def ends(alpha: float) -> Ends:
            lows, highs = zip(self.ends(alpha), other.ends(alpha), strict=True)
            return min(lows), max(highs)

        return replace(self, ends=ends, against=lambda true: max(self.against(true), other.against(true)))

    def inside(self, least: float, most: float) -> "Interval":
        def ends(alpha: float) -> Ends:
            low, high = self.ends(alpha)
            return max(least, low), min(most, high)

        return replace(self, ends=ends)

    def corrected(self, tries: float) -> "Interval":
        """Applies Bonferroni's correction for so many tries."""
        return replace(
            self, ends=lambda alpha: self.ends(alpha / tries), against=lambda true: min(1.0, tries * self.against(true))
        )

    def named(self, method: str) -> "Interval":
        return replace(self, method=method)


def untested(estimate: float | None, reason: str, reach: float = math.inf) -> Interval:
    """Gives the interval that rules out nothing, with the reason as its method."""
    method = f"no test, as {reason}"
    return Interval(estimate or 0.0, lambda _: (-reach, reach), lambda _: 1.0, method, estimated=estimate is not None)


def effective(trials: float, test_share: float) -> float:
    return trials / (1 + trials * test_share)


def student(
    estimate: float, error: float, freedom: float, method: str, bend: float = 0.0, *, widen_above: bool = True
) -> Interval:
    """Gives Student's interval. `bend` is the estimate's skewness, for which Hall's transformation widens one side."""
    if bend > 0 and not widen_above:
        bend = 0.0

    def against(true: float) -> float:
        t = min(1e50, max(-1e50, (estimate - true) / error))
        bent = t + bend * t**2 / 3 + bend**2 * t**3 / 27 + bend / 6
        return float(2 * special.stdtr(freedom, -min(abs(t), abs(bent))))

    def unbent(quantile: float) -> float:
        return float(3 / bend * (np.cbrt(1 + bend * (quantile - bend / 6)) - 1)) if bend else quantile

    def ends(alpha: float) -> Ends:
        reach = float(special.stdtrit(freedom, 1 - alpha / 2))
        return estimate - max(reach, unbent(reach)) * error, estimate - min(-reach, unbent(-reach)) * error

    if bend:
        method = f"{method}, widened by Hall's correction for skewness"
    return Interval(estimate, ends, against, method, error, freedom)


def paired_difference(first: Values, second: Values, test_share: float = 0.0) -> Interval:
    """Estimates the mean of `first - second`. Values that are all 0 or 1 are taken for failures and successes."""
    if zero_or_one(first) and zero_or_one(second):
        return paired_proportions(first - second, test_share)
    return mean(first - second, test_share, "the paired t-test", float(np.abs([first, second]).max()))


def level(values: Values, threshold: float, test_share: float = 0.0) -> Interval:
    """Estimates the mean of one condition, which is to be compared with the threshold."""
    if zero_or_one(values) and 0 <= threshold <= 1:
        return proportion(float(values.mean()), len(values), test_share)
    return mean(values, test_share, "the one-sample t-test")


def mean(values: Values, test_share: float, name: str, scale: float = 0.0, *, widen_above: bool = True) -> Interval:
    """Gives Student's interval, widened on the side of a long tail. A spread under 1e-12 of `scale` is rounding."""
    n, estimate = len(values), float(values.mean())
    rounding = 1e-12 * max(scale, float(np.abs(values).max()))
    if np.ptp(values) <= rounding:
        return all_equal(estimate if abs(estimate) > rounding else 0.0, n, rounding)
    size = float(np.abs(values - estimate).max())  # taken out first, so that squares cannot overflow or vanish
    standard = (values - estimate) / size
    error = size * float(standard.std(ddof=1)) / math.sqrt(effective(n, test_share))
    bend = 0.0 if test_share else skewness_of_mean(standard)
    return student(estimate, error, n - 1, with_overlap(name, test_share), bend, widen_above=widen_above)


def skewness_of_mean(centred: Values) -> float:
    """Gives 0 unless normal data would seldom be as skewed, so that they keep the t-test's power."""
    n = len(centred)
    if n < 8:
        return 0.0
    squares = centred * centred
    skew = float(np.mean(squares * centred) / np.mean(squares) ** 1.5)
    return skew / math.sqrt(n) if abs(skew) > 1.645 * math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))) else 0.0


def within(difference: Interval, margin: float) -> Interval:
    """Estimates how far inside the margin a difference lies: two one-sided tests, each at 2.5%."""

    def ends(alpha: float) -> Ends:
        low, high = difference.ends(alpha)
        return margin - max(-low, high), margin - max(0.0, low, -high)

    inside = abs(difference.estimate) < margin
    p = max(difference.against(margin), difference.against(-margin)) if inside else 1.0
    method = f"two one-sided tests by {difference.method}"
    return replace(
        difference, estimate=margin - abs(difference.estimate), ends=ends, against=lambda _: p, method=method
    )


def all_equal(value: float, n: int, rounding: float) -> Interval:
    """Applies the sign test to values with no spread. It cannot reach 5% in fewer than six trials."""
    chance = 2.0 ** (1 - n)
    return Interval(
        value,
        lambda alpha: (value, value) if chance < alpha else (-math.inf, math.inf),
        lambda true: chance if abs(true - value) > rounding else 1.0,
        "the sign test, as every trial gives the same value",
    )


def paired_proportions(differences: Values, test_share: float) -> Interval:
    n, estimate = len(differences), float(differences.mean())
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    up, down = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    centre, error = up - down, math.sqrt((up + down - (up - down) ** 2) / (n + 2) * (1 + n * test_share))

    def ends(alpha: float) -> Ends:
        reach = normal_reach(alpha) * error
        return max(-1.0, min(centre - reach, estimate)), min(1.0, max(centre + reach, estimate))

    name = "Bonett and Price's interval for paired proportions, held to McNemar's exact test"
    interval = Interval(
        estimate, ends, lambda true: normal_p((centre - true) / error), with_overlap(name, test_share), error
    )
    return interval.no_surer_than(min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5))))


def proportion(estimate: float, trials: float, test_share: float = 0.0) -> Interval:
    n = effective(trials, test_share)
    hits, misses = estimate * n, (1 - estimate) * n

    def against(true: float) -> float:
        true = min(1.0, max(0.0, true))
        as_many = float(special.betainc(hits, misses + 1, true)) if hits else 1.0
        as_few = float(special.betaincc(hits + 1, misses, true)) if misses else 1.0
        return min(1.0, 2 * as_many, 2 * as_few)

    def ends(alpha: float) -> Ends:
        low = float(special.betaincinv(hits, misses + 1, alpha / 2)) if hits else 0.0
        return low, float(special.betaincinv(hits + 1, misses, 1 - alpha / 2)) if misses else 1.0

    error = math.sqrt((hits + 1) * (misses + 1) / (n + 2) ** 3)
    return Interval(estimate, ends, against, with_overlap("Clopper and Pearson's exact interval", test_share), error)


def zero_or_one(values: Values) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def normal_reach(alpha: float) -> float:
    return float(special.ndtri(1 - alpha / 2))


def normal_p(z: float) -> float:
    return float(2 * special.ndtr(-abs(z)))


def with_overlap(method: str, test_share: float) -> str:
    return f"{method}, with the Nadeau-Bengio correction for resampling one data set" if test_share else method
