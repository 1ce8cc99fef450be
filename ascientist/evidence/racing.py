"""When to stop a race of two versions on paired seeds: a sequential t-test.

It weighs a gain of a given size against none, and needs no estimate of the noise. A race only steers a search. It
confirms nothing, so its errors cost time and never truth.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ascientist.evidence.claims import finite_ends
from ascientist.evidence.intervals import mean
from ascientist.records.improving.search import Gain

Decision = Literal["wins", "loses", "same", "undecided"]
MOST_PAIRS = 30
_FEWEST_EQUAL = 3  # pairs with the very same gain, where there is no noise to test against
_CLEAR = 2
_HOPELESS = 6  # a loss of this many standard errors, by the original's noise, needs no further pair


class Rule(NamedTuple):
    effect: float  # the gain that it looks for, in standard deviations of the paired differences
    odds_to_win: float
    odds_to_lose: float


TO_KEEP = Rule(effect=0.8, odds_to_win=100, odds_to_lose=0.2)
# A change that has won once is taken out on new seeds, and needs less to stay.
TO_STAY = Rule(effect=0.6, odds_to_win=12, odds_to_lose=0.1)


def decide(gains: Sequence[float], rule: Rule, noise: float, most: int, is_fixed: bool) -> Decision | None:
    """None while it needs another pair. `noise` is the standard deviation of the original's runs.

    `is_fixed` says that neither side has changed with the seed. Then more pairs would only repeat a lucky fit to a
    fixed test set, so the gain must stand clear of the original's noise.
    """
    pairs, average = len(gains), math.fsum(gains) / len(gains)
    if pairs >= min(_FEWEST_EQUAL, most) and not any(gains):
        return "same"
    if pairs >= _FEWEST_EQUAL and is_fixed:
        return "wins" if average > _CLEAR * noise else "undecided" if average > 0 else "loses"
    if noise and average < -_HOPELESS * noise * math.sqrt(2 / pairs):
        return "loses"
    evidence = odds(gains, rule.effect)
    if evidence >= rule.odds_to_win:
        return "wins"
    if evidence <= rule.odds_to_lose:
        return "loses"
    return "undecided" if pairs >= most else None


def odds(gains: Sequence[float], effect: float) -> float:
    """How much likelier the gains' t statistic is with this true effect than with none."""
    size = math.hypot(*gains)
    if not size:
        return 1.0
    pairs, shift = len(gains), effect * math.fsum(gains) / size
    lengths = np.linspace(0.005, 20, 2000)  # of the gains, in their unknown standard deviation
    weights = lengths ** (pairs - 1) * np.exp(-(lengths**2) / 2)
    return float(np.average(np.exp(shift * lengths - pairs * effect**2 / 2), weights=weights))


def gain_of(gains: Sequence[float]) -> Gain:
    """Its interval takes no account of the early stop."""
    values = np.array(gains)
    if len(values) < 2:
        return Gain(estimate=values[0], ci=(None, None), pairs=1)
    interval = mean(values, 0.0, "the paired t-test")
    ci = finite_ends(interval) if interval.error else (None, None)
    return Gain(estimate=interval.estimate, ci=ci, pairs=len(values), spread=float(values.std(ddof=1)))
