"""Analyses that bring in the table's other columns: further controls, groups and clusters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ascientist.evidence.clusters import likely_clusters
from ascientist.evidence.restating import formula_with, restates
from ascientist.evidence.specifications.variants import BLOCKS, Variant
from ascientist.lab.claim_views import column_levels
from ascientist.lab.designs.derived import as_dates
from ascientist.lab.factors import level_text
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.rows import UnfitRows, as_numbers, in_group

MOST_CONTROLS = 10
_TOGETHER = 5
_MOST_DIVIDED = 3  # columns whose groups are each tested alone
_FEW_GROUPS = 12  # a column of numbers with no more values is one of groups
_MOST_GROUPS = 100
_FEWEST_IN_A_PART = 20
_FEWEST_WITH_A_CONTROL = 40
_FEWEST_CLUSTERS = 8
_MOST_CLUSTERS = 3
_NEARLY_THE_OUTCOME = 0.95  # a correlation


class OtherColumns:
    """Chooses on the open rows, and gives the variants for the tested ones."""

    def __init__(self, on_open_rows: Variant, open_rows: pd.DataFrame, unused: Sequence[str]) -> None:
        self._planned = on_open_rows
        self._rows = open_rows
        self._unused = [name for name in unused if open_rows[name].astype("string").nunique() > 1]

    def variants(self, planned: Variant, rows: pd.DataFrame, clusters: Sequence[str]) -> Iterator[Variant]:
        controls = self._controls()
        for name in controls:
            yield from self._with_one_control(planned, rows, name)
        if len(controls) > 1 and len(rows) >= 20 * _TOGETHER:
            yield self._controlled(planned, rows, controls[:_TOGETHER])
        for name in self._divisions():
            yield from self._parts(planned, rows[name])
        marking = [name for name in dict.fromkeys([*clusters, *self._nests()]) if self._can_mark_clusters(name)]
        for name in marking[:_MOST_CLUSTERS]:
            yield planned.clustered(f"with the rows of each {name} as one cluster", rows[name])
        of_dates = [name for name in self._unused if as_dates(self._rows[name]) is not None]
        for name in of_dates[:1]:
            if (dates := as_dates(rows[name])) is not None:
                periods = np.ceil(dates.rank(pct=True) * BLOCKS)
                yield planned.clustered(f"with rows of nearby {name} as one cluster", periods)

    def _with_one_control(self, planned: Variant, rows: pd.DataFrame, name: str) -> Iterator[Variant]:
        """Where its gaps are filled it cannot explain those rows, so it is also tried without them."""
        of_all, has_it = self._controlled(planned, rows, [name]), rows[name].notna()
        if has_it.all():
            yield of_all
            return
        if has_it.sum() >= _FEWEST_WITH_A_CONTROL:
            yield self._controlled(replace(planned, rows=planned.rows[has_it]), rows[has_it], [name])
        yield replace(of_all, about=f"{of_all.about} (gaps filled)")

    def _controlled(self, planned: Variant, rows: pd.DataFrame, names: Sequence[str]) -> Variant:
        columns = [self._as_a_control(rows[name]) for name in names]
        if len(names) > 1:
            return planned.adjusted_for("control", f"allowing for the {len(names)} strongest controls at once", columns)
        if as_numbers(columns[0]) is None:
            return planned.adjusted_for("group", f"within each {names[0]}", columns)
        return planned.adjusted_for("control", f"allowing for {names[0]}", columns)

    def _as_a_control(self, column: pd.Series) -> pd.Series:
        """Dates become a trend, and a column with few values becomes groups."""
        in_open_rows = self._rows[column.name]
        if as_dates(in_open_rows) is not None and (dates := as_dates(column)) is not None:
            return (dates - dates.min()).dt.total_seconds()
        return column.astype("string") if _count(in_open_rows) <= _FEW_GROUPS else column

    def _controls(self) -> list[str]:
        """Lists the columns that take the most from the estimate, but for those that restate one of its sides."""
        left = {}
        for name in self._unused:
            control = self._as_a_control(self._rows[name])
            most_groups = min(_MOST_GROUPS, max(_FEW_GROUPS, len(self._rows) // 20))
            if as_numbers(control) is not None or _count(control) <= most_groups:
                left[name] = _estimate(self._controlled(self._planned, self._rows, [name]))
        return self._different_facts(_lowest_first(left), MOST_CONTROLS)

    def _divisions(self) -> list[str]:
        """Lists the columns that have the groups in which the claim does worst."""
        worst = {}
        for name in self._unused:
            if _count(self._rows[name]) <= _FEW_GROUPS:
                parts = self._parts(self._planned, self._rows[name])
                scores = [_estimate(part) * len(part.rows) ** 0.5 for part in parts]
                worst[name] = min(scores, default=math.inf)
        return self._different_facts(_lowest_first(worst), _MOST_DIVIDED)

    def _parts(self, planned: Variant, column: pd.Series) -> Iterator[Variant]:
        """Only the open rows' groups are named, so that the curve quotes no sealed value."""
        name = str(column.name)
        in_open_rows = self._rows[[name]].astype("string") if column.dtype == object else self._rows
        for level in sorted(column_levels(in_open_rows, name), key=level_text):
            members = in_group(column, level)
            if members.sum() >= _FEWEST_IN_A_PART:
                shown = level_text(int(level) if isinstance(level, float) and level.is_integer() else level)
                yield replace(planned, kind="part", about=f"where {name} is {shown}", rows=planned.rows[members])

    def _can_mark_clusters(self, name: str) -> bool:
        """A number that the claim uses can too, such as a school's budget. The groups that it compares cannot."""
        if name in self._unused:
            return True
        claim, column = self._planned.claim, self._rows[name]
        if as_numbers(column) is None or _count(column) < 2 or (isinstance(claim, Groups) and name == claim.by):
            return False
        if self._planned.cluster is None:
            return True
        clusters_with_one_value = self._planned.rows[self._planned.cluster].groupby(column).nunique()
        return bool(clusters_with_one_value.max() > 1)

    def _nests(self) -> list[str]:
        """Lists the columns with a few groups, in each of which the predictor is the same. No control can be made."""
        predictor = self._predictor().astype("string")
        return [
            name
            for name in self._unused
            if predictor.nunique() < _count(self._rows[name]) <= min(_FEW_GROUPS, len(self._rows) / 3)
            and predictor.groupby(self._rows[name].astype("string")).nunique().max() == 1
        ]

    def _predictor(self) -> pd.Series:
        claim = self._planned.claim
        return self._planned.rows[claim.predictor if isinstance(claim, Association) else claim.by]

    def _different_facts(self, names: Sequence[str], most: int) -> list[str]:
        kept: list[str] = []
        for name in names:
            is_new = len(kept) < most and not any(_are_copies(self._rows[name], self._rows[other]) for other in kept)
            if is_new and self._is_another_fact(name):
                kept.append(name)
        return kept

    def _is_another_fact(self, name: str) -> bool:
        claim, column = self._planned.claim, self._rows[name]
        outcome = self._planned.rows[claim.outcome]
        if restates(column, outcome) or restates(column, self._predictor()):
            return False
        if (numbers := as_numbers(column)) is None:
            return True
        alike = pd.Series(numbers).corr(pd.Series(as_numbers(outcome)), method="spearman")
        with_the_outcome = self._rows.assign(**{claim.outcome: outcome})
        return not abs(alike) >= _NEARLY_THE_OUTCOME and not formula_with(claim.outcome, name, with_the_outcome)


def cluster_columns(open_rows: pd.DataFrame) -> list[str]:
    return likely_clusters(open_rows, _FEWEST_CLUSTERS)


def _count(column: pd.Series) -> int:
    return int((column.astype("string") if column.dtype == object else column).nunique())


def _are_copies(first: pd.Series, second: pd.Series) -> bool:
    return _count(first) == _count(second) > 2 and restates(first, second) is not None


def _lowest_first(scores: dict[str, float]) -> list[str]:
    """Rounding differs between machines, and must not change the order."""
    rounded = {name: float(f"{score:.6g}") for name, score in scores.items() if math.isfinite(score)}
    return sorted(rounded, key=rounded.__getitem__)


def _estimate(variant: Variant) -> float:
    """Gives the estimate in the claim's favour, or infinity where there is none."""
    claim = variant.claim
    try:
        slope = claim.variables(variant.rows, variant.cluster).coefficient()
    except UnfitRows:
        return math.inf
    return -slope if isinstance(claim, Association) and claim.direction == "negative" else slope
