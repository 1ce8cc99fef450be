"""What observations that are nearly all tied cannot rule out.

Their spread says little about the few that differ, and with none a t-interval has no width. So the share of
observations that could differ is bounded as Clopper and Pearson do, and multiplied by how far one of them differs.
"""

import math

import numpy as np

from ascientist.evidence.contrasts import Combination
from ascientist.evidence.dependence import cluster_totals, independent_units
from ascientist.evidence.intervals import Ends, Interval, Values, effective, proportion, untested


def allowance(contrast: Combination, tie: float, step: float, rows: float | None = None) -> Interval | None:
    """Returns None unless at least half of the observations equal `tie`.

    Where all do, one that did not would differ by `step`, and `rows` counts the rows of data that were all tied.
    """
    values, n = _units(contrast, tie)
    moved = values[np.abs(values) > 1e-12 * max(contrast.scale, abs(tie))]
    if 2 * len(moved) > len(values):
        return None
    gap = float(values.mean()) if len(moved) else 0.0
    if len(moved):
        size = float(np.abs(moved).max())
        step = size * float(((moved / size) ** 2).sum() / np.abs(moved / size).sum())
    elif math.isinf(step):
        return untested(tie, "all values are the same, and the metric has no range that bounds a rare difference")
    else:
        n = rows or n
    down, up = (proportion(min(1.0, max(0.0, sign * gap) / step), n) for sign in (-1, 1))
    estimate = tie + gap

    def ends(alpha: float) -> Ends:
        below, above = (step * (side.ends(alpha)[1] - side.estimate) for side in (down, up))
        return estimate - below, estimate + above

    def against(true: float) -> float:
        side = down if true < estimate else up
        return side.against(side.estimate + abs(true - estimate) / step)

    return Interval(estimate, ends, against, "Clopper and Pearson's bound on the share that is not tied")


def _units(contrast: Combination, tie: float) -> tuple[Values, float]:
    """Gives a value for each observation or cluster, whose mean is the contrast less `tie`, and their worth."""
    samples, worth = [], 0.0
    for values, sampling in contrast.parts.values():
        units = values.mean(axis=0) - tie / len(contrast.parts)
        worth += effective(independent_units(sampling, len(units)), sampling.test_share)
        if sampling.clusters is not None:
            totals = cluster_totals(units, sampling.clusters)
            units = totals * len(totals) / len(units)
        samples.append(units)
    total = sum(map(len, samples))
    return np.concatenate([units * total / len(units) for units in samples]), worth
