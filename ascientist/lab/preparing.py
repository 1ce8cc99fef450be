"""The stage of a design of observations: its rows come from the host, pass through `prepare`, and go back."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ascientist.lab.arms import ExperimentError
from ascientist.lab.designs.client import HolderClient
from ascientist.lab.designs.observations import claimed_columns

Prepare = Callable[[pd.DataFrame], pd.DataFrame]


def prepared_rows(plan: dict[str, Any], client: HolderClient, prepare: Prepare | None) -> pd.DataFrame:
    if prepare is None:
        return client.rows("claimed")
    rows = client.rows()
    given = rows.index
    rows = prepare(rows)
    if not isinstance(rows, pd.DataFrame):
        raise ExperimentError(f"{prepare.__name__} returned {type(rows).__name__}. Return the rows as a DataFrame.")
    if rows.index.has_duplicates or rows.index.dtype.kind not in "iu" or not rows.index.isin(given).all():
        raise ExperimentError(
            f"{prepare.__name__} returned rows that it was not given, or one row twice, and each may count only "
            "once. Drop rows and add columns, but keep the index."
        )
    cluster = plan["design"]["cluster"]
    if cluster and cluster not in rows:  # by which the host sees that each row is still in its place
        raise ExperimentError(f'{prepare.__name__} dropped "{cluster}", the design\'s cluster. Keep that column.')
    client.hand_over_rows(rows[[name for name in dict.fromkeys([*claimed_columns(plan), cluster]) if name in rows]])
    return rows
