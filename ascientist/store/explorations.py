"""Each exploration of a table is a folder, explorations/ID/, with its record in exploration.json."""

import re

from ascientist.records.exploring.exploration import TableExploration
from ascientist.store.folder import Store
from ascientist.store.record_folders import RecordFolders


def is_exploration(id: str) -> bool:
    return bool(re.fullmatch(r"exploration-[0-9]{1,9}", id.strip().lower()))


class ExplorationFiles(RecordFolders[TableExploration]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, TableExploration, "explorations", "Its folder explorations/ has them.", "exploration")
