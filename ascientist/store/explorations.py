"""Each exploration of a table is a folder, explorations/ID/, with its record in exploration.json."""

from ascientist.records.exploring.exploration import TableExploration
from ascientist.store.folder import Store
from ascientist.store.record_folders import RecordFolders, is_id_of


def is_exploration(id: str) -> bool:
    return is_id_of("exploration", id)


class ExplorationFiles(RecordFolders[TableExploration]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, TableExploration, "explorations", "Its folder explorations/ has them.", "exploration")
