"""Rows that sum up others. A word never decides that, since SD is also a state and Total a company."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from ascientist.lab.tables import numbers

_STATISTICS: dict[str, list[Callable[[Any], Any]]] = {
    "(grand )?totals?|sum|summe|gesamt": [np.sum],
    "mean|average|avg|mittelwert|moyenne": [np.mean],
    "median": [np.median],
    r"sd|std|st\.? ?dev|standard deviation": [np.std, lambda values: np.std(values, ddof=1)],
    "se|sem|stderr": [lambda values: np.std(values, ddof=1) / len(values) ** 0.5],
    "min|minimum": [np.min],
    "max|maximum": [np.max],
}


def names_a_statistic(label: str) -> bool:
    return bool(_statistics(label))


def sums_up(label: str, cell: str, others: Sequence[str]) -> bool:
    """Whether the cell is the statistic that the label names, of the other cells, to the digits that it shows."""
    for mark in numbers.marks_of(cell):
        values = np.array([value for other in others if (value := numbers.value_of(other, mark)) is not None])
        shown = numbers.value_of(cell, mark)
        if shown is None or len(values) < 2 or not np.isfinite([shown, values.sum()]).all():
            continue
        decimals = re.search(rf"[{mark}](\d+)", cell)
        last_digit = 10.0 ** -(len(decimals[1]) if decimals else 0) / (100 if "%" in cell else 1)
        if "e" in cell.lower():
            last_digit = 10.0 ** int(Decimal(repr(shown)).normalize().as_tuple().exponent)
        if any(abs(statistic(values) - shown) <= 0.501 * last_digit for statistic in _statistics(label)):
            return True
    return False


def _statistics(label: str) -> list[Callable[[Any], Any]]:
    word = label.strip().rstrip(":.").lower()
    return next((functions for words, functions in _STATISTICS.items() if re.fullmatch(words, word)), [])
