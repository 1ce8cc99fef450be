"""Reads the tables that a design names, and makes the holder of one stage."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd

from ascientist.errors import suggest
from ascientist.experiments.notebooks.rendering import for_harness
from ascientist.lab.designs.holder import Holder, Misfit, column_of
from ascientist.lab.designs.holding import holder_for
from ascientist.lab.tables.options import TableError
from ascientist.lab.tables.settling import settle
from ascientist.records.plans.design import Design
from ascientist.records.plans.plan import Plan, StageName
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import Draw
from ascientist.sandbox.base import MountedData

_DATA = ("design", "data")
_FILES = ("design", "files")


@dataclass
class OwnedData:
    holder: Holder
    tables: dict[Path, tuple[int, int]]  # each table's file, with its shape
    files: dict[str, Path] = field(default_factory=dict)  # of the design's column of paths, by their new names


def owned_data(plan: Plan, stage: StageName, draw: Draw, data: Sequence[MountedData]) -> OwnedData:
    """Raises Misfit where the design does not fit the data."""
    design = plan.design
    tables, shapes = {}, {}
    files: dict[str, Path] = {}
    for name in design.tables:
        dataset, _, file = name.partition("/")
        item = _named(dataset, data, _DATA)
        path, tables[name] = _read(item, file)
        shapes[path] = tables[name].shape
        if design.files:
            tables[name], renamed = _with_files_renamed(design, name, tables[name], item, data)
            files |= renamed
    return OwnedData(holder_for(for_harness(plan, draw), stage, draw.seed, tables), shapes, files)


def table_named(name: str, data: Sequence[MountedData]) -> pd.DataFrame:
    """Gives a table as a design names it. It is shared, so nobody may change it. Raises Misfit."""
    dataset, _, file = name.partition("/")
    return _read(_named(dataset, data, _DATA), file)[1]


def _named(name: str, data: Sequence[MountedData], where: tuple[str, str]) -> MountedData:
    for item in data:
        if item.name == name:
            return item
    fix = f"{suggest(name, [item.name for item in data])} Or add" if data else "add"
    raise Misfit(where, f'the study has no data set "{name}"; {fix} it with `ascientist data add PATH`.')


@lru_cache(maxsize=4)
def _read(item: MountedData, file: str) -> tuple[Path, pd.DataFrame]:
    """As `lab.table` reads it. The table is shared, so nobody may change it."""
    dataset = Dataset.model_validate_json(item.record)
    tables = [part for part in dataset.parts if part.reading]
    if item.path.is_dir() and not file:
        if len(tables) != 1:
            example = f"{item.name}/{tables[0].file if tables else 'labels.csv'}"
            raise Misfit(_DATA, f'"{item.name}" is a folder; name its table, as in "{example}".')
        file = tables[0].file
    path = item.path / file
    if not _is_file_in(path, item.path):
        raise Misfit(_DATA, f'"{item.name}" has no file "{file}"; {suggest(file, [part.file for part in tables])}')
    try:
        stored = next((part.reading for part in tables if part.file == file), None)
        return path, (stored or settle(path, dataset.options)[0]).frame(path).rename(columns=str)
    except TableError as error:
        raise Misfit(_DATA, f'"{item.name}" cannot be read as a table. {error}') from error


def _with_files_renamed(
    design: Design, name: str, table: pd.DataFrame, item: MountedData, data: Sequence[MountedData]
) -> tuple[pd.DataFrame, dict[str, Path]]:
    """A file's name or folder often tells its class, so each gets a name that the sandbox cannot trace back."""
    assert design.files
    folder = _named(design.files.data, data, _FILES) if design.files.data else item
    if not folder.path.is_dir():
        raise Misfit(_FILES, f'"{folder.name}" is no folder; name the data set that has the files under "data".')
    start = folder.path if design.files.data else (item.path / (name.partition("/")[2] or "table")).parent
    names, files = [], {}
    for row, cell in enumerate(column_of(table, name, design.files.column, "files").astype(object), 1):
        path = start / str(cell)
        if not _is_file_in(path, folder.path):
            raise Misfit(
                _FILES,
                f'the path in row {row:,} of {name} leads to no file in "{folder.name}". Write each from the '
                f"{'top of that folder' if design.files.data else 'folder of the table'}, with forward slashes.",
            )
        names.append(hashlib.sha256(os.fsencode(f"{item.digest} {cell}")).hexdigest()[:20] + path.suffix)
        files[names[-1]] = path
    return table.assign(**{design.files.column: names}), files


def _is_file_in(path: Path, entry: Path) -> bool:
    with suppress(OSError):  # a cell may be too long for a path
        return path.is_file() and path.resolve().is_relative_to(entry.resolve())
    return False
