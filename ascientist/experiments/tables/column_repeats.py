"""How a column's values repeat. It shows the planner groups, times and classes, and gives away no value."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

MOST_COUNTED = 20_000
_DATE = r"\s*(\d{4}[-/]\d{1,2}([-/]\d{1,2})?|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2}))([ T].*)?"
_DATES_TRIED = 50


class Repeats:
    """Takes one column in chunks, and keeps only hashes of its first different values."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self._rows = 0
        self._dates = True
        self._fractions = False

    def add(self, values: "pd.Series") -> None:
        """`values` has no gaps."""
        from pandas.api.types import is_numeric_dtype
        from pandas.util import hash_pandas_object

        if len(self._hashes) > MOST_COUNTED or not len(values):
            return
        if is_numeric_dtype(values):
            values = values.astype(float)  # as a chunk with a gap has them
            self._dates = False
            self._fractions |= bool((values % 1).any())
        else:
            values = values.astype(str)
            self._dates &= bool(values[:_DATES_TRIED].str.fullmatch(_DATE).all())
        self._rows += len(values)
        self._hashes = np.union1d(self._hashes, hash_pandas_object(values, index=False).to_numpy())

    def in_words(self) -> str:
        """Empty for a column of measurements, whose repeats are chance."""
        different = len(self._hashes)
        if not self._rows or (self._fractions and different > 10):
            return ""
        noun = "dates" if self._dates else "values"
        if different == 1:
            return "one value in all rows"
        if different == self._rows:
            return f"{noun}, all different" if self._dates else "all different"
        if different > MOST_COUNTED:
            return f"over {MOST_COUNTED:,} {noun}, which repeat"
        return f"{different:,} {noun}"
