"""Which rows of a table are sealed together. Where they were independent after all, that confirms nothing false.

Nothing here can find a series whose rows are shuffled and have no dates, or one whose dates do not start with the year.
"""

from typing import NamedTuple

import pandas as pd

from ascientist.evidence.clusters import has_copied_rows, likely_clusters, neighbours_are_alike, periods_are_alike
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
    values = rows[column]
    if as_dates(values) is not None:
        is_time = values.nunique() > _MOST_DISTINCT * values.count()
    else:
        is_in_order = as_numbers(values) is not None and values.is_monotonic_increasing
        is_time = is_in_order and values.is_unique
    return _in_periods(rows, column) if is_time else Clustering(column, {}, [])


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
        return _by_a_column(rows[many[0]], many[1:])
    if has_copied_rows(rows):
        notice = "Many rows are copies of others, so copies are sealed together and count once. See --cluster none."
        return Clustering("set of copies", {"set of copies": "groups()"}, [notice])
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


def _by_a_column(column: pd.Series, others: list[str]) -> Clustering:
    """A guess must cost no rows, so one with a gap in that column is a cluster of its own."""
    name = str(column.name)
    notice = (
        f"Rows with the same {name} are alike, so they are sealed together and count as one cluster, and no single "
        f"{name} can be compared with another. --cluster names another column, or none."
    )
    notices = [notice, *([f"Rows with the same {' or '.join(others[:3])} are alike too."] if others else [])]
    if not column.isna().any() or "`" in name:
        return Clustering(name, {}, notices)
    return Clustering(f"group of {name}", {f"group of {name}": f"groups(`{name}`)"}, notices)


def _in_periods(rows: pd.DataFrame, column: str) -> Clustering:
    time = f"`{column}`" if as_dates(rows[column]) is None else f"days(`{column}`)"
    times = with_derived(rows[[column]], {f"{column}, as a number": time}).iloc[:, 1]
    first, length = float(times.min()), float(times.max() - times.min()) / PERIODS or 1.0
    name = f"period of {column}"
    notice = (
        f"As a series in time, the table is cut into {PERIODS} periods of {column}. Each is sealed whole and counts as "
        "one cluster. Two columns that both drift can still hold by chance, so trust only what is established."
    )
    return Clustering(name, {name: f"min(({time} - {first!r}) // {length!r}, {PERIODS - 1})"}, [notice])
