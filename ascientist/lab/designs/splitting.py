"""Which rows are held out. A study's sealed rows follow from these functions, so they must never change."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.intp]
SEALING = 0  # the salt of the order from which sealed rows are taken; a trial's salt is its seed plus 2
MIXING = 1  # that of the order in which rows are handed out, which must tell nothing of their targets


def shuffled(count: int, salt: int) -> Rows:
    """The numbers below `count` in a random order, by SplitMix64, so that no library's version changes it."""
    keys = (np.arange(1, count + 1, dtype=np.uint64) + np.uint64(salt << 32)) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.argsort(keys ^ (keys >> np.uint64(31)))


def numbered(column: pd.Series) -> Rows:
    """Each row's value as a number from 0, in the order of first appearance. A gap has -1."""
    codes: Rows = pd.factorize(column)[0]
    return codes


def hold_out_rows(count: int, share: float, salt: int, strata: Rows | None = None) -> NDArray[np.bool_]:
    """Marks that share of the rows, and of each stratum to within one row."""
    order = shuffled(count, salt)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    due = np.floor(np.arange(count + 1) * share + 0.5)
    held = np.empty(count, bool)
    held[order] = np.diff(due) > 0
    return held


def hold_out_groups(groups: Rows, share: float, salt: int) -> NDArray[np.bool_]:
    """Marks the rows of that share of the groups, and of one group at least. A row with no group is never held out."""
    distinct = np.unique(groups[groups >= 0])
    count = max(1, int(len(distinct) * share + 0.5)) if share else 0
    return np.isin(groups, distinct[shuffled(len(distinct), salt)[:count]])


def evenly(first: int, last: int, count: int) -> list[int]:
    """So many whole numbers from `first` to `last`, evenly spaced. A single one is the last."""
    if count == 1:
        return [last]
    return [first + step * (last - first) // (count - 1) for step in range(count)]
