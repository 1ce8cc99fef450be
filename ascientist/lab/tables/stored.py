"""Gives an experiment a table in the way that the study has settled.

The codeblocks in stored runs and bundles import `table_at`, `text_at` and `say_once`, so those must stay as they are.
"""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ascientist.lab.datasets import records
from ascientist.lab.protocol import DATA_VARIABLE
from ascientist.lab.tables.formats import format_of, open_text, settled_encoding
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import Reading
from ascientist.lab.tables.settling import settle

if TYPE_CHECKING:
    import pandas as pd


def table_at(path: Path, sheet: str | None = None, as_text: bool = False) -> "pd.DataFrame":
    """Raises TableInDoubt while the researcher has yet to say how it is meant."""
    reading = _reading_of(path, sheet)
    return reading.as_written(path) if as_text else reading.frame(path)


def text_at(path: Path) -> str:
    """With Unix line ends."""
    encoding, _ = settled_encoding(path, _stored(path)[0])
    with open_text(path, encoding) as file:
        return file.read().replace("\r\n", "\n").replace("\r", "\n")


def _reading_of(path: Path, sheet: str | None = None) -> Reading:
    """A file that `data add` did not look into is settled now, with its data set's options if it is in one."""
    if sheet is not None and format_of(path) != "workbook":
        raise TableError(f"{path.name} is no workbook, so it has no sheets. Leave `sheet` out.")
    options, readings = _stored(path)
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


def _stored(path: Path) -> tuple[Options, list[Reading]]:
    """What was declared for the file, and the readings that were settled."""
    for entry, record in records():
        if path.resolve().is_relative_to(entry.resolve()):
            parts = [part for part in record["parts"] if (entry / part.get("file", "")).resolve() == path.resolve()]
            options = Options(**record.get("options", {}))
            tables = [part for part in parts if part.get("reading")]
            if tables and DATA_VARIABLE not in os.environ and tables[0]["digest"] != _digest(path):
                return options.after_an_edit(), []  # no command has seen the edit yet
            return options, [Reading.from_json(part["reading"]) for part in tables]
    return Options(), []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def say_once(notice: str) -> None:
    print(notice, file=sys.stderr)
