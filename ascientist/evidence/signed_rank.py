"""Wilcoxon's signed-rank test, with the estimate and the interval that match it."""

import bisect
import math
from functools import cache

import numpy as np

from ascientist.evidence.intervals import ALPHA, Ends, Interval, Values, untested

FEWEST = math.ceil(1 - math.log2(ALPHA))  # with fewer, even a clean sweep is not significant


def signed_rank(values: Values) -> Interval:
    """Gives Hodges and Lehmann's estimate, and as its interval the shifts that the test does not reject."""
    from scipy import stats  # which takes half a second to import

    first, second = np.triu_indices(len(values))
    averages = (values[first] + values[second]) / 2
    estimate = float(np.median(averages))
    if len(values) < FEWEST:
        return untested(estimate, f"a claim about levels in general needs {FEWEST} or more, and has {len(values)}")
    steps = np.unique(averages)  # the test's result changes only at these
    beyond = float(np.abs(steps).max()) + 1
    between = np.concatenate([[-2 * beyond], (steps[:-1] + steps[1:]) / 2, [2 * beyond]])
    middle = int(np.searchsorted(steps, estimate))

    @cache
    def against(true: float) -> float:
        if (values == true).all():
            return 1.0
        # For up to 13 values with ties SciPy would try every permutation, which the search below cannot wait for.
        return float(stats.wilcoxon(values - true, method="exact" if len(values) <= 13 else "auto").pvalue)

    def ends(alpha: float) -> Ends:
        low = bisect.bisect_left(between, True, hi=middle + 1, key=lambda shift: against(shift) >= alpha)
        high = bisect.bisect_left(between, True, lo=middle + 1, key=lambda shift: against(shift) < alpha)
        return (
            min(estimate, float(steps[low - 1])) if low else -math.inf,
            max(estimate, float(steps[high - 1])) if high < len(between) else math.inf,
        )

    return Interval(estimate, ends, against, "Wilcoxon's signed-rank test, with Hodges and Lehmann's estimate")
