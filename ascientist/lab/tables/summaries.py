"""Rows that sum up others. A word never decides that, since SD is also a state and Total a company."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ascientist.lab.tables import numbers

MOST_ROWS = 2000  # of a table in which a summary with no known label is looked for
# The chances that an ordinary row would fit as well, below which a row is a summary, is one if its label stands out
# too, or is named as perhaps one. They are low, since columns that go together make a chance seem smaller than it is.
_SURE, _SURE_WITH_LABEL, _NOTABLE = 1e-6, 0.005, 0.05
Statistic = Callable[[Any], Any]
_SAMPLE_SD = partial(np.std, ddof=1)
_NAMED: dict[str, list[Statistic]] = {
    "(grand )?totals?|sum|summe|gesamt": [np.sum],
    "mean|average|avg|mittelwert|moyenne": [np.mean],
    "median": [np.median],
    "all|overall": [np.mean, np.sum],
    r"sd|std|st(d|andard)?\.? ?dev(iation)?": [np.std, _SAMPLE_SD],
    "se|sem|stderr": [lambda values: _SAMPLE_SD(values) / len(values) ** 0.5],
    "min|minimum": [np.min],
    "max|maximum": [np.max],
}
_TELLING: list[Statistic] = [np.mean, np.sum, _SAMPLE_SD, len]  # an ordinary row may well be the median or the largest
_OTHERS: list[Statistic] = [len, partial(np.var, ddof=1), partial(np.quantile, q=0.25), partial(np.quantile, q=0.75)]


def names_a_statistic(label: str) -> bool:
    return bool(_statistics(label))


def sums_up(label: str | None, cell: str, others: Sequence[str]) -> bool:
    """Whether the cell is the statistic that the label names, or with None any, to the digits that it shows."""
    every = [*_OTHERS, *(statistic for named in _NAMED.values() for statistic in named)]
    return any(_fit(statistic, cell, others) for statistic in (every if label is None else _statistics(label)))


def unlabelled(
    columns: Sequence[Sequence[str]], labels: Sequence[str], candidates: Iterable[int]
) -> tuple[list[int], list[int]]:
    """The last rows whose numbers show that they sum up those above, in whatever language, and those that may."""
    for row in candidates:
        chance = _chance(columns, row)
        if chance >= _NOTABLE:
            continue
        block = range(row, len(labels))
        fitting = [at for at in block if names_a_statistic(labels[at]) or _all_sum_up(columns, at, row)]
        stands_out = names_a_statistic(labels[row]) or is_unlike(labels[row], labels[:row]) or len(block) > 3
        if chance < _SURE or (len(fitting) == len(block) and stands_out and chance < _SURE_WITH_LABEL):
            return fitting, [at for at in block if at not in fitting]
        if len(fitting) == len(block):
            return [], fitting
    return [], []


def is_unlike(label: str, others: Sequence[str]) -> bool:
    """Whether the other labels all have one form, and this has another."""
    forms = set(map(_form, others))
    return len(others) > 2 and len(forms) == 1 and _form(label) not in forms


def _form(label: str) -> str:
    """The same for P1 and P12, for CA and NY, or for Ann and Boris."""
    return re.sub(r"\d+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]", "A", label.strip())))


def _all_sum_up(columns: Sequence[Sequence[str]], row: int, count: int) -> bool:
    return all(sums_up(None, column[row], column[:count]) for column in columns if numbers.marks_of(column[row]))


def _chance(columns: Sequence[Sequence[str]], row: int) -> float:
    """That an ordinary row would be as near to a mean, a total or the like of the rows above it."""
    filled = [column for column in columns if numbers.marks_of(column[row])]
    least = 1.0
    for statistic in _TELLING if row > 2 else ():
        fits = list(takewhile(bool, (_fit(statistic, column[row], column[:row]) for column in filled)))
        if len(fits) == len(filled):
            least = min(least, math.prod(fits))
    return least


def _fit(statistic: Statistic, cell: str, others: Sequence[str]) -> float:
    """0 unless the cell is that statistic of the others. Otherwise, roughly how often an ordinary cell would be."""
    for mark in numbers.marks_of(cell):
        values = np.array([value for other in others if (value := numbers.value_of(other, mark)) is not None])
        shown = numbers.value_of(cell, mark)
        if shown is None or len(values) < 2 or not np.isfinite([shown, values.sum()]).all():
            continue
        step = max(_last_digit(cell, mark, shown), abs(shown) * 1e-9)
        if abs(statistic(values) - shown) > 0.501 * step:
            continue
        if not values.min() - step <= shown <= values.max() + step:
            return 0.03
        return 1.0 if step >= 1 else float(step / max(step, 2.5 * values.std()))
    return 0.0


def _last_digit(cell: str, mark: str, value: float) -> float:
    if "e" in cell.lower():
        return 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)
    decimals = re.search(rf"[{mark}](\d+)", cell)
    return 10.0 ** -(len(decimals[1]) if decimals else 0) / (100 if "%" in cell else 1)


def _statistics(label: str) -> list[Statistic]:
    word = label.strip().rstrip(":.").lower()
    return next((functions for words, functions in _NAMED.items() if re.fullmatch(words, word)), [])
