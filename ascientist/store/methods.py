"""Each method is one file, methods/ID/method.json."""

import re

from ascientist.records.methods.method import Method
from ascientist.store.folder import Store
from ascientist.store.record_folders import RecordFolders


def is_method(id: str) -> bool:
    return bool(re.fullmatch(r"method-[0-9]{1,9}", id.strip().lower()))


class MethodFiles(RecordFolders[Method]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, Method, "methods", "`ascientist method list` lists them.")

    def _note_that_it_stopped(self, record: Method) -> None:
        record.status = "waiting"
