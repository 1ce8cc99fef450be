"""A metric for each setting and category, with its spread and the conditions' ranks."""

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import Record


class Summary(Record):
    mean: float
    sd: float | None = Field(description="of one observation, or of one seed's score where seeds share their rows")
    ci: tuple[float | None, float | None]
    rank: float = Field(description="1 is the best, and ties share their mean rank")


class BreakdownRow(Record):
    setting: dict[str, Level]
    observations: int
    conditions: dict[str, Summary]


class Ranking(Record):
    """Friedman's test of the conditions' ranks over the settings, with Nemenyi's critical difference."""

    mean_ranks: dict[str, float]
    statistic: float | None
    statistic_with_ties: float | None = Field(description="corrected for ties, which p is of")
    p: float | None
    critical_difference: float | None

    def reported_statistic(self) -> float | None:
        """Gives the statistic that is corrected for ties, where there is one."""
        return self.statistic if self.statistic_with_ties is None else self.statistic_with_ties


class Breakdown(Record):
    metric: str
    by: list[str] = Field(description="the factors, or one column of categories")
    rows: list[BreakdownRow]
    ranking: Ranking | None = None
