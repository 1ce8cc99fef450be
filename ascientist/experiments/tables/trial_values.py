"""Reads the cells of a table of trials as numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ascientist.errors import InputError
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_layouts import Measurement
from ascientist.lab.tables import numbers
from ascientist.records.plans.plan import Metric
from ascientist.text import one_line

_WORDS = {"true": 1.0, "yes": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "no": 0.0, "falsch": 0.0, "faux": 0.0}
_PLAIN = {mark: re.compile(f"-?[0-9]+([{mark}][0-9]+)?") for mark in numbers.MARKS}
_LARGEST = 1e149
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def written_number(cell: Any) -> str:
    """Without full-width forms, a spreadsheet's apostrophe, or an accountant's brackets for the minus."""
    text = "" if cell is None else str(cell).translate(_FULL_WIDTH).strip().removeprefix("'")
    return f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text


def is_missing(cell: Any) -> bool:
    text = written_number(cell)
    return text in numbers.GAPS and (text == "#N/A" or not text.startswith("#"))


def decimal_marks(table: GivenTable, found: Iterable[Measurement], notices: list[str]) -> dict[str, str]:
    """Each metric's decimal mark. Raises InputError where no number shows it."""
    first_lines: dict[str, dict[str, int]] = defaultdict(dict)
    for each in found:
        if isinstance(each.cell, str):
            first_lines[each.metric].setdefault(written_number(each.cell), each.line)
    shown = {mark for cells in first_lines.values() for mark in numbers.marks_shown(cells)}
    marks = {}
    for metric, cells in first_lines.items():
        marks[metric], known = numbers.decimal_mark(cells, shown, table.cells.separator)
        if known == "unknown":
            cell = next(filter(numbers.is_ambiguous, cells))
            raise InputError(
                f'{table.place(cells[cell])}: "{cell}" may have three decimals or be over a thousand. '
                'Say which mark is the decimal one, with --decimal "." or --decimal ",".'
            )
        if known == "likely":
            notices.append(numbers.decimal_notice(metric, cells, marks[metric]))
    return marks


def values_of(
    table: GivenTable, name: str, cells: Iterable[Any], lines: Iterable[int], decimal: str, metric: Metric
) -> list[float]:
    """As `value_of` gives them, and many times faster where a cell is a plain number in the metric's range."""
    low, high = metric.range or (None, None)
    low, high = -_LARGEST if low is None else low, _LARGEST if high is None else high
    values = []
    for cell, line in zip(cells, lines, strict=True):
        value = cell if isinstance(cell, float) else math.nan
        if isinstance(cell, str) and _PLAIN[decimal].fullmatch(cell):
            value = float(cell.replace(",", "."))
        if not low <= value <= high:
            value = value_of(table, Measurement("", "", name, cell, line), decimal, metric)
        values.append(value)
    return values


def shares_for_percentages(name: str, metric: Metric, values: Sequence[float]) -> Iterator[str]:
    if metric.range == (0, 100) and values and max(values) <= 1:
        yield (
            f"No value of {name} is above 1, though its range goes to 100. A workbook stores 87% as 0.87: "
            "if these are shares, give the range as [0, 1], and min_effect on that scale."
        )


def value_of(table: GivenTable, found: Measurement, decimal: str, metric: Metric) -> float:
    place, text = table.place(found.line), written_number(found.cell)
    if is_missing(found.cell):
        raise InputError(
            f"{place} has no value for {found.metric}. "
            f"Give the value that a failure counts as, or --skip {found.line} if it is no trial."
        )
    low, high = metric.range or (None, None)
    if text.lower() in _WORDS:
        value: float | None = _WORDS[text.lower()]
    elif isinstance(found.cell, int | float):
        value = float(found.cell) if abs(found.cell) < 1e150 else math.inf
    else:
        decimal = decimal if isinstance(found.cell, str) else "."
        in_points = high is not None and high > 1  # otherwise 87% is how a spreadsheet shows 0.87
        value = numbers.value_of(text.removesuffix("%") if in_points else text, decimal)
    if value is None or not abs(value) < 1e150:
        raise InputError(
            f'{place}: "{one_line(text)[:40]}" is not a number with the decimal mark "{decimal}". '
            f"Correct {found.metric}, or leave a row that is no trial out with --skip."
        )
    if (low is not None and value < low) or (high is not None and value > high):
        raise InputError(
            f"{place}: {found.metric} is {value:g}, outside the plan's range [{low}, {high}]. Correct it or the range."
        )
    return value
