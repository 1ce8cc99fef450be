"""Goes through a file once, and settles how its table is read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ascientist.lab.tables import grids, typed, wording
from ascientist.lab.tables.columns import survey
from ascientist.lab.tables.conversions import settle_columns
from ascientist.lab.tables.formats import damage_named, format_of
from ascientist.lab.tables.grids import Delimited, Grid, MisfitDialect, Sheet
from ascientist.lab.tables.header import Known, filled, is_comment, numeric_columns
from ascientist.lab.tables.layout import Layout
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import Reading

Result = TypeVar("Result")


def settle(path: Path, options: Options) -> list[Reading]:
    """The file's table and, in a workbook, those of its other sheets. Raises TableError if it has none."""
    format = format_of(path)
    with damage_named(path):
        if format == "delimited":
            return [with_dialect(path, options, lambda grid: _settle_grid(grid, options))]
        if format == "workbook":
            first, *others = tables_first(grids.sheets(path, options))
            return [_settle_grid(first, options), *_other_sheets(others, options)]
        if format in ("json", "json_lines"):
            reading = typed.settle_json(path, options, format)
        else:
            reading = (
                typed.settle_parquet(path)
                if format == "parquet"
                else typed.settle_labelled(path, format, options.gaps or [])
            )
    reading.gaps = options.gaps or []
    taken = ("gaps", "encoding", "text") if "json" in format else ("gaps",)
    if unused := [f"--{name}" for name in options.declared() if name not in taken]:
        reading.notices.append(f"Its format has types and names of its own, so {', '.join(unused)} changed nothing.")
    return [reading]


def is_table(path: Path) -> bool:
    """Whether most of a text file's first lines have the same several cells, as those of prose do not."""
    try:
        rows = with_dialect(path, Options(), lambda grid: list(islice(grid.rows(), 200)))
    except TableError:
        return False
    widths = Counter(len(row.cells) for row in rows if row.cells and not is_comment(row))
    return any(width > 1 and count >= max(2, 0.7 * widths.total()) for width, count in widths.items())


def with_dialect(path: Path, options: Options, read: Callable[[Delimited], Result]) -> Result:
    """What `read` gives with the first rule for quotes that fits the whole file."""
    failures = []
    for grid in grids.dialects(path, options):
        try:
            return read(grid)
        except MisfitDialect as error:
            failures.append(error)
    raise failures[0]


def tables_first(sheets: Sequence[Sheet], known: Known | None = None) -> list[Sheet]:
    """The sheet that is taken for the table, with a notice if there was a choice, and then the others."""
    if not sheets:
        raise TableError("It is empty. It needs a row of column names, and rows.")

    def likeness(sheet: Sheet) -> tuple[int, bool, bool]:
        rows = [row for row in islice(sheet.rows(), 50) if len(filled(row)) > 1]
        named = max(map(known, sheet.cells[:50]), default=0) if known else 0
        return named, len(rows) > 1, bool(numeric_columns(rows[1:]))

    first = max(sheets, key=likeness)
    others = [sheet for sheet in sheets if sheet is not first]
    if others:
        names = wording.names([sheet.name for sheet in others])
        notice = f'The sheet "{first.name}" was taken for the table. It also has {names}; choose with --sheet.'
        first = replace(first, notices=[notice, *first.notices])
    return [first, *others]


def _other_sheets(sheets: Sequence[Sheet], options: Options) -> Iterator[Reading]:
    """Those that hold a table. Lines and columns that were declared are the first sheet's."""
    for sheet in sheets:
        if sum(len(filled(row)) > 1 for row in sheet.rows()) > 1:
            yield _settle_grid(sheet, Options(decimal=options.decimal, gaps=options.gaps))


def _settle_grid(grid: Grid, options: Options) -> Reading:
    layout = Layout(grid, options)
    columns = survey(layout.names, layout.rows(), options.gaps)
    if isinstance(grid, Delimited):
        reading = Reading(
            "delimited", layout.count, grid.encoding, grid.separator, grid.quote, grid.escape, grid.spaced
        )
        reading.line_end = "\r" if grid.first_row_ends_with("\r") else ""
    else:
        assert isinstance(grid, Sheet)
        reading = Reading("workbook", layout.count, sheet=grid.name)
    reading.notices = layout.notices()
    spare = [f"Unnamed: {column}" for column in range(len(columns), layout.longest)]
    empty = [each for at, each in enumerate(columns) if not (layout.written[at] or each.numbers or each.words)]
    reading.dropped = [*(column.name for column in empty), *spare]
    skipped = [number for rows in layout.left_out.values() for number, _ in rows]
    start = layout.start
    if not start.is_header or spare or start.row.cells != layout.names:
        reading.names = [*layout.names, *spare]
        if start.is_header:
            skipped.append(start.row.number)
    reading.skipped = wording.runs(skipped)
    settle_columns(reading, [column for column in columns if column not in empty], options)
    return reading
