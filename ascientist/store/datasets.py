"""The study's data sets: each is a file or a folder in datasets/, with a record of what it holds."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from ascientist.errors import AscientistError
from ascientist.lab.protocol import DATA_FOLDER, DATA_RECORDS_FOLDER
from ascientist.records.base import Record
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import DataUse
from ascientist.store import files


class Kept(Record):
    dataset: Dataset
    stamp: str  # of its files' sizes and times, which shows an edit without reading them
    settled: bool = False  # studies before format 5 have no readings of their tables


def files_of(entry: Path) -> Iterator[Path]:
    """Its regular files, in a fixed order. A link is never followed: in a sandbox it would lead nowhere."""
    if entry.is_symlink():
        return
    if entry.is_file():
        yield entry
    elif entry.is_dir():
        for name in sorted(path.name for path in entry.iterdir()):
            yield from files_of(entry / name)


def digest_of(entry: Path) -> str:
    """A file's SHA-256, or that of a folder's list of them."""
    if entry.is_file():
        return files.sha256(entry)
    lines = (f"{files.sha256(path)}  {path.relative_to(entry).as_posix()}\n" for path in files_of(entry))
    return hashlib.sha256(os.fsencode("".join(sorted(lines)))).hexdigest()


def stamp_of(entry: Path) -> str:
    marks = []
    for path in files_of(entry):
        about = path.stat()
        marks.append((path.relative_to(entry), about.st_size, about.st_mtime_ns))
    return hashlib.sha256(ascii(marks).encode()).hexdigest()


def open_to_all(entry: Path) -> None:
    """Makes it readable by all, since a sandbox's user is not the owner."""
    for path in (entry, *(entry.rglob("*") if entry.is_dir() else ())):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)


class Datasets:
    def __init__(self, study: Path) -> None:
        self.folder = study / DATA_FOLDER
        self._records = self.folder / DATA_RECORDS_FOLDER

    def keep(self, dataset: Dataset) -> Dataset:
        kept = Kept(dataset=dataset, stamp=stamp_of(self.folder / dataset.entry), settled=True)
        files.write(self._records / f"{dataset.name}.json", kept.model_dump_json(indent=2))
        return dataset

    def note_read_whole(self, table: str) -> bool:
        """Notes that a researcher's notebook has read the table's own file. Returns whether that is news."""
        was_known = self.was_read_whole(table)
        files.write(self._mark_of(table), "")
        return not was_known

    def was_read_whole(self, table: str) -> bool:
        return self._mark_of(table).exists()

    def note_shown(self, use: DataUse) -> None:
        """Notes that the open rows of this split were seen outside any run."""
        text = use.model_dump_json()
        files.write(self._records / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.shown", text)

    def shown(self) -> list[DataUse]:
        return [DataUse.model_validate_json(path.read_bytes()) for path in sorted(self._records.glob("*.shown"))]

    def _mark_of(self, table: str) -> Path:
        return self._records / f"{hashlib.sha256(table.encode()).hexdigest()[:16]}.read"

    def all(self) -> list[Kept]:
        """Those whose file or folder is still there."""
        found = []
        for path in sorted(self._records.glob("*.json")):
            try:
                kept = Kept.model_validate_json(path.read_bytes())
            except ValidationError as error:
                raise AscientistError(f"{path} is damaged. Delete it, and add the data set again.") from error
            entry = self.folder / kept.dataset.entry
            if entry.exists() and not entry.is_symlink():
                found.append(kept)
        return found
