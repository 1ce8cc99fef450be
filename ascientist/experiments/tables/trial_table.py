"""Reads a table of trials as spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ascientist.errors import InputError, suggest
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Trials
from ascientist.text import one_line, read_text

MAX_MB = 50
HEADER_LINES = 50  # the header is looked for among so many
_WORDS = {"true": 1.0, "yes": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "no": 0.0, "falsch": 0.0, "faux": 0.0}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "<na>", "none", "null", "-", "\N{EN DASH}", "\N{EM DASH}"}
# In place of a condition or a seed, these mark a summary, or the header again.
_SUMMARY = re.compile(r"(grand )?(total|sum|summe|gesamt|mean|average|avg|median|sd|std|mittelwert|seed):?", re.I)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_OTHER_MARK = {".": ",", ",": "."}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a thousand and more, or a number with three decimals


@dataclass
class GivenTable:
    """Cells as they were given. `places` names each record for an error message."""

    name: str
    header: list[str]
    records: list[Sequence[Any]]
    places: list[str]
    delimiter: str = ","


def read_table(path: Path) -> GivenTable:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save its sheet of trials as CSV.")
    text = read_text(path, MAX_MB)
    top = "\n".join(text.split("\n", HEADER_LINES)[:HEADER_LINES])
    try:
        for delimiter in ",;\t| ":
            for number, line in enumerate(top.split("\n")):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if {"condition", "seed"} <= set(map(_plain, cells)):
                    return _table(path, text.split("\n", number)[-1], number, delimiter)
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Look for a quote that is not closed.") from error
    raise InputError(f'{path} has no header with the columns "condition" and "seed". Add them, then the metrics.')


def _table(path: Path, text: str, skipped: int, delimiter: str) -> GivenTable:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    table = GivenTable(str(path), next(reader), [], [], delimiter)
    for cells in reader:
        place = f"{path} line {reader.line_num + skipped}"
        if any(cell.strip() for cell in cells[len(table.header) :]):
            raise InputError(
                f"{place} has more cells than the header. With decimal commas, save the table with semicolons."
            )
        table.records.append(cells)
        table.places.append(place)
    return table


def as_table(rows: Any) -> GivenTable:
    """Takes the cells of a DataFrame, or of a list of dicts."""
    if hasattr(rows, "to_dict") and hasattr(rows, "reset_index"):
        rows = rows.reset_index(drop=not any(rows.index.names)).to_dict("records")
    records: list[Any] = list(rows) if isinstance(rows, Iterable) else [None]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("The trials must be a path, a DataFrame or a list of dicts, one for each condition and seed.")
    header = list(dict.fromkeys(key for record in records for key in record))
    cells: list[Sequence[Any]] = [[record.get(key) for key in header] for record in records]
    return GivenTable("The table", list(map(str, header)), cells, [f"Row {n}" for n in range(1, len(cells) + 1)])


def checked_trials(table: GivenTable, plan: Plan, decimal: str | None = None) -> Trials:
    """Reads the values that the plan's claims need, once every claim has each of its conditions on each of its seeds.

    Nothing is dropped to make that so: leaving out the trials that failed would bias the result.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark is "." or ",", not "{decimal}".')
    needed: dict[str, dict[str, None]] = {name: {} for name in plan.conditions}
    for claim in plan.claims:
        for name in claim.compared():
            needed[name] |= dict.fromkeys(claim.measured())
    metrics = list(dict.fromkeys(metric for named in needed.values() for metric in named))
    if not table.records:
        raise InputError(f"{table.name} has no trials. Give one row for each condition and seed.")
    columns = {name: _column(table, name) for name in ("condition", "seed", *metrics)}
    marks = {m: decimal or _decimal_mark(table, m, [columns[other] for other in metrics]) for m in metrics}
    seeds: dict[str, int] = {}
    rows: dict[tuple[str, str], list[float]] = {}
    for index, place in enumerate(table.places):
        given, seed = (str(columns[name][index]).strip() for name in ("condition", "seed"))
        condition = _match(given, plan.conditions)
        is_note = condition is None and (seed.lower() in _MISSING or _SUMMARY.fullmatch(given))
        if is_note or _SUMMARY.fullmatch(seed):
            continue
        if condition is None:
            raise InputError(
                f'{place}: the plan has no condition "{one_line(given)[:60]}"; {suggest(given, plan.conditions)}'
            )
        if seed.lower() in _MISSING:
            raise InputError(f"{place} has no seed. Give the rows of one trial the same number or name.")
        seed = re.sub(r"^0*(\d+?)(?:[.,]0{1,2})?$", r"\1", seed).casefold()
        if (condition, seed) in rows:
            raise InputError(f"{place}: {condition} has the seed {seed} twice. Give each trial a seed of its own.")
        rows[condition, seed] = [_value(columns[m][index], marks[m], plan, m, place) for m in needed[condition]]
        seeds.setdefault(seed, len(seeds))
    _check_pairs(table, plan, rows)
    trials = Trials()
    for condition, own_metrics in needed.items():
        trials.add(
            condition, own_metrics, {seeds[seed]: row for (name, seed), row in rows.items() if name == condition}
        )
    return trials


def _check_pairs(table: GivenTable, plan: Plan, rows: Collection[tuple[str, str]]) -> None:
    """Raises InputError unless the conditions of each claim have the same seeds. A row is a condition and a seed."""
    for claim in plan.claims:
        wanted = dict.fromkeys(seed for name, seed in rows if name in claim.compared())
        for name in claim.compared():
            lacking = [seed for seed in wanted if (name, seed) not in rows]
            if len(lacking) == len(wanted):
                raise InputError(
                    f"{table.name} has no rows of {name} on the seeds of the claim's other conditions. "
                    "Trials are paired: give every condition the same seeds."
                )
            if lacking:
                more = " and others" if len(lacking) > 5 else ""
                raise InputError(
                    f"{table.name} has no row of {name} for the seed {', '.join(lacking[:5])}"
                    f"{more}. Add it with the value that a failure counts as; "
                    "or remove the seed from every condition, and say so when you report."
                )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip().lstrip("#\ufeff").strip()).casefold()


def _match(given: str, names: Iterable[str]) -> str | None:
    close = [name for name in names if name == given.strip()] or [n for n in names if _plain(n) == _plain(given)]
    return close[0] if len(close) == 1 else None


def _column(table: GivenTable, name: str) -> list[Any]:
    found = [index for index, title in enumerate(table.header) if title.strip() == name]
    found = found or [index for index, title in enumerate(table.header) if _plain(title) == _plain(name)]
    if not found:
        raise InputError(f'{table.name} has no column "{name}"; {suggest(name, filter(None, table.header))}')
    if len(found) > 1:
        raise InputError(f'{table.name} has the column "{name}" twice. Remove or rename one.')
    return [record[found[0]] if found[0] < len(record) else "" for record in table.records]


def _digits(cell: str) -> str:
    text = re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}%]", "", cell.translate(_FULL_WIDTH)).replace(
        "\N{MINUS SIGN}", "-"
    )
    return f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text


def _decimal_mark(table: GivenTable, metric: str, others: list[list[Any]]) -> str:
    """Finds the decimal mark from a number that shows it: in this column, or else in another metric's."""
    own = _column(table, metric)
    for column in (own, *others):
        for text in (_digits(cell) for cell in column if isinstance(cell, str)):
            marks = re.findall(r"[.,]", text)
            if marks and re.fullmatch(r"[-+\d.,eE]+", text) and not _EITHER.fullmatch(text):
                return str(marks[-1]) if marks.count(marks[-1]) == 1 else _OTHER_MARK[marks[-1]]
    usual = "," if table.delimiter == ";" else "."
    for cell, place in zip(own, table.places, strict=True):
        if isinstance(cell, str) and _EITHER.fullmatch(_digits(cell)) and usual not in cell:
            raise InputError(
                f'{place}: "{cell}" may have three decimals or be over a thousand. '
                'Say which mark is the decimal one, with --decimal "." or --decimal ",".'
            )
    return usual


def _value(cell: Any, decimal: str, plan: Plan, metric: str, place: str) -> float:
    text = str(cell).strip()
    if text.lower() in _MISSING:
        raise InputError(f"{place} has no value for {metric}. Give the value that a failure counts as.")
    low, high = plan.metrics[metric].range or (None, None)
    value = _WORDS.get(text.lower(), math.nan)
    if math.isnan(value):
        decimal = decimal if isinstance(cell, str) else "."
        digits, thousands = _digits(text), re.escape(_OTHER_MARK[decimal])
        whole = rf"(\d*|[1-9]\d{{0,2}}({thousands}\d{{2,3}})*{thousands}\d{{3}})"
        if re.fullmatch(rf"[-+]?(?=.?\d){whole}({re.escape(decimal)}\d*)?([eE][-+]?\d+)?", digits):
            value = float(re.sub(thousands, "", digits).replace(decimal, "."))
        if "%" in text and not (high and high > 1):  # a spreadsheet shows 0.87 as 87%
            value /= 100
    if not abs(value) < 1e150:
        raise InputError(f'{place}: "{text[:40]}" is not a number with the decimal mark "{decimal}". Correct {metric}.')
    if (low is not None and value < low) or (high is not None and value > high):
        raise InputError(
            f"{place}: {metric} is {value:g}, outside the plan's range [{low}, {high}]. Correct it or the range."
        )
    return value
