"""The two-sided 95% interval and p-value of a mean paired difference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

ALPHA = 0.05
Values = NDArray[np.float64]


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    p: float
    method: str


def paired_difference(first: Values, second: Values, test_share: float = 0.0) -> Interval:
    """The mean of `first - second`.

    `test_share` is the number of test rows for each training row where the trials resample one data set.
    Such trials overlap, so the variance is widened by Nadeau and Bengio's correction.
    """
    differences = first - second
    n, estimate = len(differences), float(differences.mean())
    widening = math.sqrt(1 + n * test_share)
    corrected = ", with the Nadeau-Bengio correction for resampling one data set" if test_share else ""
    if np.isin([first, second], (0, 1)).all():
        up, down = ((int((differences == sign).sum()) + 1) / (n + 2) for sign in (1, -1))
        error = math.sqrt((up + down - (up - down) ** 2) / (n + 2)) * widening
        low, high, p = _around(up - down, error, stats.norm())
        method = f"Bonett and Price's interval for paired proportions{corrected}"
        return Interval(estimate, max(-1, min(low, estimate)), min(1, max(high, estimate)), p, method)
    if np.ptp(differences) <= 1e-12 * np.abs([first, second]).max():
        # With no spread there is no t-test. The sign test cannot reach 5% in fewer than six trials.
        chance = 2.0 ** (1 - n)
        low, high = (estimate, estimate) if chance < ALPHA else (-math.inf, math.inf)
        return Interval(estimate, low, high, chance if estimate else 1.0, "the sign test, as all differences are equal")
    error = float(stats.sem(differences)) * widening
    return Interval(estimate, *_around(estimate, error, stats.t(n - 1)), f"the paired t-test{corrected}")


def _around(centre: float, error: float, law: stats.rv_continuous) -> tuple[float, float, float]:
    reach = float(law.ppf(1 - ALPHA / 2)) * error
    return centre - reach, centre + reach, float(2 * law.sf(abs(centre) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
