"""Tells whether the sealed rows are like their open neighbours, and so are no independent test of a claim."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.evidence.specifications.variants import Variant
from ascientist.lab.kinds.rows import UnfitRows, as_numbers

_LIKE_NEIGHBOURS = 0.2  # a correlation
_FEWEST_IN_A_ROW = 8


def have_like_neighbours(planned: Variant, on_open_rows: Variant) -> bool:
    """The tested rows are in the table's order. Clusters are put in the order of their numbers, as periods have."""
    cluster = planned.cluster
    if not cluster:
        return _are_alike(planned, planned.rows)
    if as_numbers(planned.rows[cluster]) is None:
        return False
    return _are_alike(planned, pd.concat([planned.rows, on_open_rows.rows]).sort_values(cluster, kind="stable"))


def _are_alike(planned: Variant, rows: pd.DataFrame) -> bool:
    """It looks at what the fit leaves of the outcome, since a true relation makes a sorted table's rows alike."""
    try:
        variables = planned.claim.variables(rows, planned.cluster)
        predictor, outcome = variables.adjusted()
        residuals = outcome - variables.coefficient() * predictor
    except UnfitRows:
        return False
    units = variables.units()
    sizes = np.bincount(units)
    if variables.within_clusters or len(sizes) < _FEWEST_IN_A_ROW:
        return False
    least = max(_LIKE_NEIGHBOURS, 2 / len(sizes) ** 0.5)
    return all(_with_the_next(np.bincount(units, side) / sizes) > least for side in (predictor, residuals))


def _with_the_next(values: NDArray[np.float64]) -> float:
    return float(pd.Series(values).autocorr())
