"""Makes the holder that a plan's design calls for."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ascientist.lab.designs.holder import Holder


def holder_for(
    plan: dict[str, Any], stage: str, seed: int, tables: Mapping[str, pd.DataFrame], trials: int | None = None
) -> Holder:
    """Raises Misfit where the design does not fit the tables. `trials` replaces the plan's number."""
    design = plan["design"]
    tables = {name: table.rename(columns=str).reset_index(drop=True) for name, table in tables.items()}
    first = next(iter(tables.values()))
    if design["kind"] == "observations":
        from ascientist.lab.designs.observations import RowHolder

        return RowHolder(plan, stage, first)
    wanted = trials or plan["stages"][stage]["trials"]
    if design["kind"] == "items":
        from ascientist.lab.designs.items import ItemHolder

        return ItemHolder(plan, stage, seed, first, wanted)
    from ascientist.lab.designs.forecast import ForecastHolder
    from ascientist.lab.designs.prediction import PredictionHolder

    kind = ForecastHolder if design["split"]["by"] == "time" else PredictionHolder
    return kind(plan, stage, seed, tables, wanted)
