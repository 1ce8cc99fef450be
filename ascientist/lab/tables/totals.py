"""Finds the totals and other summaries among a table's last rows.

Subtotals further up are not found. A mean with no known label and only a digit or two cannot be told from data, and
stays with no notice.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice

from ascientist.lab.tables import numbers, summaries
from ascientist.lab.tables.grids import Row
from ascientist.lab.tables.header import filled

_MOST_COLUMNS = 6


@dataclass
class Totals:
    top: Sequence[Row]
    numeric: Set[int]
    data: Callable[[Row], Iterator[list[str]]]  # the cells of every row of data down to this one
    remarks: list[str] = field(default_factory=list)

    def among(self, foot: Sequence[Row]) -> list[Row]:
        return self._by_numbers(foot) or self._by_labels(foot)

    def _by_numbers(self, foot: Sequence[Row]) -> list[Row]:
        chosen = [0, *sorted(self.numeric)[:_MOST_COLUMNS]]  # the label, and some numbers
        data = islice(self.data(foot[-1]), summaries.MOST_ROWS + 1) if foot else ()
        rows = [[cells[at] if at < len(cells) else "" for at in chosen] for cells in data]
        if len(rows) > summaries.MOST_ROWS:
            return []
        start = len(rows) - len(foot)
        columns = [[row[at] for row in rows] for at in range(1, len(chosen))]
        labelled = [start + at for at, row in enumerate(foot) if not all(map(numbers.marks_of, row.cells))]
        found, doubted = summaries.unlabelled(columns, [row[0] for row in rows], labelled)
        alone_unlabelled = len(rows) > 2 and not rows[-1][0].strip() and all(row[0].strip() for row in rows[:-1])
        if alone_unlabelled and columns and not (found or doubted):
            doubted = [len(rows) - 1]
        for row in (foot[at - start] for at in doubted):
            if self._label(row, foot) is None:
                self._stays(row, "may sum up the rows above, but its numbers do not prove that")
        return [foot[at - start] for at in found]

    def _by_labels(self, foot: Sequence[Row]) -> list[Row]:
        first = len(foot)
        while first > 1 and self._label(foot[first - 1], foot[: first - 1]) is not None:
            first -= 1
        while first < len(foot) and not self._is_as_labelled(foot[first], foot[first - 1]):
            self._stays(foot[first], "is labelled as a total or another summary, but has other numbers")
            first += 1
        return list(foot[first:])

    def _label(self, row: Row, others: Sequence[Row]) -> int | None:
        """The column where the row has a label such as Total, which no other row has there."""
        for column in filled(row)[:3]:
            label = row.cells[column]
            rest = (other for other in chain(self.top, others) if other.number != row.number)
            if summaries.names_a_statistic(label) and all(other.cells[column:][:1] != [label] for other in rest):
                return column
        return None

    def _is_as_labelled(self, row: Row, last: Row) -> bool:
        label = self._label(row, [])
        assert label is not None
        if label in self.numeric:
            return True
        columns = [column for column in filled(row) if numbers.marks_of(row.cells[column])][:3]
        for column in columns:
            above = [cells[column] for cells in self.data(last) if column < len(cells)]
            if not summaries.sums_up(row.cells[label], row.cells[column], above):
                return False
        return bool(columns)

    def _stays(self, row: Row, doubt: str) -> None:
        self.remarks.append(f"Line {row.line} {doubt}, so it stays. To leave it out, give --skip {row.line}.")
