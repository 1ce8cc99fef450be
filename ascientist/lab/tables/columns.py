"""What each column of a table holds, from all of its rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import islice

from ascientist.lab.tables import numbers
from ascientist.lab.tables.grids import Row

_BLOCK_CELLS = 5_000
_FEWEST_BLOCK_ROWS = 40
_MOST_WORDS = 50  # a column with more kinds of word is text, and is no longer looked at closely
_SHAPE = str.maketrans("012345678\x01", "9999999990")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)([.,]00?)?")
_NOT_LABELS = re.compile(r"true|false|[09]{1,4}[-./][09]{1,2}[-./][09]{1,4}.*", re.IGNORECASE)


class Column:
    """Cells are counted by their shape, in which each digit but a leading zero is a 9, so that memory stays small."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.numbers: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        self.gaps: set[str] = set()  # the cells that may be gaps, as they are written
        self.first_line: dict[str, int] = {}  # of each shape
        self.padded = False  # whether a word has spaces around it

    @property
    def is_surely_text(self) -> bool:
        return len(self.words) > _MOST_WORDS

    @property
    def holds_labels(self) -> bool:
        """Whether it has words that are neither dates nor true and false."""
        return any(not _NOT_LABELS.fullmatch(word.strip()) for word in self.words)

    def see(self, cells: Sequence[str], lines: Sequence[int], gaps: Set[str]) -> None:
        if self.is_surely_text:
            distinct = set(cells)
            self.gaps |= {cell for cell in distinct if cell.strip() in gaps}
            self.padded = self.padded or any(cell != cell.strip() for cell in distinct - self.gaps)
            return
        if found := gaps & set(cells):  # before their digits are lost, as those of -999 would be
            self.gaps |= found
            cells = ["" if cell in found else cell for cell in cells]
        shapes = _shapes(cells)
        for shape, times in Counter(shapes).items():
            if shape.strip() in gaps and not numbers.marks_of(shape):
                self.gaps.update(filter(None, [shape]))
                continue
            if shape not in self.first_line and not self.is_surely_text:
                self.first_line[shape] = lines[shapes.index(shape)]
            if numbers.marks_of(shape):
                self.numbers[shape] += times
            else:
                self.padded |= shape != shape.strip()
                if shape in self.first_line:
                    self.words[shape] += times


def survey(names: Sequence[str], rows: Iterator[Row], declared_gaps: Collection[str] | None) -> list[Column]:
    gaps = numbers.GAPS if declared_gaps is None else _spellings(declared_gaps)
    columns = [Column(name) for name in names]
    while block := list(islice(rows, max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(names)))):
        lines = [row.line for row in block]
        for column, cells in zip(columns, zip(*(row.cells for row in block), strict=True), strict=True):
            column.see(cells, lines, gaps)
    return columns


def _spellings(declared_gaps: Collection[str]) -> Set[str]:
    """A code such as -99 is saved as -99.0 or -99,00 among decimals. With three zeros it could be thousands."""
    gaps = {"", *map(str.strip, declared_gaps)}
    codes = [found[1] for gap in gaps if (found := _WHOLE_NUMBER.fullmatch(gap))]
    codes += [code.replace("-", "\N{MINUS SIGN}") for code in codes]
    endings = ["", *(mark + "0" * zeros for mark in numbers.MARKS for zeros in (1, 2, 4, 5, 6))]
    return gaps | {code + ending for code in codes for ending in endings}


def _shapes(cells: Sequence[str]) -> list[str]:
    """All at once, which is many times faster than one by one."""
    joined = "\0".join(["", *cells])
    if joined.count("\0") > len(cells):
        joined = "\0".join(["", *(cell.replace("\0", "") for cell in cells)])
    for before in "\0- ":
        joined = joined.replace(f"{before}0", f"{before}\x01")
    return joined.translate(_SHAPE).split("\0")[1:]
