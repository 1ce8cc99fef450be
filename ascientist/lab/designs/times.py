"""Numbers that only look like times in order."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_FEWEST_IN_ORDER = 10  # fewer could be in order by chance


def end_in_a_year(numbers: NDArray[Any]) -> bool:
    """Whether they are dates that as numbers are not in the order of time. They come in the order of their table."""
    return _end_in_four_digits(numbers) or _end_in_two_digits(pd.unique(numbers))


def _end_in_two_digits(distinct: NDArray[Any]) -> bool:
    """Only their order gives away 03.24 or 310324: the table has them in order as dates, and not as numbers.

    So in an unsorted table they are taken for numbers.
    """
    if len(distinct) < _FEWEST_IN_ORDER or _is_sorted(distinct):
        return False
    start, year = np.divmod(np.round(distinct * 100) if (distinct % 1).any() else distinct, 100)
    day, month = np.divmod(start, 100)
    return _is_sorted(year * 10_000 + start) or _is_sorted(year * 10_000 + month * 100 + day)


def _is_sorted(values: NDArray[Any]) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def _end_in_four_digits(numbers: NDArray[Any]) -> bool:
    """Whether all are like 03.2024, 032024 or 31032024."""
    whole = not (numbers % 1).any()
    start, year = np.divmod(numbers if whole else np.round(numbers * 10_000), 10_000)
    day_and_month = whole & (start >= 101) & (start <= 3112) & (start % 100 >= 1) & (start % 100 <= 31)
    is_date = (((start >= 1) & (start <= 12)) | day_and_month) & (year >= 1900) & (year <= 2100)
    return bool(is_date.all() and len(np.unique(start)) > 1)
