"""Gives an experiment a table in the way that the study has settled."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ascientist.lab.datasets import records
from ascientist.lab.protocol import DATA_VARIABLE
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import Reading
from ascientist.lab.tables.settling import settle

if TYPE_CHECKING:
    import pandas as pd


def table_at(path: Path, sheet: str | None = None) -> "pd.DataFrame":
    """Raises TableInDoubt while the researcher has yet to say how it is meant."""
    return reading_of(path, sheet).frame(path)


def reading_of(path: Path, sheet: str | None = None) -> Reading:
    """A file that `data add` did not look into is settled now, with its data set's options if it is in one."""
    options, readings = stored(path)
    for reading in readings:
        if sheet in (None, reading.sheet):
            return reading
    if sheet is not None:
        options = Options(sheet=sheet, decimal=options.decimal, gaps=options.gaps)
    try:
        reading = settle(path, options)[0]
    except TableError as error:
        raise TableError(error.about(path.name)) from error
    for notice in reading.notices:
        say_once(f"{path.name}: {notice}")
    return reading


def stored(path: Path) -> tuple[Options, list[Reading]]:
    """What was declared for the file, and the readings that were settled."""
    for entry, record in records():
        if path.resolve().is_relative_to(entry.resolve()):
            parts = [part for part in record["parts"] if (entry / part.get("file", "")).resolve() == path.resolve()]
            options = Options(**record.get("options", {}))
            tables = [part for part in parts if part.get("reading")]
            if tables and DATA_VARIABLE not in os.environ and tables[0]["digest"] != digest_of_file(path):
                return options.after_an_edit(), []  # no command has seen the edit yet
            return options, [Reading.from_json(part["reading"]) for part in tables]
    return Options(), []


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def say_once(notice: str) -> None:
    print(notice, file=sys.stderr)
