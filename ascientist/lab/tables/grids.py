"""The rows of a delimited file or of a sheet, as text, before anything is known of a header."""

import csv
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple, Protocol

from ascientist.lab.tables import numbers, wording
from ascientist.lab.tables.formats import MODULES, ending_of, open_text, settled_encoding
from ascientist.lab.tables.options import NO_SEPARATOR, Options, TableError

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 50_000
_LONGEST_CELL = 2**24


class Row(NamedTuple):
    number: int  # from 0, as pandas counts rows to skip
    line: int  # from 1, as an editor shows it; a cell may span several
    cells: list[str]


class Grid(Protocol):
    @property
    def separator(self) -> str: ...

    @property
    def notices(self) -> list[str]: ...

    def rows(self) -> Iterator[Row]: ...


class MisfitDialect(TableError):
    """The file may yet be read with another rule for quotes."""


@dataclass(frozen=True)
class Delimited:
    path: Path
    encoding: str
    separator: str
    quote: str = '"'  # empty where quotes are part of the text
    escape: str = ""
    spaced: bool = False  # whether spaces follow the separators
    strict: bool = True  # otherwise text may follow a closing quote, and no cell may span lines
    notices: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        line = 1
        with open_text(self.path, self.encoding) as file:
            reader = csv.reader(
                file,
                delimiter=self.separator,
                quotechar=self.quote or None,
                quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                escapechar=self.escape or None,
                skipinitialspace=self.spaced,
                strict=self.strict,
            )
            try:
                for number, cells in enumerate(reader):
                    if not self.strict and (reader.line_num > line or (cells and cells[-1].endswith(("\r", "\n")))):
                        raise csv.Error
                    yield Row(number, line, cells)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise MisfitDialect(
                    f"Line {line}: its quotes do not pair up. Close the quote, and double those inside text."
                ) from error

    def first_row_ends_with(self, ending: str) -> bool:
        following = [row.line for row in islice(self.rows(), 1, 2)]
        with open_text(self.path, self.encoding) as file:
            *_, last = islice(file, following[0] - 1 if following else None)
        return last.endswith(ending)


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: list[list[str]]
    notices: list[str] = field(default_factory=list)
    separator: str = ","  # a workbook's own numbers have a decimal point, as a comma-separated file's do

    def rows(self) -> Iterator[Row]:
        return (Row(number, number + 1, cells) for number, cells in enumerate(self.cells))


def dialects(path: Path, options: Options) -> list[Delimited]:
    """The ways to read a delimited file, the likeliest first. They differ in their rules for quotes."""
    from clevercsv import Detector

    encoding, notices = settled_encoding(path, options)
    sample, announced = _sample(path, encoding)
    declared = options.separator or announced or (" " if _is_aligned(sample) else None)
    found = Detector().detect("".join(sample), delimiters=[declared] if declared else _candidates(path, sample))
    separator = declared or (found and found.delimiter) or ","
    if not declared and sample and separator not in sample[0] and all(map(numbers.marks_of, sample[1:])):
        separator = NO_SEPARATOR  # one column of numbers with decimal commas
    if separator == " " and not options.separator and ending_of(path) == ".csv":
        notices.append("Its cells were split at spaces. If it has one column, give --separator none.")
    spaced = separator == " " or any(f"{separator} " in line for line in sample)
    usual = Delimited(path, encoding, separator, spaced=spaced, notices=notices)
    ways = [usual]
    if found and found.quotechar == "'":
        ways.append(replace(usual, quote="'"))
    if found and found.escapechar == "\\":
        ways.append(replace(usual, escape="\\"))
    if separator in ("\t", NO_SEPARATOR):
        notice = "Its quotes do not pair up, so they were read as part of the text."
        ways.append(replace(usual, quote="", notices=[*notices, notice]))
    return [*ways, replace(usual, strict=False)]


def _sample(path: Path, encoding: str) -> tuple[list[str], str | None]:
    """The first lines but for comments, and the separator that a line such as Excel's "sep=;" announces."""
    sample: list[str] = []
    announced = None
    with open_text(path, encoding) as file:
        for line in islice(filter(str.strip, file), _SAMPLE_LINES):
            if not sample and "\0" in line:
                raise TableError("It is not a text file. Check its ending, or give its --encoding.")
            if not sample and (found := re.match(r'"?sep=([^"\r\n])', line)):
                announced = found[1]
            elif not line.startswith(("# ", "```")):
                sample.append(line.replace("\0", "").rstrip("\r\n") + "\n")
            if len(sample) > 2 and sum(map(len, sample)) > _SAMPLE_CHARACTERS:
                break
    return sample, announced


def _candidates(path: Path, sample: list[str]) -> list[str]:
    """Where tabs or semicolons cut all lines alike, commas are decimal marks or text, however regular they are."""
    if ending_of(path) in (".tsv", ".tab") and any("\t" in line for line in sample):
        return ["\t"]
    for separator in "\t;":
        counts = {line.count(separator) for line in sample}
        if len(counts) == 1 and counts != {0} and len(sample) > 1:
            return [separator]
    return _SEPARATORS


def _is_aligned(sample: list[str]) -> bool:
    """Whether spaces part the cells: most lines have as many, with a number among them, and no other separator."""
    rows = [line.split() for line in sample[1:] if not line.startswith("#")]
    if not rows or any(re.search(r"[;|\t]|(?<!\d),|,(?!\d)", line) for line in sample[-max(1, len(sample) - 3) :]):
        return False
    if re.search(r"\D,|,\D", sample[0].strip()) and sample[0].count(",") == sample[-1].count(","):
        return False
    width = mode(map(len, rows))
    regular = [row for row in rows if len(row) == width and any(map(numbers.marks_of, row))]
    has_whole_numbers = all(numbers.marks_of(cell) for row in regular for cell in row if "," in cell)
    return width > 1 and len(sample[0].split()) > 1 and has_whole_numbers and len(regular) > 0.6 * len(rows)


def sheets(path: Path, options: Options) -> list[Sheet]:
    """The declared sheet, or all that are not empty. A formula gives its last saved result."""
    import pandas as pd

    import_module(MODULES["workbook"])
    with pd.ExcelFile(path, engine="calamine") as workbook:
        names = workbook.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise TableError(f'It has no sheet "{options.sheet}". Give --sheet one of {wording.names(names)}.')
        found = []
        for name in names if options.sheet is None else [options.sheet]:
            with warnings.catch_warnings():  # pandas leaves that option out, and has no use for merged cells
                warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
                values = pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False).to_numpy().tolist()
            if values:
                cells = [list(map(_as_written, row)) for row in values]
                found.append(Sheet(name, cells, _merged(workbook.book, name)))
    return found


def _merged(book: Any, name: str) -> list[str]:
    rows = [row + 1 for first, last in _merged_ranges(book, name) for row in range(first[0] + 1, last[0] + 1)]
    notice = f"On {wording.lines(rows)}, cells are merged with those above, and were read as gaps. Fill them in."
    return [notice] if rows else []


def _merged_ranges(book: Any, name: str) -> Any:
    """Gives the corners of a sheet's merged cells. python-calamine cannot find those of an OpenDocument file."""
    calamine = import_module(MODULES["workbook"])
    if not hasattr(calamine, "MergedCellsNotSupported"):  # before 0.12, which a bundle may have pinned
        return book.get_sheet_by_name(name).merged_cell_ranges or []
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        return []


def _as_written(value: Any) -> str:
    if isinstance(value, float):
        text = "" if value != value else repr(value)  # a cell with an error comes as NaN
        return f"{text}0" if numbers.is_ambiguous(text) else text
    return str(value)
