"""One table of a prediction: its target as numbers, and its open and sealed rows."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.designs.holder import FEWEST_SEALED_ROWS, Misfit, check_sealing, column_of
from ascientist.lab.designs.scores import PREDICTION_SCORES
from ascientist.lab.designs.splitting import MIXING, SEALING, Rows, hold_out_groups, hold_out_rows, numbered, shuffled
from ascientist.lab.designs.times import end_in_a_year
from ascientist.lab.trial import TEST_SHARE

MOST_CLASSES = 30_000
_FEWEST_ROWS = 8
_PARTS_OF_A_PATH = (
    r"([^/\\]*)[/\\][^/\\]*$",  # its folder
    r"(?:^|[/\\])([^\W\d_]+|\d+)[^/\\]*$",  # the first word or number of its name
    r"([^\W\d_]+|\d+)\.\w+$",  # and the last
    r"([^\W\d_]+)[\W\d_]*\.\w+$",  # its last word
)


class TargetTable:
    """Raises Misfit for a table that does not fit the design.

    `open` and `sealed` are places in the table: in the order of time for a split by time, and otherwise mixed.
    """

    def __init__(self, design: dict[str, Any], scores: list[str], name: str, table: pd.DataFrame) -> None:
        self.name = name
        self.table = table
        self.target: str = design["target"]
        self._by, self._column = design["split"]["by"], design["split"]["column"]
        target = column_of(table, name, self.target, "target")
        self.features: list[str] = design["features"]
        if self.features is None:
            self.features = [each for each in table.columns if each not in (self.target, self._column)]
        for feature in self.features:
            column_of(table, name, feature, "features")
        self.classes: list[Any] = []
        self._has_a_positive_class = any(PREDICTION_SCORES[score].two_classes for score in scores)
        usable = target.notna().to_numpy()
        self.truth = self._numbers(target) if _reads_numbers(scores) else self._codes(target, scores)
        self.groups: Rows | None = None
        self.periods: Rows | None = None  # of each row, counted from 0 in the order of time
        sealed, placed = self._seal(design["sealed"])
        order = np.argsort(self.periods, kind="stable") if self.periods is not None else shuffled(len(table), MIXING)
        order = order[(usable & placed)[order]]
        self.open: Rows = order[~sealed[order]]
        self.sealed: Rows = order[sealed[order]]
        self._check_sizes(design["sealed"])
        if self.classes:
            self._check_paths(design)

    def sizes(self) -> dict[str, Any]:
        rows = len(self.open) + len(self.sealed)
        sizes = {"data": self.name, "rows": rows, "sealed": len(self.sealed), "left_out": len(self.table) - rows}
        if self._has_a_positive_class:
            sizes["positive"] = str(self.classes[1])
        if self.periods is not None and len(self.sealed):
            sizes["sealed_times"] = (self.time_of(self.sealed[0]), self.time_of(self.sealed[-1]))
        return sizes

    def time_of(self, row: int) -> str:
        return str(self.table[self._column].iloc[row]).removesuffix(" 00:00:00")

    def resampled(self, seed: int) -> NDArray[np.bool_]:
        """Which of the open rows one trial is tested on."""
        if self.groups is not None:
            return hold_out_groups(self.groups[self.open], TEST_SHARE, seed + 2)
        return hold_out_rows(len(self.open), TEST_SHARE, seed + 2, self.truth[self.open] if self.classes else None)

    def with_target(self, rows: Rows) -> pd.DataFrame:
        given = self.table.iloc[rows][[*self.features, self.target]]
        if given[self.target].dtype == object:  # booleans, once the gaps among them are gone
            given[self.target] = given[self.target].infer_objects()
        return given

    def without_target(self, rows: Rows) -> pd.DataFrame:
        return self.table.iloc[rows][self.features]

    def _numbers(self, target: pd.Series) -> NDArray[Any]:
        if target.dtype.kind not in "biuf" or np.isinf(target.to_numpy(float, na_value=np.nan)).any():
            raise Misfit(
                ("design", "target"),
                f'"{self.target}" in {self.name} does not hold finite numbers alone, which the plan\'s scores need. '
                "Correct the column, or choose a score of classes, such as accuracy.",
            )
        numbers: NDArray[Any] = target.to_numpy(float, na_value=np.nan)
        return numbers

    def _codes(self, target: pd.Series, scores: list[str]) -> NDArray[Any]:
        where = ("design", "target")
        found = target.dropna().unique().tolist()
        about = f'"{self.target}" in {self.name} has {len(found):,} different value{"" if len(found) == 1 else "s"}'
        if len(found) < 2:
            raise Misfit(where, f"{about}, so there is nothing to predict; name another column.")
        has_fractions = len(found) > 20 and any(isinstance(value, float) and value % 1 for value in found)
        if has_fractions or len(found) > min(MOST_CLASSES, max(2, target.count() / 2)):
            raise Misfit(where, f"{about}, which are no classes. For numbers choose a score such as mae or r2.")
        if len({isinstance(value, str) for value in found}) > 1 or not isinstance(found[0], str | int | float):
            raise Misfit(where, f"{about} that are not all text or all numbers; make them one or the other.")
        for score in scores:
            if PREDICTION_SCORES[score].two_classes and len(found) > 2:
                raise Misfit(where, f"{about}, and {score} is a score of two classes; choose one such as f1_macro.")
        self.classes = sorted(found)
        codes: NDArray[Any] = pd.Categorical(target.astype(object), categories=self.classes).codes.astype(np.int16)
        return codes

    def _seal(self, share: float) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which rows are sealed, and which have the group or the time that the split needs."""
        count = len(self.table)
        if self._by == "random":
            return hold_out_rows(count, share, SEALING, self.truth if self.classes else None), np.ones(count, bool)
        column = column_of(self.table, self.name, self._column, "split")
        if self._by == "group":
            self.groups = numbered(column)
            return hold_out_groups(self.groups, share, SEALING), self.groups >= 0
        self.periods, times = pd.factorize(self._times(column), sort=True)
        assert self.periods is not None
        return self.periods >= len(times) - int(len(times) * share + 0.5), self.periods >= 0

    def _times(self, column: pd.Series) -> pd.Series:
        if column.dtype.kind in "iuf" and end_in_a_year(column.dropna().to_numpy(float)):
            raise Misfit(
                ("design", "split"),
                f'"{self._column}" in {self.name} seems to hold dates that end in their year, which as numbers are '
                "out of order. Write them with the year first, as in 2024-03-31 or 2024-03.",
            )
        if column.dtype.kind in "iufmM":
            return column
        times = pd.to_datetime(column.astype(object), format="ISO8601", utc=True, errors="coerce")
        if (unread := times.isna() & column.notna()).any():
            raise Misfit(
                ("design", "split"),
                f'"{self._column}" in row {unread.idxmax() + 1:,} of {self.name} is no time that can be ordered '
                "without a guess. Write times as numbers, or with the year first, as in 2024-03-31.",
            )
        return times

    def _check_sizes(self, share: float) -> None:
        if self.groups is not None:
            sealed, open_ = (len(np.unique(self.groups[rows])) for rows in (self.sealed, self.open))
            if sealed + open_ < 2:
                raise Misfit(
                    ("design", "split"),
                    f'all rows of {self.name} are in one group of "{self._column}", so none can be held out. '
                    "Name a column with more groups, or split at random if the rows are independent.",
                )
            if share:
                check_sealing(self.name, sealed, open_, f'groups of "{self._column}"', 2)
        if share:
            check_sealing(self.name, len(self.sealed), len(self.open), "rows", FEWEST_SEALED_ROWS)
        elif len(self.open) < _FEWEST_ROWS:
            raise Misfit(("design", "data"), f"{self.name} has under {_FEWEST_ROWS} usable rows; add data.")

    def _check_paths(self, design: dict[str, Any]) -> None:
        """Raises Misfit for a feature that is a path with a folder or a word of its own for each class.

        Subtler names pass, as do files that are numbered class by class.
        """
        hidden = design["files"] and design["files"]["column"]
        for feature in self.features:
            column = self.table[feature].iloc[self.open[:5000]]
            if feature == hidden or not (isinstance(column.iloc[0], str) and PurePosixPath(column.iloc[0]).suffix):
                continue
            for pattern in _PARTS_OF_A_PATH:
                parts = column.astype(str).str.extract(pattern, expand=False).fillna("").to_numpy()
                classes_in_each = pd.Series(self.truth[self.open[:5000]]).groupby(parts).nunique()
                if 1 < len(classes_in_each) <= len(self.classes) and (classes_in_each == 1).all():
                    raise Misfit(
                        ("design", "features"),
                        f'the paths in "{feature}" give away the target. Add "files: {{column: {feature}}}" to the '
                        "design, and conditions get the files under names that tell nothing.",
                    )


def _reads_numbers(scores: list[str]) -> bool:
    return PREDICTION_SCORES[scores[0]].reads == "numbers"
