"""A prediction that is split by time. Each trial is one origin, and rows are handed out only as the origins pass."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.designs import trivial
from ascientist.lab.designs.arm_holder import Variant
from ascientist.lab.designs.holder import Message, Misfit, Refused
from ascientist.lab.designs.prediction import PredictionHolder
from ascientist.lab.designs.splitting import Rows, evenly
from ascientist.lab.designs.targets import TargetTable
from ascientist.lab.protocol import MAX_TRIALS, ORIGIN_COLUMN

# A full stage has enough origins for its forecasts to cover the sealed periods, unless that takes more than these.
MOST_ADDED_ORIGINS = 1000
_FEWEST_ORIGINS = 2
_MOST_PAIRED = 12


class _Timeline:
    """A table's usable rows in the order of time."""

    def __init__(self, table: TargetTable, horizon: int, stage: str) -> None:
        assert table.periods is not None
        self.rows = np.concatenate([table.open, table.sealed])
        periods = table.periods[self.rows]
        self.starts = np.append(np.flatnonzero(np.diff(periods, prepend=-1)), len(periods))  # of each period
        self.periods = periods[self.starts[:-1]]
        open_periods = int(np.searchsorted(self.starts, len(table.open)))
        on_sealed_rows = stage == "full" and len(table.sealed) > 0
        # An origin is counted by the first period that it forecasts.
        self.first = open_periods if on_sealed_rows else max(1, open_periods // 2)
        self.last = (len(self.starts) - 1 if on_sealed_rows else open_periods) - horizon
        self.possible = self.last - self.first + 1
        if self.possible < _FEWEST_ORIGINS:
            part = "sealed rows have" if on_sealed_rows else "later half of the open rows has"
            raise Misfit(
                ("design", "split"),
                f"in {table.name} the {part} too few periods ({max(0, self.possible + horizon - 1):,}) for two "
                f'forecasts of {horizon:,}. Shorten "horizon", change "sealed", or add data.',
            )


def _series_of(table: TargetTable) -> Rows | None:
    """Numbers each row's series, by the one or two columns of few values that tell a period's rows apart."""
    assert table.periods is not None
    periods = table.periods[table.open]
    most_at_once = np.bincount(periods).max()
    if most_at_once == 1:
        return None
    others = [name for name in table.table.columns if name != table.target]
    few = [name for name in others if 1 < table.table[name].iloc[table.open].nunique() <= 2 * most_at_once]
    for columns in [*combinations(few, 1), *combinations(few[:_MOST_PAIRED], 2)]:
        series: Rows = table.table.groupby(list(columns), dropna=False, sort=False).ngroup().to_numpy()
        if not pd.DataFrame({"period": periods, "series": series[table.open]}).duplicated().any():
            return series
    return None


class ForecastHolder(PredictionHolder):
    def plan_trials(self, wanted: int | str) -> int:
        self._horizon = self.design["split"]["horizon"]
        self._lines = [_Timeline(table, self._horizon, self.stage) for table in self.tables]
        possible = min(MAX_TRIALS, *(line.possible for line in self._lines))
        count = possible if wanted == "all" else int(wanted)
        if self.stage == "full":
            covering = max(math.ceil((line.possible - 1) / self._horizon) + 1 for line in self._lines)
            count = max(count, min(covering, MOST_ADDED_ORIGINS))
        count = min(count, possible)
        self._origins = [np.array(evenly(line.first, line.last, count)) for line in self._lines]
        for table, line in zip(self.tables, self._lines, strict=True):
            self._check_lags(table, line)
        return count

    def origins(self, place: int) -> Rows:
        return self._origins[place]

    def test_sets(self, place: int) -> list[Rows]:
        return [self._tested(place, index) for index in range(self.trials)]

    def training_rows(self, place: int, tested: Rows) -> Rows:
        line = self._lines[place]
        return line.rows[: line.starts[self._origin_of(place, tested)]]

    def typical_rows(self, place: int, tested: Rows) -> Rows:
        """The last period before the origin."""
        line, origin = self._lines[place], self._origin_of(place, tested)
        return line.rows[line.starts[origin - 1] : line.starts[origin]]

    def last_values(self, place: int) -> NDArray[Any] | None:
        table, line = self.tables[place], self._lines[place]
        series = _series_of(table)
        if series is None:
            return None
        latest = pd.Series(np.nan, index=range(series.max() + 1))
        values, passed = [], 0
        for index, origin in enumerate(self._origins[place]):
            known, passed = line.rows[passed : line.starts[origin]], line.starts[origin]
            latest.update(pd.Series(table.truth[known]).groupby(series[known]).last())
            tested = self._tested(place, index)
            of_all = trivial.typical(table.truth[self.typical_rows(place, tested)], len(table.classes))[1]
            values.append(latest.iloc[series[tested]].fillna(of_all).to_numpy())
        return np.concatenate(values)

    def test_rows(self, place: int) -> float:
        line = self._lines[place]
        return float(self._horizon * len(line.rows) / (len(line.starts) - 1))

    def start(self) -> Message:
        known = [line.starts[origins].tolist() for line, origins in zip(self._lines, self._origins, strict=True)]
        return {**super().start(), "known": known}

    def rows(self, *which: Any) -> pd.DataFrame:
        """A later origin's rows hold what an earlier one forecasts, so the host must have those forecasts first."""
        match which:
            case ["known", int(place), int(index), int(start)] if 0 <= index <= self.complete:
                line = self._lines[place]
                end = line.starts[self._origins[place][index]]
                return self.tables[place].with_target(line.rows[:end][start:])
            case ["ahead", int(place), int(index)] if 0 <= index <= self.complete:
                return self.tables[place].without_target(self._tested(place, index))
        raise Refused("A forecast may not see rows from after the time at which it is made. Use trial.train.")

    def labels(self, index: int, variant: Variant) -> dict[str, Any]:
        place = self._table_of(variant)
        return {ORIGIN_COLUMN: self.tables[place].time_of(self._tested(place, index)[0])}

    def _origin_of(self, place: int, tested: Rows) -> int:
        periods = self.tables[place].periods
        assert periods is not None
        return int(np.searchsorted(self._lines[place].periods, periods[tested[0]]))

    def _tested(self, place: int, index: int) -> Rows:
        line, origin = self._lines[place], self._origins[place][index]
        return line.rows[line.starts[origin] : line.starts[origin + self._horizon]]

    def _check_lags(self, table: TargetTable, line: _Timeline) -> None:
        """Raises Misfit for a feature in which one test row holds the target of another."""
        target = table.table[table.target].iloc[table.open].to_numpy()
        has_one_row_a_period = len(line.starts) > len(line.rows)
        if not has_one_row_a_period or (target == target[0]).all():
            return
        for feature in table.features:
            column = table.table[feature].iloc[table.open].to_numpy()
            for lag in range(1, min(self._horizon, len(target) // 2)):
                if np.array_equal(column[lag:], target[:-lag]):
                    raise Misfit(
                        ("design", "features"),
                        f'"{feature}" is the target of {lag} period{"s" * (lag > 1)} before, so with a horizon of '
                        f'{self._horizon} it gives away what is forecast. Leave it out of "features".',
                    )
