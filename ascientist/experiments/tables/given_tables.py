"""The table that a researcher gives to `analyse`: a file, a folder of logs, a DataFrame or a list of dicts."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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
MAX_DESIGN_MB = 300  # for a plan of version 2, whose table may have a row for each item or prediction
UNNAMED = "The table"
_GROUPS = ("config", "summary", "params", "metrics", "values", "user_attrs")  # each cell of these holds more columns


@dataclass
class GivenTable:
    name: str
    cells: Cells
    unit: str = "trial"  # what one observation is called

    @property
    def key(self) -> str:
        """What an observation's name is called."""
        return "seed" if self.unit == "trial" else self.unit

    def of_units(self, unit: str) -> "GivenTable":
        return replace(self, unit=unit)

    def place(self, line: int) -> str:
        return f"{self.name} {self.cells.noun} {line}"

    def lines(self, numbers: Iterable[int]) -> str:
        return wording.lines(numbers, self.cells.noun)

    def texts(self, column: int) -> list[str]:
        return [text_of(row[column]) for row in self.cells.rows]


def text_of(cell: Any) -> str:
    return "" if cell is None else unguarded(str(cell).strip())


def check_file(path: Path, limit_mb: int) -> None:
    if path.suffix.lower() == ".numbers":
        raise InputError(f"{path} is a Numbers document. Export it as CSV or Excel.")
    check_size(path, limit_mb)


def read_table(
    path: Path,
    options: Options,
    known: Known,
    measures: Callable[[str], bool],
    limit_mb: int = MAX_MB,
    item_columns: Sequence[str] | None = None,
) -> GivenTable:
    """`item_columns` are those that a design of items reads, which a log has among each question's fields."""
    try:
        if path.is_dir() or (path.is_file() and lm_eval_logs.is_log(path)):
            cells = lm_eval_logs.read_logs(path, measures, item_columns)
            cells.skip(options)
            return GivenTable(str(path), cells)
        check_file(path, limit_mb)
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
        raise InputError(error.about(UNNAMED)) from error
    return GivenTable(UNNAMED, _ungrouped(cells))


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
