"""Numbers that only look like times in order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def end_in_a_year(numbers: NDArray[Any]) -> bool:
    """Whether all are dates such as 03.2024, 032024 or 31032024, which as numbers are not in the order of time."""
    whole = not (numbers % 1).any()
    start, year = np.divmod(numbers if whole else np.round(numbers * 10_000), 10_000)
    day_and_month = whole & (start >= 101) & (start <= 3112) & (start % 100 >= 1) & (start % 100 <= 31)
    is_date = (((start >= 1) & (start <= 12)) | day_and_month) & (year >= 1900) & (year <= 2100)
    return bool(is_date.all() and len(np.unique(start)) > 1)
