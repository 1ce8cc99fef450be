"""Which rows of a table are sealed together. That costs only power where they were independent after all."""

from typing import NamedTuple

import pandas as pd

from ascientist.evidence.clusters import likely_clusters, neighbours_are_alike, periods_are_alike
from ascientist.lab.designs.derived import as_dates, with_derived
from ascientist.lab.kinds.rows import as_numbers

FEWEST_CLUSTERS = 20
PERIODS = 40
_FEWEST_NOTED = 5  # fewer groups are kinds of row, such as species
_MOST_DISTINCT = 0.8  # a column with more different values for each row marks no groups


class Clustering(NamedTuple):
    cluster: str | None
    derive: dict[str, str]  # the cluster's formula, where it is a period of time
    notices: list[str]


def declared(rows: pd.DataFrame, column: str) -> Clustering:
    """A column of times that hardly repeat is cut into periods."""
    hardly_repeats = rows[column].astype("string").nunique() > _MOST_DISTINCT * rows[column].count()
    is_time = as_dates(rows[column]) is not None or _counts_up_or_down(rows[column])
    return _in_periods(rows, column) if hardly_repeats and is_time else Clustering(column, {}, [])


def found_in(rows: pd.DataFrame) -> Clustering:
    marking = likely_clusters(rows, _FEWEST_NOTED)
    dates = [str(name) for name in rows.columns if as_dates(rows[name]) is not None and "`" not in name]
    many = [name for name in marking if rows[name].astype("string").nunique() >= FEWEST_CLUSTERS]
    if not many or many[0] in dates:
        for name in dates[:1]:
            periods = _in_periods(rows, name)
            numbers = with_derived(rows[[name]], periods.derive)[periods.cluster]
            if numbers.nunique() >= FEWEST_CLUSTERS and periods_are_alike(rows.drop(columns=dates), numbers):
                return periods
    if many:
        others = f" So are those with the same {', '.join(many[1:4])}." if many[1:] else ""
        notice = f"Rows with the same {many[0]} are alike, so they are sealed together and count as one cluster."
        return Clustering(many[0], {}, [f"{notice}{others} --cluster names another column, or none."])
    notices = ["Each row counts as independent. If some belong together, such as one person's, give that as --cluster."]
    if marking:
        notices.append(
            f"Rows with the same {marking[0]} are alike, but its groups are too few to seal by. So a finding is about "
            "these very groups, and may not hold for others."
        )
    elif neighbours_are_alike(rows):
        notices.append(
            "Neighbouring rows are alike. That is no matter if the table is only sorted. If it is a series in time, "
            "give the column of times as --cluster, or chance will pass for findings."
        )
    return Clustering(None, {}, notices)


def _counts_up_or_down(column: pd.Series) -> bool:
    return as_numbers(column) is not None and bool(column.is_monotonic_increasing or column.is_monotonic_decreasing)


def _in_periods(rows: pd.DataFrame, column: str) -> Clustering:
    time = f"`{column}`" if as_dates(rows[column]) is None else f"days(`{column}`)"
    times = with_derived(rows[[column]], {f"{column}, as a number": time}).iloc[:, 1]
    first, length = float(times.min()), float(times.max() - times.min()) / PERIODS or 1.0
    name = f"period of {column}"
    notice = (
        f"Rows that are near in {column} are alike, so it is cut into {PERIODS} periods, each of which is sealed whole "
        "and counts as one cluster. Two columns that both drift can still go together by chance."
    )
    return Clustering(name, {name: f"min(({time} - {first!r}) // {length!r}, {PERIODS - 1})"}, [notice])
