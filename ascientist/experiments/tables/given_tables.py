"""The table that a researcher gives to `analyse`: a file, a folder of logs, a DataFrame or a list of dicts."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascientist.errors import InputError
from ascientist.experiments.tables import lm_eval_logs
from ascientist.lab.tables import wording
from ascientist.lab.tables.cells import Cells, read_cells, records_of
from ascientist.lab.tables.header import Known
from ascientist.lab.tables.options import Options, TableError
from ascientist.text import check_size, one_line, unguarded

MAX_MB = 50
_GROUPS = ("config", "summary", "params", "metrics", "values", "user_attrs")  # each cell of these holds more columns


@dataclass
class GivenTable:
    name: str
    cells: Cells

    def place(self, line: int) -> str:
        return f"{self.name} {self.cells.noun} {line}"

    def lines(self, numbers: Iterable[int]) -> str:
        return wording.lines(numbers, self.cells.noun)

    def texts(self, column: int) -> list[str]:
        return [unguarded("" if row[column] is None else str(row[column]).strip()) for row in self.cells.rows]


def read_table(path: Path, options: Options, known: Known, measures: Callable[[str], bool]) -> GivenTable:
    if path.suffix.lower() == ".numbers":
        raise InputError(f"{path} is a Numbers document. Export it as CSV or Excel.")
    try:
        if path.is_dir() or (path.is_file() and lm_eval_logs.is_log(path)):
            cells = lm_eval_logs.read_logs(path, measures)
            cells.skip(options)
            return GivenTable(str(path), cells)
        check_size(path, MAX_MB)
        return GivenTable(str(path), _ungrouped(read_cells(path, options, known)))
    except TableError as error:
        raise InputError(one_line(error.about(path))) from error


def as_table(rows: Any, options: Options) -> GivenTable:
    """Takes the cells of a DataFrame, or of a list of dicts."""
    if hasattr(rows, "to_dict") and hasattr(rows, "reset_index"):
        rows = [record for _, record in records_of(rows.reset_index(drop=not any(rows.index.names)))]
    records: list[Any] = list(rows) if isinstance(rows, Iterable) else [None]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("The trials must be a path, a DataFrame or a list of dicts, one for each condition and seed.")
    try:
        cells = Cells.of_records(enumerate(records, 1), "row")
        cells.skip(options)
    except TableError as error:
        raise InputError(error.about("The table")) from error
    return GivenTable("The table", _ungrouped(cells))


def _ungrouped(cells: Cells) -> Cells:
    """Adds a column such as config.seed for each key in a column such as config."""
    for column, name in enumerate(list(cells.names)):
        if name in _GROUPS:
            inner = Cells.of_records(enumerate(_mapping(row[column]) for row in cells.rows), cells.noun)
            added = [f"{name}.{key}" for key in inner.names]
            cells.names = [*cells.names, *added]
            cells.written = [*cells.written, *added]
            cells.rows = [[*row, *more] for row, more in zip(cells.rows, inner.rows, strict=True)]
    return cells


def _mapping(cell: Any) -> dict[Any, Any]:
    """Weights & Biases' export script writes a run's settings as Python prints them."""
    if not (isinstance(cell, str) and cell.startswith("{")):
        return cell if isinstance(cell, dict) else {}
    try:
        written = ast.parse(cell, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    pairs = zip(written.keys, written.values, strict=True) if isinstance(written, ast.Dict) else ()
    return {
        key.value: value.value if isinstance(value, ast.Constant) else ast.get_source_segment(cell, value)
        for key, value in pairs
        if isinstance(key, ast.Constant)
    }
