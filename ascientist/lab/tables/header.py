"""Where a table's header is, among the titles and comments at the top of its file, and whether it has one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ascientist.lab.tables import numbers
from ascientist.lab.tables.grids import Row
from ascientist.lab.tables.options import TableError

Known = Callable[[Sequence[str]], int]  # how many of the names that the caller looks for a row has
_ROWS_BELOW = 30  # that show what a column holds


class Start(NamedTuple):
    """A table's first row."""

    row: Row
    is_header: bool
    notice: str = ""


def find_start(top: Sequence[Row], declared: int | None, known: Known | None) -> Start:
    """`top` has the file's first rows that are not empty."""
    if declared:
        if not (chosen := [row for row in top if row.line == declared]):
            raise TableError(f"No row starts on line {declared}. Give --header the line with the columns' names.")
        return Start(chosen[0], True)
    if known and declared is None:
        best = max(top[:50], key=lambda row: known(row.cells))
        if known(best.cells):
            return Start(best, True)
    rows = [row for row in top if not is_comment(row)] or list(top)
    if declared == 0:
        return Start(rows[0], False)
    rows = rows[_first_full(rows) :]
    first, below = rows[0], rows[1:]
    if has_words_over_numbers(first, below) or not any(map(numbers.marks_of, first.cells)):
        if numeric_columns(below) or not below:
            return Start(first, True)
        if _recurs(first, below):
            return _headless(first)
        notice = (
            f"Line {first.line} was taken for the header, with no numbers to show it. If it is data, give --header 0."
        )
        return Start(first, True, notice)
    if commented := _commented_header(top, first):
        return Start(commented, True)
    if _is_scale(first, below):
        notice = f"Line {first.line} was taken for the header, though it has numbers. If it is data, give --header 0."
        return Start(first, True, notice)
    return _headless(first)


def is_comment(row: Row) -> bool:
    return row.cells[0].lstrip().startswith(("#", "```", "sep=")) and row.cells[0].strip() not in numbers.GAPS


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell.strip()]


def numeric_columns(rows: Sequence[Row]) -> set[int]:
    """Those with more numbers than words."""
    balance: Counter[int] = Counter()
    for row in rows[:_ROWS_BELOW]:
        for column, cell in enumerate(row.cells):
            balance[column] += bool(numbers.marks_of(cell)) - numbers.is_word(cell)
    return {column for column, surplus in balance.items() if surplus > 0}


def has_words_over_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether most of the columns of numbers have a word in this row."""
    cells = [row.cells[column] for column in numeric_columns(below) if column < len(row.cells)]
    return sum(map(numbers.is_word, cells)) > sum(bool(numbers.marks_of(cell)) for cell in cells)


def _headless(first: Row) -> Start:
    notice = (
        f"Line {first.line} looks like data, so the columns are named 0, 1 and so on. "
        f"If it is the header, give --header {first.line}."
    )
    return Start(first, False, notice)


def _commented_header(top: Sequence[Row], first: Row) -> Row | None:
    """The first of the comments just above the data that have a cell for each column. A later one gives units."""
    found = None
    for row in reversed([row for row in top if row.number < first.number]):
        width = len(row.cells) - (row.cells[0] == "#")
        if not is_comment(row) or row.number != (found or first).number - 1 or not 1 < width == len(first.cells):
            break
        found = row
    return found


def _first_full(rows: Sequence[Row]) -> int:
    """The place of the first row that spans the table, and is no remark above a better one."""
    lengths = Counter(len(row.cells) for row in rows)
    length = max(lengths, key=lambda length: (lengths[length], length))
    used = len({column for row in rows[:_ROWS_BELOW] for column in filled(row) if column < length})

    def span(row: Row) -> int:
        columns = filled(row)
        return len(columns) + (columns == list(range(1, length)))  # an index has no name

    full = [at for at, row in enumerate(rows) if 2 * span(row) > used and len(row.cells) >= length - 1] or [0]
    if (
        len(full) > 1
        and span(rows[full[0]]) > length == span(rows[full[1]])
        and _has_only_words(rows[full[1]])
        and numeric_columns(rows[full[1] :])
    ):
        full = full[1:]  # as under the line on which a data logger describes itself
    first = rows[full[0]]
    if has_words_over_numbers(first, rows[full[0] + 1 :][:1]):
        return full[0]
    for at in full[1:10]:
        row, below = rows[at], rows[at + 1 :]
        stands_out = span(row) > max(map(span, rows[:at])) or row.number > rows[at - 1].number + 1
        if stands_out and not any(map(numbers.marks_of, row.cells)) and has_words_over_numbers(row, below[:1]):
            is_spaced_out = all(later.number > earlier.number + 1 for earlier, later in pairwise(rows[: at + 2]))
            return full[0] if is_spaced_out else at
    return full[0]


def _has_only_words(row: Row) -> bool:
    return all(map(numbers.is_word, row.cells))


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether one of its words comes again in the same column, other than in a copy of the whole row."""
    others = [other.cells for other in below if other.cells[1:] != row.cells[1:] or len(row.cells) < 3]
    others = [cells for cells in others if cells != row.cells]
    words = [(column, cell) for column, cell in enumerate(row.cells) if numbers.is_word(cell)]
    return any(cells[column : column + 1] == [word] for column, word in words for cells in others)


def _is_scale(row: Row, below: Sequence[Row]) -> bool:
    """Whether its numbers name columns, as years and wavelengths do: in order, and evenly spaced or unlike the data."""
    values = {column: value for column, cell in enumerate(row.cells) if (value := _rough_value(cell)) is not None}
    steps = _steps(values.values())
    if _recurs(row, below):
        return False
    if any(numbers.is_word(row.cells[column]) for column in numeric_columns(below) if column < len(row.cells)):
        return True
    if not steps or not (min(steps) > 0 or max(steps) < 0):
        return False
    lower = (other.cells[column] for other in below[:_ROWS_BELOW] for column in values if column < len(other.cells))
    data = [value for cell in lower if (value := _rough_value(cell)) is not None]
    if not data:
        return bool(below)
    all_small = len(values) == len(row.cells) and max(values.values()) < 100
    if all_small and (len(steps) == 1 or steps == _steps(data[: len(values)])):
        return False  # any two numbers are in order, and the next row may be as regular
    apart = min(values.values()) > max(data) or max(values.values()) < min(data)
    return apart or (len(steps) > 1 and len(set(steps)) == 1)


def _steps(values: Iterable[float]) -> list[float]:
    return [round(later - earlier, 9) for earlier, later in pairwise(values)]


def _rough_value(cell: str) -> float | None:
    marks = numbers.marks_of(cell)
    return numbers.value_of(cell, marks[0]) if marks else None
