"""Recognises a table that was explored before, and then saved under another name or with other columns.

A copy with rows added or dropped is not recognised, so its looks are counted afresh.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.lab.kinds.rows import as_numbers
from ascientist.records.exploring.exploration import TableExploration
from ascientist.store.explorations import ExplorationFiles
from ascientist.store.folder import Store
from ascientist.workflow.runs.looks import joint_look

_MOST_COLUMNS = 40


def fingerprints(rows: pd.DataFrame, sealed: NDArray[np.bool_]) -> dict[str, str]:
    """Maps a hash of each column's values to one of its sealed values. Neither depends on names or on the order."""
    found = {}
    for name in rows.columns[:_MOST_COLUMNS]:
        numbers = as_numbers(rows[name])
        values = rows[name].astype("string") if numbers is None else pd.Series(numbers.astype(np.float32))
        hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
        if (hashes != hashes[0]).any():
            found[f"{hashes.sum():x}"] = f"{hashes[sealed].sum():x}"
    return found


def originals(store: Store, exploration: TableExploration) -> list[TableExploration]:
    """Lists the explorations of other data sets that have most of the same columns, one for each division."""
    found = {}
    for other in ExplorationFiles(store).all():
        shared = other.fingerprints.keys() & exploration.fingerprints.keys()
        fewest = max(2, min(len(other.fingerprints), len(exploration.fingerprints)) / 2)
        is_counted_already = other.use.data == exploration.use.data or other.use.digest == exploration.use.digest
        if len(shared) >= fewest and not is_counted_already:
            found[other.use] = other
    return list(found.values())


def seals_other_rows(original: TableExploration, exploration: TableExploration) -> bool:
    own = exploration.fingerprints
    return any(own[column] != sealed for column, sealed in original.fingerprints.items() if column in own)


def earlier_looks(store: Store, exploration: TableExploration) -> int:
    """Counts those at the originals, and one more for each whose open rows are sealed here."""
    return sum(
        joint_look(store, [], original.use) - 1 + seals_other_rows(original, exploration)
        for original in originals(store, exploration)
    )
