"""Records that each have a folder, such as methods/method-1/ with its method.json."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import ValidationError

from ascientist.errors import InputError
from ascientist.records.base import faults
from ascientist.records.exploring.exploration import TableExploration
from ascientist.records.improving.search import Search
from ascientist.records.methods.method import Method
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import read_text

R = TypeVar("R", Method, Search, TableExploration)
_MOST_MB = 100


def is_id_of(noun: str, id: str) -> bool:
    return bool(re.fullmatch(rf"{noun}-[0-9]{{1,9}}", id.strip().lower()))


class RecordFolders(Generic[R]):
    def __init__(self, store: Store, kind: type[R], root: str, how_to_list: str, noun: str = "") -> None:
        self._store = store
        self._kind: type[R] = kind
        self._noun = noun or kind.__name__.lower()
        self._root = store.folder / root
        self._how_to_list = how_to_list

    def folder(self, id: str) -> Path:
        return self._root / id.strip().lower()

    def add(self, record: R) -> R:
        for number in count(1):
            with suppress(FileExistsError):
                self.folder(f"{self._noun}-{number}").mkdir(parents=True)
                break
        record.id = f"{self._noun}-{number}"
        self._write(record)
        return record

    def all(self) -> list[R]:
        names = [path.parent.name for path in self._root.glob(f"*/{self._noun}.json")]
        ids = [name for name in names if is_id_of(self._noun, name)]
        return [self.get(id) for id in sorted(ids, key=lambda id: (len(id), id))]

    def get(self, id: str) -> R:
        """As it stands: one whose process has ended is no longer running."""
        record = self._read(id)
        if isinstance(record, TableExploration):  # whose operation says how it stands
            return record
        if record.status == "running" and not self._store.is_worked_on(record.id):
            record = self._read(id)  # it may have ended since it was read
            if record.status == "running":
                self._note_that_it_stopped(record)
        return record

    def save(self, record: R) -> None:
        """With the comments that people have added meanwhile."""
        with FileLock(self.folder(record.id) / ".writing.lock"):
            if not isinstance(record, TableExploration):  # whose comments are on its ideas
                record.comments = self._read(record.id).comments
            self._write(record)

    @contextmanager
    def editing(self, id: str) -> Iterator[R]:
        with FileLock(self.folder(self._read(id).id) / ".writing.lock"):
            yield (record := self._read(id))
            self._write(record)

    def _note_that_it_stopped(self, record: R) -> None:
        raise NotImplementedError

    def _read(self, id: str) -> R:
        if not (is_id_of(self._noun, id) and (path := self.folder(id) / f"{self._noun}.json").is_file()):
            raise InputError(f'This study has no {self._noun} "{id}". {self._how_to_list}')
        try:
            record = self._kind.model_validate_json(read_text(path, _MOST_MB))
        except ValidationError as error:
            raise InputError(f"{path}: {faults(error)[0][1]} Correct the file.") from error
        return record.model_copy(update={"id": path.parent.name})

    def _write(self, record: R) -> None:
        files.write(self.folder(record.id) / f"{self._noun}.json", record.model_dump_json(indent=2) + "\n")
