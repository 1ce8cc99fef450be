"""Each method is one file, methods/ID/method.json."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from ascientist.errors import InputError
from ascientist.records.base import faults
from ascientist.records.methods.method import Method
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import read_text


def is_method(id: str) -> bool:
    return bool(re.fullmatch(r"method-[0-9]{1,9}", id.strip().lower()))


class MethodFiles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._root = store.folder / "methods"

    def folder(self, id: str) -> Path:
        return self._root / id.strip().lower()

    def add(self, method: Method) -> Method:
        for number in count(1):
            with suppress(FileExistsError):
                self.folder(f"method-{number}").mkdir(parents=True)
                break
        method.id = f"method-{number}"
        self._write(method)
        return method

    def all(self) -> list[Method]:
        ids = [path.parent.name for path in self._root.glob("*/method.json") if is_method(path.parent.name)]
        return [self.get(id) for id in sorted(ids, key=lambda id: (len(id), id))]

    def get(self, id: str) -> Method:
        """As it stands: one whose process has ended is no longer running."""
        method = self._read(id)
        if method.status == "running" and not self._store.is_worked_on(method.id):
            method = self._read(id)  # it may have ended since it was read
            if method.status == "running":
                method.status = "waiting"
        return method

    def save(self, method: Method) -> None:
        """With the comments that people have added meanwhile."""
        with FileLock(self.folder(method.id) / ".writing.lock"):
            method.comments = self._read(method.id).comments
            self._write(method)

    @contextmanager
    def editing(self, id: str) -> Iterator[Method]:
        with FileLock(self.folder(self._read(id).id) / ".writing.lock"):
            yield (method := self._read(id))
            self._write(method)

    def _read(self, id: str) -> Method:
        if not (is_method(id) and (path := self.folder(id) / "method.json").is_file()):
            raise InputError(f'This study has no method "{id}". `ascientist method list` lists them.')
        try:
            return Method.model_validate_json(read_text(path, 20)).model_copy(update={"id": path.parent.name})
        except ValidationError as error:
            raise InputError(f"{path}: {faults(error)[0][1]} Correct the file.") from error

    def _write(self, method: Method) -> None:
        files.write(self.folder(method.id) / "method.json", method.model_dump_json(indent=2) + "\n")
