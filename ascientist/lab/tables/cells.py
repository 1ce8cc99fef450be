"""A table's cells as they were written, for a caller that knows what its columns mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ascientist.lab.tables import grids, typed, wording
from ascientist.lab.tables.formats import damage_named, format_of, settled_encoding
from ascientist.lab.tables.grids import Delimited, Grid
from ascientist.lab.tables.header import Known
from ascientist.lab.tables.layout import DECLARED, Layout
from ascientist.lab.tables.options import NO_SEPARATOR, Options, TableError
from ascientist.lab.tables.settling import settle, tables_first, with_dialect

MOST_CELLS = 20_000_000


@dataclass
class Cells:
    """A cell is text, unless its format has types. An empty one of those is None."""

    names: list[str]
    rows: list[list[Any]]
    lines: list[int]
    noun: str = "line"  # or "row", where the file has no lines
    separator: str = ","
    written: list[str] = field(default_factory=list)  # the names before repeated and empty ones were made distinct
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of_records(cls, records: Iterable[tuple[int, dict[Any, Any]]], noun: str) -> "Cells":
        listed = list(records)
        keys = list(dict.fromkeys(key for _, record in listed for key in record))
        _check_size(len(listed) * len(keys))
        rows = [[record.get(key) for key in keys] for _, record in listed]
        names = list(map(str, keys))
        return cls(names, rows, [line for line, _ in listed], noun, written=names)

    def skip(self, options: Options) -> None:
        """Leaves out and lists the records that were declared. A grid's rows are left out by its layout."""
        skipped = set(options.skip or ()) - {0}
        if unused := skipped.difference(self.lines):
            raise TableError(f"It has no {wording.lines(unused, self.noun)}. Correct --skip.")
        if skipped:
            self.rows = [row for row, line in zip(self.rows, self.lines, strict=True) if line not in skipped]
            self.lines = [line for line in self.lines if line not in skipped]
            self.notices.append(f"Left out {wording.lines(skipped, self.noun)}: {DECLARED}.")


def read_cells(path: Path, options: Options, known: Known) -> Cells:
    """Only rows that are certainly no data are left out: the caller judges totals, units and notes."""
    format = format_of(path)
    options = replace(options, skip=[0, *(options.skip or ())])
    with damage_named(path):
        if format == "delimited":
            return with_dialect(path, options, lambda grid: _of_grid(grid, options, known))
        if format == "workbook":
            return _of_grid(tables_first(grids.sheets(path, options), known)[0], options, known)
        encoding, notices = settled_encoding(path, options) if "json" in format else ("", [])
        if encoding and not typed.rows_by_column(path, encoding):
            noun = "line" if typed.json_format(path, encoding, format) == "json_lines" else "item"
            cells = Cells.of_records(typed.json_records(path, encoding), noun)
        else:
            (reading,) = settle(path, Options(encoding=encoding or None))
            cells = Cells.of_records(records_of(reading.frame(path)), "row")
            notices += reading.notices
    cells.notices = notices
    cells.skip(options)
    return cells


def records_of(frame: Any) -> Iterator[tuple[int, dict[Any, Any]]]:
    """A DataFrame's rows, numbered from 1."""
    _check_size(frame.size)
    return enumerate(frame.astype(object).where(frame.notna(), None).to_dict("records"), 1)


def _of_grid(grid: Grid, options: Options, known: Known) -> Cells:
    layout = Layout(grid, options, known)
    if len(layout.names) == 1 and isinstance(grid, Delimited) and not options.separator:
        layout = Layout(replace(grid, separator=NO_SEPARATOR), options, known)  # a comma is then part of the text
    cells = Cells(layout.names, [], [], separator=grid.separator, written=layout.written)
    for row in layout.rows():
        cells.rows.append(row.cells)
        cells.lines.append(row.line)
        _check_size(len(cells.rows) * len(cells.names))
    cells.notices = layout.notices()
    return cells


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise TableError(f"It has over {MOST_CELLS:,} cells. Give a smaller table.")
