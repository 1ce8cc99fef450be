"""An interval for a mean that assumes only independent observations in a known range.

A gambler who bets a fixed share of her wealth that each observation exceeds m cannot expect to gain if the mean is at
most m. So by Markov's inequality, one over the mean wealth of several such gamblers is a p-value (Waudby-Smith and
Ramdas, 2024). Fixed shares make the result the same for any order of the observations.
"""

import math

import numpy as np

from ascientist.evidence.intervals import Ends, Interval, Values

_GRID = 1024  # more observations than this are moved to so many points
_STEPS = 30  # of the search for an end


def bounded_mean(values: Values, least: float, most: float) -> Interval:
    width, estimate = most - least, float(values.mean())
    points, counts = _gathered(((values - least) / width).clip(0, 1))
    centre = (estimate - least) / width
    # The best share for an effect that can just be shown falls with the root of the number of observations.
    shares = np.geomspace(0.999, min(0.5, 2 / math.sqrt(len(values))), 2 + int(math.log(len(values), 4)))

    def chance(true: float) -> float:
        if true == centre:
            return 1.0
        if not 0 < true < 1:
            return 0.0
        odds = points / true if true < centre else (1 - points) / (1 - true)
        wealth = np.log1p(shares[:, None] * (odds - 1)) @ counts
        return min(1.0, 2 * len(shares) * math.exp(min(0.0, -float(np.logaddexp.reduce(wealth)))))

    def end(outside: float, alpha: float) -> float:
        inside = centre
        for _ in range(_STEPS):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if chance(middle) < alpha else (middle, outside)
        return least + width * outside

    def ends(alpha: float) -> Ends:
        return end(0.0, alpha), end(1.0, alpha)

    return Interval(estimate, ends, lambda true: chance((true - least) / width), "a betting test for a bounded mean")


def _gathered(values: Values) -> tuple[Values, Values]:
    """Splits each value between its two neighbours on a grid. That keeps the mean, and can only lower the wealth."""
    if len(values) <= _GRID:
        return values, np.ones(len(values))
    below = np.minimum((values * _GRID).astype(np.intp), _GRID - 1)
    upper_share = values * _GRID - below
    counts = np.bincount(below, 1 - upper_share, _GRID + 1) + np.bincount(below + 1, upper_share, _GRID + 1)
    return np.linspace(0, 1, _GRID + 1), counts.astype(np.float64)
