"""Which columns of a table mark rows that are alike, such as the visits of one patient.

Rows with the same age are alike too, but so are those of neighbouring ages. So each value's rows are compared with
those of the next value: a measurement then shows nothing, and an identifier does.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from ascientist.lab.designs.derived import copies_in
from ascientist.lab.designs.splitting import MIXING, shuffled
from ascientist.lab.kinds.rows import as_numbers

_MOST_ROWS = 20_000
_FROM_EACH_PART = 20  # of a wide table's columns: its start, its middle and its end
_LEAST_SIZE = 1.2  # rows in the average group
_LEAST_SHARE = 0.1  # of a column's variance, between the groups
_LEAST_SHARE_FOR_FRACTIONS = 0.95  # a column of fractions marks only rows that are copies
_LEAST_DESIGN_EFFECT = 1.1
_LIKE_NEIGHBOURS = 0.5  # a correlation
_LEAST_COPIES = 0.05
_CHANCE = 1e-4


def likely_clusters(table: pd.DataFrame, fewest_groups: int) -> list[str]:
    """Lists the columns whose groups are alike in two other columns or more, the one that matters most first."""
    compared = {name: values for name in _compared(table) if (values := _scores(table[name])) is not None}
    found: dict[int, tuple[float, str]] = {}  # by the number of groups, since a group's own facts mark the same rows
    for name in table.columns:
        numbers = as_numbers(table[name])
        codes = pd.factorize(table[name].astype("string") if numbers is None else numbers)[0]
        groups, rows = int(codes.max(initial=-1)) + 1, int((codes >= 0).sum())
        if groups < fewest_groups or rows < _LEAST_SIZE * groups:
            continue
        if numbers is not None:
            codes = pd.factorize(numbers, sort=True)[0]
        places = _sample(codes, groups, rows)
        shares = sorted(_between(codes[places], each[places]) for other, each in compared.items() if other != name)
        has_fractions = numbers is not None and bool((numbers[codes >= 0] % 1).any())
        if len(shares) < 2 or shares[-2] < (_LEAST_SHARE_FOR_FRACTIONS if has_fractions else _LEAST_SHARE):
            continue
        design_effect = 1 + (rows / groups - 1) * shares[-1] * shares[-2]
        if design_effect >= _LEAST_DESIGN_EFFECT:
            found.setdefault(groups, (design_effect, str(name)))
    return [name for _, name in sorted(found.values(), reverse=True)]


def periods_are_alike(table: pd.DataFrame, periods: pd.Series) -> bool:
    """Tells whether the means of two columns or more differ between the periods, by more than chance would give."""
    known, alike = periods.notna().to_numpy(), 0
    for name in _compared(table):
        if (scores := _scores(table[name])) is not None:
            values = pd.Series(scores[known], dtype=float).dropna()
            means = values.groupby(periods.to_numpy()[known][values.index]).transform("mean")
            share, groups = float(means.var() / values.var()), int(periods.nunique())
            chance = special.betainc(max(len(values) - groups, 1) / 2, (groups - 1) / 2, max(1 - share, 0.0))
            alike += bool(chance < _CHANCE)
    return alike >= 2


def neighbours_are_alike(table: pd.DataFrame) -> bool:
    """Tells whether two columns or more go with themselves in the next row."""
    columns = (_scores(table[name][:_MOST_ROWS]) for name in _compared(table))
    return sum(pd.Series(scores).autocorr() > _LIKE_NEIGHBOURS for scores in columns if scores is not None) >= 2


def has_copied_rows(table: pd.DataFrame) -> bool:
    """Tells whether many rows are copies, of which there are hardly any once each column is shuffled."""
    table = table[_compared(table)]

    def share_of_copies(rows: pd.DataFrame) -> float:
        return 1 - (float(copies_in(rows).max()) + 1) / len(rows)

    if (share := share_of_copies(table)) < _LEAST_COPIES:
        return False
    mixed = {name: table[name].iloc[shuffled(len(table), salt)].array for salt, name in enumerate(table.columns, 2)}
    return share_of_copies(pd.DataFrame(mixed)) < min(0.01, share / 10)


def _compared(table: pd.DataFrame) -> list[str]:
    names, some = list(table.columns), _FROM_EACH_PART
    return list(dict.fromkeys([*names[:some], *names[some : -some : max(1, len(names) // some - 2)], *names[-some:]]))


def _scores(column: pd.Series) -> NDArray[np.float32] | None:
    """Gives numbers with their tails pulled in, or for text whether a cell has the commonest value."""
    numbers = as_numbers(column)
    if numbers is None:
        text = column.astype("string")
        if not text.count():
            return None
        numbers = (text == text.mode()[0]).to_numpy(float, na_value=np.nan)
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return None
    low, high = np.quantile(known[:: 1 + len(known) // _MOST_ROWS], [0.02, 0.98])
    return ((np.clip(numbers, low, high) - low) / (high - low)).astype(np.float32) if high > low else None


def _sample(codes: NDArray[np.intp], groups: int, rows: int) -> NDArray[np.intp]:
    """Keeps the first groups, so that those stay whole and next to each other, and then some of their rows."""
    kept = max(200, groups * _MOST_ROWS // rows)
    places = np.flatnonzero((codes >= 0) & (codes < kept))
    return places if len(places) <= 2 * _MOST_ROWS else places[shuffled(len(places), MIXING)[:_MOST_ROWS]]


def _between(codes: NDArray[np.intp], values: NDArray[np.float32]) -> float:
    """Estimates the share of the variance that lies between neighbouring groups. It is 0 where that may be chance."""
    known = np.isfinite(values)
    known[known] = np.bincount(codes[known])[codes[known]] > 1  # single rows lie in the tails, where all varies more
    group, scores = np.unique(codes[known], return_inverse=True)[1], values[known].astype(float)
    sizes = np.bincount(group)
    if len(sizes) < 3 or len(scores) <= len(sizes) or not scores.var():
        return 0.0
    means = np.bincount(group, scores) / sizes
    within = float(np.sum((scores - means[group]) ** 2)) / (len(scores) - len(sizes))
    precisions = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    steps = float(np.mean(precisions * np.diff(means) ** 2))
    freedom = (len(sizes) - 1) * 2 / 3  # neighbouring steps share a group
    if within and special.fdtrc(freedom, len(scores) - len(sizes), steps / within) > _CHANCE:
        return 0.0
    between = (steps - within) / (2 * float(precisions.mean()))
    return 1.0 if within < 1e-12 and between > _LEAST_SHARE * scores.var() else min(1.0, between / float(scores.var()))
