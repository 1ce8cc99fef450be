"""Each search is a folder, searches/ID/, with its record in search.json."""

from pathlib import Path

from ascientist.records.improving.search import Search
from ascientist.store.folder import Store
from ascientist.store.record_folders import RecordFolders, is_id_of


def is_search(id: str) -> bool:
    return is_id_of("search", id)


class SearchFiles(RecordFolders[Search]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, Search, "searches", "`ascientist status` lists them.")

    def originals(self, id: str) -> Path:
        """The editable files byte for byte, against which the patch is written."""
        return self.folder(id) / "originals"

    def patch_files(self, id: str) -> Path:
        return self.folder(id) / "patches"

    def stamps(self) -> dict[str, object]:
        """For each search, a value that changes when its record is written or its process ends."""
        stamps: dict[str, object] = {}
        for record in sorted(self._root.glob("*/search.json"), key=lambda path: (len(path.parent.name), path)):
            if is_search(id := record.parent.name):
                status = record.stat()
                stamps[id] = status.st_ino, status.st_mtime_ns, self._store.is_worked_on(id)
        return stamps

    def _note_that_it_stopped(self, record: Search) -> None:
        record.status = "stopped"
        record.activity = ""
