"""Claims about the rows of a table, in the part of it that they cover."""

from typing import TYPE_CHECKING

from ascientist.evidence.intervals import Interval, student
from ascientist.evidence.regression import Regression, regress
from ascientist.evidence.source import DoesNotApply, Size, Test
from ascientist.lab.claim_views import column_levels, rows_where
from ascientist.lab.factors import Level, level_text
from ascientist.lab.kinds import ROW_KINDS
from ascientist.lab.kinds.base import Kind, Where

if TYPE_CHECKING:
    import pandas as pd


class Rows:
    """The source of a claim about observations."""

    def __init__(self, rows: "pd.DataFrame", cluster: str | None) -> None:
        self._rows, self._cluster = rows, cluster
        self._fits: dict[str, Regression] = {}

    def levels(self, name: str, where: Where) -> list[Level]:
        return sorted(column_levels(rows_where(self._rows, where), name), key=level_text)

    def estimate(self, kind: Kind, where: Where, test: Test) -> Interval:
        if test is Test.RANGE_ALONE:
            raise DoesNotApply
        fit = self._fit(kind, where)
        if test is not Test.TEXTBOOK or not fit.standard_error:
            return fit.interval()
        return student(fit.estimate, *(fit.textbook or (fit.standard_error, fit.freedom, fit.method)))

    def size(self, kind: Kind, where: Where) -> Size:
        fit = self._fit(kind, where)
        if fit.clusters is None:
            return Size(fit.rows, "row", fit.rows, left_out=fit.left_out)
        return Size(fit.clusters, "cluster", fit.clusters, fit.clusters, left_out=fit.left_out)

    def _fit(self, kind: Kind, where: Where) -> Regression:
        assert isinstance(kind, ROW_KINDS)
        key = repr((kind, where))
        if key not in self._fits:
            self._fits[key] = regress(kind, rows_where(self._rows, where), self._cluster)
        return self._fits[key]
