"""Each method is one file, methods/ID/method.json."""

from ascientist.records.methods.method import Method
from ascientist.store.folder import Store
from ascientist.store.record_folders import RecordFolders, is_id_of


def is_method(id: str) -> bool:
    return is_id_of("method", id)


class MethodFiles(RecordFolders[Method]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, Method, "methods", "`ascientist method list` lists them.")

    def _note_that_it_stopped(self, record: Method) -> None:
        record.status = "waiting"
