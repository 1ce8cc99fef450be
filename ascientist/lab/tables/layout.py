"""A grid's names and its rows of data. Every row that is left out is listed, with the reason."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ascientist.lab.tables import numbers, wording
from ascientist.lab.tables.grids import Grid, MisfitDialect, Row
from ascientist.lab.tables.header import Known, filled, find_start, is_comment, numeric_columns
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.totals import Totals

_TOP_ROWS = 200
_TOP_CELLS = 200_000
_EDGE_ROWS = 12  # at either end of the data, among which units, totals and notes are looked for
_RULE = re.compile(r":?-{3,}:?")  # under the header of a table that was pasted from Markdown
_INVISIBLE = " \t\r\n\0\x1a\ufeff\N{NO-BREAK SPACE}"
ABOVE = "above the table"
EMPTY = "empty"
COMMENT = "a comment"
REPEATED = "the header again"
DECLARED = "as --skip says"
UNITS = "words where the other rows have numbers, such as units"
NOTE = "a note under the table"
SUMMARY = "a summary of the rows above"


class Layout:
    """All but `names` and `start` is known once `rows` has been gone through."""

    def __init__(self, grid: Grid, options: Options, known: Known | None = None) -> None:
        self.grid = grid
        self.left_out: dict[str, list[tuple[int, int]]] = defaultdict(list)  # reason: each row's number and line
        self.count = 0
        self.longest = 0  # the most cells in any row
        self._skip = set(options.skip or ()) - {0}
        self._keeps_other_rows = options.keeps_other_rows
        self._remarks: list[str] = []
        self._short: list[int] = []
        self._top = self._top_rows(options.header or 0)
        if not self._top and not options.header:
            raise TableError("It is empty. It needs a line of column names, and rows.")
        self.start = find_start(self._top, options.header, known)
        self._top = [row for row in self._top if row.number >= self.start.row.number + self.start.is_header]
        self._numeric = numeric_columns(self._top)
        self.written = self._written_names()
        self.names = unique_names(self.written)

    def rows(self) -> Iterator[Row]:
        """The rows of data, each with one cell for each name."""
        body = self._body()
        if not self._keeps_other_rows:
            body = self._without_foot(self._without_units(body))
        width = len(self.names)
        for row in body:
            self.count += 1
            if len(row.cells) == width:
                yield row
                continue
            if "".join(row.cells[width:]).strip(_INVISIBLE):
                raise MisfitDialect(
                    f"Line {row.line} has more cells than the header. Put text that holds the separator in "
                    "double quotes, save decimal commas with semicolons, or give --separator, --header or --skip."
                )
            if any(self.written[len(row.cells) :]):
                if self.grid.separator == " ":
                    raise TableError(
                        f"Line {row.line} has fewer cells than the header, and spaces do not show which is missing. "
                        "Write NA there, or give --skip."
                    )
                self._short.append(row.line)
            yield row._replace(cells=(row.cells + [""] * width)[:width])

    def notices(self) -> list[str]:
        notices = [*self.grid.notices, *filter(None, [self.start.notice]), *self._remarks]
        fixes = {ABOVE: " If the header is another line, give --header LINE."}
        fixes |= dict.fromkeys((UNITS, NOTE, SUMMARY), " If that is data, give --skip 0.")
        for reason, rows in self.left_out.items():
            notices.append(f"Left out {wording.lines(line for _, line in rows)}: {reason}.{fixes.get(reason, '')}")
        if self._short:
            notices.append(f"There are fewer cells than names on {wording.lines(self._short)}. The rest are gaps.")
        renamed = [name for name, given in zip(self.names, self.written, strict=True) if given and name != given]
        if renamed:
            notices.append(f"Some columns share a name, so the later ones are called {wording.names(renamed)}.")
        return notices

    def _top_rows(self, through_line: int) -> list[Row]:
        top: list[Row] = []
        cells = 0
        for row in self.grid.rows():
            if not _is_empty(row) and row.line >= through_line and row.line not in self._skip:
                top.append(row)
                cells += len(row.cells)
            if len(top) >= _TOP_ROWS or (cells > _TOP_CELLS and len(top) >= _EDGE_ROWS):
                break
        return top

    def _written_names(self) -> list[str]:
        first = self.start.row
        if not self.start.is_header:
            width = max(filled(row)[-1] + 1 for row in self._top[:_EDGE_ROWS] if row is first or not is_comment(row))
            return [str(column) for column in range(max(width, len(first.cells)))]
        names = [cell.strip(_INVISIBLE) for cell in first.cells]
        rows = [row.cells for row in self._top[:_EDGE_ROWS] if not is_comment(row)]
        if self.grid.separator == " " and names[0] == "#" and rows and len(rows[0]) < len(names):
            return names[1:]
        names[0] = re.sub(r"^# +(?=\S+$)", "", names[0])
        if self.grid.separator == " ":
            names[0] = names[0].removeprefix("#") or "#"
        if rows and self.grid.separator != "," and all(len(row) == len(names) + 1 and row[-1].strip() for row in rows):
            self._remarks.append("Each row has one more cell than the header, so the first is taken for its name.")
            return ["", *names]
        return names

    def _body(self) -> Iterator[Row]:
        """Without what is certainly no data."""
        first, is_header = self.start.row.number, self.start.is_header
        unused = set(self._skip)
        for row in self.grid.rows():
            if len(row.cells) > self.longest and row.number >= first:
                self.longest = len(row.cells)
            unused.discard(row.line)
            if row.number == first and is_header:
                continue
            if not row.cells:  # a line with nothing on it is a row only in a table of one column
                reason = EMPTY if len(self.names) == 1 and row.number > first else None
                if not reason:
                    continue
            elif row.line in self._skip:
                reason = DECLARED
            elif row.number < first:
                reason = ABOVE
            else:
                reason = self._certain_reason(row)
            if reason:
                self._leave_out(row, reason)
            else:
                yield row
        if unused:
            raise TableError(f"No row starts on {wording.lines(unused)}. Correct --skip.")

    def _certain_reason(self, row: Row) -> str | None:
        lead = row.cells[0].strip(_INVISIBLE)
        if lead[:1].isalnum() and lead != self.written[0]:  # as in nearly every row
            return None
        if _is_empty(row):
            return EMPTY
        if self.start.is_header and len(self.names) > 1 and _stripped(row) == _stripped(self.start.row):
            return REPEATED
        alone = len(filled(row)) == 1
        if alone and lead.startswith("```"):
            return COMMENT
        if (
            is_comment(row)
            and len(self.names) > 1
            and (alone or (lead[:2] == "# " and len(row.cells) != len(self.names)))
        ):
            return COMMENT
        return None

    def _without_units(self, body: Iterator[Row]) -> Iterator[Row]:
        first = list(islice(body, _EDGE_ROWS + 3))
        for _ in range(3 if self.start.is_header else 0):
            if len(first) < 2 or not _gives_units(first[0], first[1:]):
                break
            self._leave_out(first.pop(0), UNITS)
        return chain(first, body)

    def _without_foot(self, body: Iterator[Row]) -> Iterator[Row]:
        held: deque[Row] = deque()
        for row in body:
            held.append(row)
            if len(held) > _EDGE_ROWS:
                yield held.popleft()
        foot = list(held)
        while len(foot) > 1 and self._is_note(foot):
            self._leave_out(foot.pop(), NOTE)
        totals = Totals(self._top, self._numeric, self._data_down_to)
        found = totals.among(foot)
        self._remarks += totals.remarks
        for row in found:
            self._leave_out(row, SUMMARY)
        yield from (row for row in foot if row not in found)

    def _data_down_to(self, last: Row) -> Iterator[list[str]]:
        left_out = {number for rows in self.left_out.values() for number, _ in rows}
        rows = islice(self.grid.rows(), self.start.row.number + self.start.is_header, last.number + 1)
        return (row.cells for row in rows if row.cells and row.number not in left_out)

    def _is_note(self, foot: Sequence[Row]) -> bool:
        """Whether the last row is a lone text that stands apart from the data, or where numbers belong."""
        row = foot[-1]
        columns = filled(row)
        if len(self.names) < 2 or len(columns) > 1 or not numbers.is_word(row.cells[columns[0]]):
            return False
        data = [other for other in foot if len(filled(other)) > 1]
        if not data:
            return False
        apart = row.number - data[-1].number > len(foot) - 1 - foot.index(data[-1])
        spaced_out = len(data) > 1 and data[-1].number - data[-2].number > 1
        return (apart and not spaced_out) or len(row.cells) < len(data[-1].cells) or columns[0] in self._numeric

    def _leave_out(self, row: Row, reason: str) -> None:
        self.left_out[reason].append((row.number, row.line))


def unique_names(written: Sequence[str]) -> list[str]:
    """As pandas names the columns that have no name, or that of an earlier one."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = defaultdict(int)
    for column, given in enumerate(written):
        name = given or f"Unnamed: {column}"
        while name in names:
            repeats[given] += 1
            name = f"{given}.{repeats[given]}"
        names[name] = None
    return list(names)


def _stripped(row: Row) -> list[str]:
    return [name for cell in row.cells if (name := cell.strip(_INVISIBLE))]


def _is_empty(row: Row) -> bool:
    return all(not (text := cell.strip(_INVISIBLE)) or _RULE.fullmatch(text) for cell in row.cells)


def _gives_units(row: Row, below: Sequence[Row]) -> bool:
    """One word among other text is too little to tell: it may be a value such as "refused"."""
    numeric = numeric_columns(below)
    cells = [row.cells[column] for column in filled(row) if column in numeric]
    if not cells or any(map(numbers.marks_of, cells)):
        return False
    words = [cell for cell in cells if numbers.is_word(cell) and not re.match(r"\s*[<>]", cell)]
    alone = not any(numbers.is_word(row.cells[column]) for column in filled(row) if column not in numeric)
    return len(words) > 1 or (alone and (bool(words) or set(map(str.strip, cells)) == {"-"}))
