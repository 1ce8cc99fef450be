"""Which of a plan's settings each row of a table is in. A cell matches a level by its value, so 0.10 is 0.1."""

import math
from collections.abc import Collection, Mapping, Sequence

from ascientist.errors import InputError
from ascientist.experiments.tables import trial_columns as columns
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_values import written_number
from ascientist.lab.factors import Level, level_text
from ascientist.lab.tables import numbers, wording

_TRUTHS = {True: ("true", "yes", "wahr", "vrai", "1", "1.0"), False: ("false", "no", "falsch", "faux", "0", "0.0")}
_NOTHING = ("", "null", "none", "nan", "na")
_ROUNDING = 1e-7  # as when 0.1 was stored in 32 bits


def factor_column(table: GivenTable, factor: str, levels: Sequence[Level], notices: list[str]) -> int:
    """The column with the factor's name, or else the only one that holds all its levels, if those are names."""
    found = columns.titles_for(factor, table.cells.written)
    at = columns.column(table, factor, found, "Give the factor one of those names in the plan.")
    if at is not None:
        return at
    if levels and all(isinstance(level, str) for level in levels):
        wanted = {columns.plain(str(level)) for level in levels}
        holding = [
            at for at in range(len(table.cells.names)) if wanted <= set(map(columns.plain, set(table.texts(at))))
        ]
        if len(holding) == 1:
            notices.append(f'The levels of {factor} were found in the column "{table.cells.names[holding[0]]}".')
            return holding[0]
    raise InputError(
        f"{columns.no_column(table, factor)} Each factor of the plan is a column, with a level in each row."
    )


def places_among(
    table: GivenTable, factor: str, cells: Collection[str], levels: Sequence[Level], decimal: str | None
) -> dict[str, int]:
    """The place of the level that each cell stands for. Raises InputError where the decimal mark would decide it."""
    readings = [_places(cells, levels, mark) for mark in decimal or numbers.MARKS]
    most = max(len(set(reading.values())) for reading in readings)
    best, *others = sorted((each for each in readings if len(set(each.values())) == most), key=len, reverse=True)
    for cell, place in (pair for other in others for pair in other.items()):
        if best.get(cell) != place and numbers.is_ambiguous(cell):
            raise InputError(
                f'{table.name}: the {factor} "{cell}" may have three decimals or be over a thousand. '
                'Say which mark is the decimal one, with --decimal "." or --decimal ",".'
            )
        best.setdefault(cell, place)
    return best


def _places(cells: Collection[str], levels: Sequence[Level], mark: str) -> dict[str, int]:
    exact = {level_text(level): place for place, level in enumerate(levels) if isinstance(level, str)}
    places = {}
    for cell in cells:
        if cell in exact:
            places[cell] = exact[cell]
            continue
        value = numbers.value_of(written_number(cell), mark)
        equal = [place for place, level in enumerate(levels) if _is_number(level) and level == value]
        alike = equal or [place for place, level in enumerate(levels) if _is_like(cell, value, level)]
        if len(alike) == 1:
            places[cell] = alike[0]
    return places


def _is_number(level: Level) -> bool:
    return type(level) in (int, float)


def _is_like(cell: str, value: float | None, level: Level) -> bool:
    if isinstance(level, bool):
        return cell.casefold() in _TRUTHS[level]
    if level is None:
        return cell.casefold() in _NOTHING
    if isinstance(level, str):
        return columns.plain(cell) == columns.plain(level)
    return value is not None and not value.is_integer() and math.isclose(value, level, rel_tol=_ROUNDING)


def levels_of(table: GivenTable, cells: Sequence[str], decimal: str | None, exact: bool = True) -> list[Level]:
    """The levels that these cells hold, in their order: numbers or true and false if all are, and otherwise names.

    With `exact`, 3.1 beside 3.10 shows that they are names.
    """
    if all(cell.casefold() in ("true", "false") for cell in cells):
        return list(dict.fromkeys(cell.casefold() == "true" for cell in cells))
    mark = decimal or numbers.decimal_mark(cells, (), table.cells.separator)[0]
    values = [value for cell in cells if (value := numbers.value_of(cell, mark)) is not None and math.isfinite(value)]
    if len(set(values) if exact else values) < len(cells):
        return list(cells)
    return [int(value) if value.is_integer() else value for value in dict.fromkeys(values)]


def passed_over(table: GivenTable, what: str, lines: Mapping[str, Collection[int]]) -> str:
    """A notice of the rows with each label. Where they are many, it gives their number in place of their lines."""
    every = {line for own in lines.values() for line in own}
    if len(wording.runs(every)) > 30 or len(lines) > 30:
        return f"Skipped {len(every):,} {table.cells.noun}s of what is no {what}: {wording.names(lines)}."
    listed = (f"{wording.names([label])} ({table.lines(own)})" for label, own in lines.items())
    return f"Skipped what is no {what}: {'; '.join(listed)}."


def lacking(table: GivenTable, factor: str, levels: Sequence[Level], strangers: Collection[str]) -> str:
    """The error for levels of the plan that no row has."""
    others = f" It also has {wording.names(strangers)}." if strangers else ""
    return (
        f"{table.name} has no rows of the plan's conditions where {factor} is "
        f"{wording.names(list(map(level_text, levels)))}.{others} Add them, or correct the levels in the plan."
    )
