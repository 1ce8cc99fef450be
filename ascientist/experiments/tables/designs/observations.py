"""The rows of a design of observations, read as `data add` would read them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ascientist.errors import InputError
from ascientist.experiments.tables.given_tables import MAX_DESIGN_MB, check_file
from ascientist.experiments.tables.spellings import Spellings, spelling_notices
from ascientist.experiments.tables.trial_columns import titles_for
from ascientist.lab.designs.derived import BadFormula, with_derived
from ascientist.lab.tables import wording
from ascientist.lab.tables.cells import Cells
from ascientist.lab.tables.options import Options, TableError
from ascientist.lab.tables.reading import gap_values
from ascientist.lab.tables.settling import settle
from ascientist.records.plans.plan import Plan
from ascientist.text import one_line


def read_rows(given: Any, name: str, plan: Plan, options: Options) -> tuple[pd.DataFrame, list[str]]:
    """The table, with the plan's spelling of each column that it names, and the notices of how it was read."""
    try:
        rows, notices = _of_a_file(given, options) if isinstance(given, Path) else _of_records(given, options)
    except TableError as error:
        raise InputError(one_line(error.about(name))) from error
    if rows.empty:
        raise InputError(f"{name} has no rows. Give one for each observation.")
    titles = list(map(str, rows.columns))
    named = [*(column for claim in plan.claims for column in claim.columns()), plan.design.cluster]
    for column in dict.fromkeys(filter(None, named)):
        found = titles_for(column, titles)
        if len(found) > 1 or (found and f"{titles[found[0]]}.1" in titles):
            raise InputError(f'{name} has several columns that may be "{column}". Remove or rename all but one.')
        if found:
            titles[found[0]] = column
    rows = rows.set_axis(titles, axis=1)
    try:
        rows = with_derived(rows, plan.design.derive)
    except BadFormula as fault:
        raise InputError(f"{name}: {fault}") from fault
    in_doubt = [name for name in titles if name in named and Spellings(rows[name]).differ]
    return rows, notices + spelling_notices(in_doubt)


def _of_a_file(path: Path, options: Options) -> tuple[pd.DataFrame, list[str]]:
    check_file(path, MAX_DESIGN_MB)
    reading = settle(path, options)[0]
    if reading.doubts:
        raise TableError(" ".join(reading.doubts))
    return reading.frame(path), list(reading.notices)


def _of_records(given: Any, options: Options) -> tuple[pd.DataFrame, list[str]]:
    if isinstance(given, pd.DataFrame):
        rows = given.reset_index(drop=not any(given.index.names))
    else:
        records: list[Any] = list(given) if isinstance(given, Iterable) else [None]
        if not all(isinstance(record, Mapping) for record in records):
            raise InputError("The rows must be a path, a DataFrame or a list of dicts.")
        rows = pd.DataFrame(records)
    kept = Cells([], [[]] * len(rows), list(range(1, len(rows) + 1)), "row")
    kept.skip(options)
    rows = rows.iloc[[line - 1 for line in kept.lines]].reset_index(drop=True)
    if options.gaps:
        rows = rows.mask(rows.isin(gap_values(options.gaps))).infer_objects()
    if unknown := [name for name in options.text or () if name not in rows.columns]:
        raise TableError(f"It has no column {wording.names(unknown)} for --text.")
    for name in options.text or ():
        rows[name] = rows[name].map(str, na_action="ignore")
    return rows, kept.notices
