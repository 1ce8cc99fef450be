"""How a delimited table was saved, as the arguments with which pandas reads it rightly."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

SAMPLE_BYTES = 256 * 1024
_SAMPLE_LINES = 200
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_EITHER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # over a thousand, or a number with three decimals


@dataclass
class Dialect:
    is_table: bool  # whether nearly all its lines have the same several cells
    options: dict[str, Any] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def marked_encoding(start: bytes) -> dict[str, str]:
    return next(({"encoding": name} for mark, name in _MARKS if start.startswith(mark)), {})


def sniff(start: bytes) -> Dialect:
    """From the file's first SAMPLE_BYTES."""
    options: dict[str, Any] = marked_encoding(start)
    try:
        text = codecs.getincrementaldecoder(options.get("encoding", "utf-8"))().decode(start)
    except UnicodeDecodeError:
        options["encoding"], text = "cp1252", start.decode("cp1252", errors="replace")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)[:_SAMPLE_LINES]
    separator, agreeing, width = _separator(lines)
    dialect = Dialect(agreeing >= max(2, 0.9 * len(lines)), options)
    rows = list(csv.reader(lines, delimiter=separator))
    filled = [number for number, row in enumerate(rows) if 2 * sum(bool(cell.strip()) for cell in row) > width]
    first = next((number for number in filled if len(rows[number]) >= width - 1), 0)
    header, *body = [row for row in rows[first:] if any(cell.strip() for cell in row)] or [[]]
    options |= {"sep": separator} if separator != "," else {}
    options |= {"skiprows": first} if first else {}
    numbers = [cell.strip() for cell in header if _NUMBER.fullmatch(cell.strip())]
    if numbers and (len(numbers) == len(header) or any(set(number) & set(".,") for number in numbers)):
        options["header"], body = None, [header, *body]
    columns = _numeric(body[1]) & _numeric(body[2]) if len(body) > 2 and not _numeric(body[0]) else set()
    if columns and all(len(body[0]) > column and body[0][column].strip() for column in columns):
        dialect.doubts.append("its first row has words where the others have numbers, and may give units")
    if body and len(body[0]) > len(header) and not any(row[-1].strip() for row in body):
        options["index_col"] = False  # rows that end in a separator would shift every column
    if len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]):
        options["skipinitialspace"] = True
    _number_marks(body, dialect)
    return dialect


def _separator(lines: list[str]) -> tuple[str, int, int]:
    """The separator, the lines that agree on a number of cells, and that number."""

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 1))

    best = max("\t;|,", key=lambda separator: fit(separator)[0])  # in a tie, the comma is the decimal mark
    return (best, *fit(best)) if 4 * fit(best)[0] >= sum(bool(line.strip()) for line in lines) else (",", 0, 1)


def _numeric(row: list[str]) -> set[int]:
    return {column for column, cell in enumerate(row) if _NUMBER.fullmatch(cell.strip())}


def _number_marks(rows: list[list[str]], dialect: Dialect) -> None:
    def any_like(pattern: str, among: list[str]) -> bool:
        return any(re.fullmatch(pattern, cell) for cell in among)

    placed = [(column, cell.strip()) for row in rows for column, cell in enumerate(row)]
    cells = [cell for _, cell in placed]
    clear = [cell for cell in cells if not _EITHER.fullmatch(cell)]
    comma, point = any_like(r"-?\d[\d.\s']*,\d+", clear), any_like(r"-?\d[\d,\s']*\.\d+", clear)
    decimal, groups = (",", ". '") if comma and not point else (".", ", '")
    dialect.options |= {"decimal": ","} if decimal == "," else {}
    for mark in groups:
        grouped = rf"-?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+({re.escape(decimal)}\d+)?"
        if not any_like(grouped, cells):
            continue
        # pandas would take the mark out of a date such as 15.01.2024 too, so such columns are kept as text.
        digits = rf"\d+({re.escape(mark)}\d+)+"
        others = {column for column, cell in placed if re.fullmatch(digits, cell) and not re.fullmatch(grouped, cell)}
        apart = [cell for column, cell in placed if column not in others]
        if (comma or point or any_like(grouped, clear)) and any_like(grouped, apart):
            dialect.options["thousands"] = mark
            dialect.options |= {"dtype": dict.fromkeys(sorted(others), "str")} if others else {}
        else:
            dialect.doubts.append(f"in some numbers {mark!r} may mark thousands or decimals")
        return
