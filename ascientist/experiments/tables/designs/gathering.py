"""Gathers the cells that a plan needs into one frame, whatever the table's layout."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.experiments.tables import trial_table, trial_values
from ascientist.experiments.tables.designs import levels
from ascientist.experiments.tables.designs.source import Source
from ascientist.experiments.tables.given_tables import text_of
from ascientist.experiments.tables.spellings import Spellings, spelling_notices
from ascientist.experiments.tables.trial_layouts import Measurement, Wanted, measurements
from ascientist.experiments.tables.trial_states import without_unfinished
from ascientist.experiments.tables.trial_summaries import without_summaries
from ascientist.lab.factors import Level, in_words
from ascientist.lab.tables import numbers, summaries
from ascientist.records.plans.plan import Metric
from ascientist.text import one_line

_ANY_NUMBER = Metric(better="higher")
_LAST_ROWS = 12
# What the frame calls the fields of a Measurement.
_COLUMNS = {
    **dict.fromkeys(("condition", "name", "metric", "cell"), object),
    **dict.fromkeys(("line", "setting"), np.intp),
    "repeat": object,
}


def gather(source: Source, wanted: Wanted, repeats: int | None = None, named: bool = True) -> pd.DataFrame:
    """A row for each cell, with its `condition`, `metric`, `setting`, `name`, `repeat`, `line` and `row` of the table.

    `name` is that of its observation, and is empty if the table has none. `repeats` is the column of seeds, where
    the names are those of items or rows.
    """
    table, notices = source.table, source.notices
    found, strangers = trial_table.of_the_plan(table, measurements(table, wanted, notices), wanted, [])
    if strangers:
        notices.append(levels.passed_over(table, "condition of the plan", strangers))
    if source.plan.factors or repeats is not None or not named:
        found = _placed(source, found, repeats, named)
    _check_presence(source, wanted, found, strangers)
    if table.unit == "trial":
        found = trial_table.with_seeds_alike(found)
    found = without_unfinished(table, found, notices)
    if any(each.seed for each in found) or not wanted.seedless:
        trial_table.check_seeds(table, found)
        if not source.declared.options.keeps_other_rows:
            found = without_summaries(table, found, notices)
    elif not source.declared.options.keeps_other_rows:
        _check_last_rows(source, {each.line for each in found})
    frame = pd.DataFrame(
        {
            title: pd.Series(np.fromiter(map(itemgetter(at), found), kind, len(found)), dtype=kind)
            for at, (title, kind) in enumerate(_COLUMNS.items())
        }
    )
    return frame.assign(row=np.searchsorted(table.cells.lines, frame["line"]))


def levels_in_table(source: Source, factor: str) -> list[Level]:
    """All that the table has of a factor, but for a row that sums up the others, such as a last row of means."""
    table, options = source.table, source.declared.options
    at = levels.factor_column(table, factor, [], [])
    cells = dict(zip(table.cells.lines, table.texts(at), strict=True))
    distinct = [cell for cell in dict.fromkeys(cells.values()) if cell]
    if 0 < len(cells) <= summaries.MOST_ROWS * 10 and source.plan.design.kind != "items":
        wanted = source.wanted(source.plan.metrics, at, [], seedless=False)
        try:
            found, _ = trial_table.of_the_plan(table, measurements(table, wanted, []), wanted, [])
        except InputError:  # it holds predictions, or has a fault that is named when it is read
            found = []
        found = [each for each in found if each.seed]
        if found and not options.keeps_other_rows:
            kept = without_summaries(table.of_units(factor), found, source.notices)
            distinct = list(dict.fromkeys(each.seed for each in kept))
    if not distinct:
        raise InputError(f'{table.name} has no level in its column "{factor}". Fill it in.')
    source.notices.append(f"The {len(distinct):,} levels of {factor} were taken from the table.")
    return levels.levels_of(table, distinct, options.decimal)


def numbers_in(source: Source, frame: pd.DataFrame, metrics: Mapping[str, Metric]) -> NDArray[np.float64]:
    """The frame's cells as numbers. Raises InputError for one that is none, or that its metric cannot have."""
    table, decimal = source.table, source.declared.options.decimal
    has_commas = table.cells.separator != "," or any("," in cell for cell in frame["cell"] if isinstance(cell, str))
    marks = {}
    if has_commas and not decimal:
        found = (Measurement("", "", *each) for each in zip(frame["metric"], frame["cell"], frame["line"], strict=True))
        marks = trial_values.decimal_marks(table, found, source.notices)
    values = np.empty(len(frame))
    for name, places in frame.groupby("metric", sort=False).indices.items():
        metric, mark = metrics.get(name, _ANY_NUMBER), decimal or marks.get(name, ".")
        cells, lines = frame["cell"].to_numpy()[places], frame["line"].to_numpy()[places]
        values[places] = read = trial_values.values_of(table, name, cells, lines, mark, metric)
        source.notices += trial_values.shares_for_percentages(name, metric, read)
        if metric.binary and len(odd := np.flatnonzero(~np.isin(read, (0, 1)))):
            raise InputError(
                f"{table.place(lines[odd[0]])}: {name} is {read[odd[0]]:g}, and the plan says that it is binary. "
                'Give 0 or 1, or remove "binary".'
            )
    return values


def cells_of(source: Source, frame: pd.DataFrame, column: int) -> NDArray[Any]:
    """For each row of the frame, its cell in another column of the table."""
    rows = source.table.cells.rows
    return np.fromiter((rows[row][column] for row in frame["row"]), dtype=object, count=len(frame))


def labels_of(source: Source, frame: pd.DataFrame, column: int) -> NDArray[Any]:
    """The same as text. Raises InputError for a gap."""
    labels = np.array(source.table.texts(column), dtype=object)[frame["row"].to_numpy()]
    if (gaps := pd.Series(labels, dtype=object).isin(numbers.SURE_GAPS).to_numpy()).any():
        line = frame["line"].iloc[gaps.argmax()]
        raise InputError(
            f'{source.table.place(line)} has no "{source.table.cells.names[column]}". Fill it in, also where cells '
            f"were merged, or leave the row out with --skip {line}."
        )
    if Spellings(pd.unique(labels)).differ:
        source.notices += spelling_notices([source.table.cells.names[column]])
    return np.asarray(labels)


def where(source: Source, setting: int) -> str:
    """The end of a sentence about one setting."""
    return f" where {one_line(in_words(source.plan.settings()[setting]))}" if source.plan.factors else ""


def _placed(source: Source, found: Sequence[Measurement], repeats: int | None, named: bool) -> list[Measurement]:
    """With their settings and repeats, and without those at a level that the plan does not have."""
    table = source.table
    row_of = {line: row for row, line in enumerate(table.cells.lines)}
    settings = dict.fromkeys((row_of[each.line] for each in found), 0)
    trials = {each.line for each in found if _may_be_a_trial(each)} if source.plan.factors else set()
    for factor, known in source.plan.factors.items():
        cells = table.texts(levels.factor_column(table, factor, known, source.notices))
        places = levels.places_among(
            table, factor, {cells[row] for row in settings}, known, source.declared.options.decimal
        )
        strangers: dict[str, list[int]] = defaultdict(list)
        for row in settings:
            if cells[row] not in places:
                strangers[cells[row]].append(table.cells.lines[row])
        if blank := [line for line in strangers.get("", ()) if line in trials]:
            raise InputError(
                f"{table.place(blank[0])} has no {factor}. Fill it in, also where cells were merged, "
                f"or leave the row out with --skip {blank[0]}."
            )
        if lacking := [level for place, level in enumerate(known) if place not in set(places.values())]:
            raise InputError(levels.lacking(table, factor, lacking, strangers))
        if strangers:
            source.notices.append(levels.passed_over(table, f"level of {factor} in the plan", strangers))
        settings = {row: at * len(known) + places[cells[row]] for row, at in settings.items() if cells[row] in places}
    seeds = [""] * len(row_of) if repeats is None else table.texts(repeats)
    spellings = trial_table.seed_spellings(seeds)
    return [
        Measurement(label, name if named else "", metric, cell, line, settings[row], spellings[seeds[row]])
        for label, name, metric, cell, line, _, _ in found
        if (row := row_of[line]) in settings
    ]


def _may_be_a_trial(found: Measurement) -> bool:
    return found.cell not in (None, "") and (found.seed.isdigit() or not summaries.names_a_statistic(found.seed))


def _check_presence(
    source: Source, wanted: Wanted, found: Sequence[Measurement], strangers: dict[str, list[int]]
) -> None:
    """Raises InputError unless every condition has each metric in every setting."""
    table, present = source.table, {(each.label, each.metric, each.setting) for each in found}
    for condition, metrics in wanted.metrics_of.items():
        if metrics and all(label != condition for label, _, _ in present):
            fix = trial_table.misspelt(table, condition, strangers) or "Add them, or take it out of the plan."
            raise InputError(f"{table.name} has no rows of {condition}. {fix}".strip())
        for metric in metrics:
            for setting in range(len(source.plan.settings())):
                if (condition, metric, setting) not in present:
                    raise InputError(
                        f"{table.name} has no {metric} of {condition}{where(source, setting)}. Every condition needs "
                        "each metric in every setting: add it, or take the level or the condition out of the plan."
                    )


def _check_last_rows(source: Source, lines: set[int]) -> None:
    """Where rows have no names, a word such as Mean in any column may mark one that sums up the others."""
    table = source.table
    for row, line in list(zip(table.cells.rows, table.cells.lines, strict=True))[-_LAST_ROWS:]:
        for column, word in enumerate(map(text_of, row if line in lines else ())):
            is_level = table.cells.names[column] in source.plan.factors
            if summaries.names_a_statistic(word) and not is_level and table.texts(column).count(word) == 1:
                raise InputError(
                    f'{table.place(line)}: "{word}" may mark a summary of the rows above. '
                    f"Give --skip {line} if it does, or --skip 0 if the row is data."
                )
