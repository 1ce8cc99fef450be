"""Ranks of conditions over settings, with Friedman's test and Nemenyi's critical difference.

They describe the results, and decide no claim.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ascientist.evidence.intervals import ALPHA
from ascientist.records.runs.breakdown import Ranking


def ranks_of(means: Sequence[float], better: str) -> list[float]:
    """Gives 1 to the best. Means that differ only by rounding share their mean rank."""
    values = np.array([float(f"{mean:.12g}") for mean in means]) * (-1 if better == "higher" else 1)
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return list((ties.cumsum() - (ties - 1) / 2)[place].tolist())


def ranking(conditions: Sequence[str], ranks: NDArray[np.float64], independent: bool) -> Ranking:
    """Averages the ranks, which have a row for each setting.

    They are tested only where the settings are independent, and there are three or more of them and of the conditions.
    """
    settings, rivals = ranks.shape
    means = ranks.mean(axis=0)
    mean_ranks = dict(zip(conditions, means.tolist(), strict=True))
    if not independent or min(settings, rivals) < 3:
        return Ranking(
            mean_ranks=mean_ranks, statistic=None, statistic_with_ties=None, p=None, critical_difference=None
        )
    middle = (rivals + 1) / 2
    between, within = settings * float(np.sum((means - middle) ** 2)), float(np.sum((ranks - middle) ** 2))
    with_ties = between * settings * (rivals - 1) / within if within else 0.0
    return Ranking(
        mean_ranks=mean_ranks,
        statistic=12 * between / (rivals * (rivals + 1)),
        statistic_with_ties=with_ties,
        p=float(special.chdtrc(rivals - 1, with_ties)),
        critical_difference=_critical_difference(rivals, settings),
    )


@cache
def _critical_difference(rivals: int, settings: int) -> float:
    """Takes the studentised range with finite degrees of freedom, as scmamp does. Demšar's table is a little less."""
    from scipy.stats import studentized_range

    quantile = float(studentized_range.ppf(1 - ALPHA, rivals, rivals * (settings - 1)))
    return quantile * math.sqrt(rivals * (rivals + 1) / (12 * settings))
