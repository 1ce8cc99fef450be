"""Which dropped files are tables, and how the reader took a data set."""

from pathlib import Path

from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.records.plans.resources import DataPart

_ALSO_PAPERS = (".txt", ".json")


def may_be_a_table(path: Path) -> bool:
    return any(ending_of(file) in FORMATS for file in _files(path))


def is_a_table(path: Path) -> bool:
    """Whether it can be no paper. A folder is one if at least half of its files are."""
    files = _files(path)
    tables = [file for file in files if ending_of(file) in FORMATS and ending_of(file) not in _ALSO_PAPERS]
    return bool(tables) and 2 * len(tables) >= len(files)


def remarks(parts: list[DataPart]) -> dict[str, list[str]]:
    """Gives what the reader did, and what it could not decide."""
    notices, doubts = [], []
    for part in parts:
        if part.reading:
            where = f"{part.name}: " if part.name else ""
            notices += [where + notice[:600] for notice in part.reading.notices]
            doubts += [where + doubt for doubt in part.reading.doubts]
    return {"notices": notices, "doubts": doubts}


def _files(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
