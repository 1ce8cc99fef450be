"""Turns a table of trials into single measurements, whether it is long, wide, or has a column for each seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ascientist.errors import InputError
from ascientist.experiments.tables import trial_columns as columns
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.lab.tables import numbers, wording

PREDICTION = "prediction"  # the column of what is yet to be scored, which is read as a metric's is
_NAME_IT = "Give the metric that column's name in the plan."
_JOINTS = ("_", ".", "/", ":")  # between a condition and a metric, in the title of a wide table's column


class Measurement(NamedTuple):
    label: str  # the condition, as the table has it
    seed: str
    metric: str
    cell: Any
    line: int
    setting: int = 0  # its place in `Plan.settings()`
    repeat: str = ""  # the seed, where `seed` names an item or a row


@dataclass(frozen=True)
class Wanted:
    """What the plan's claims need, and the columns that the researcher named."""

    metrics_of: dict[str, list[str]]  # by condition; none for one that no claim is about
    condition: str | None = None
    seed: str | None = None
    keys: tuple[str, ...] = ()  # the other columns that the plan's design reads, such as its factors
    seedless: bool = False  # whether those may tell the rows apart; with no column of seeds, each seed is then empty

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for named in self.metrics_of.values() for metric in named))

    @property
    def compared(self) -> list[str]:
        return [name for name, metrics in self.metrics_of.items() if metrics]

    def measures(self, title: str) -> bool:
        return any(columns.titles_for_metric(name, [title]) for name in self.metrics)

    def header_likeness(self, cells: Sequence[str]) -> int:
        names = [self.condition or "condition", self.seed or "seed", *self.metrics, *self.keys]
        return columns.header_likeness(cells, names, self.metrics_of)


def measurements(table: GivenTable, wanted: Wanted, notices: list[str]) -> list[Measurement]:
    seed = columns.named_column(table, "seed", wanted.seed)
    condition = columns.named_column(table, "condition", wanted.condition)
    if condition is None:
        if wide := _wide_columns(table, wanted):
            return list(_wide(table, wanted, wide, seed, notices))
        condition = _column_of_conditions(table, wanted, notices)
    if seed is not None:
        return list(_long(table, wanted, condition, seed, notices))
    by_seed = {at: found for at, title in enumerate(table.cells.written) if (found := columns.seed_of_title(title))}
    if len(by_seed) < 2 or any(columns.titles_for_metric(name, table.cells.written) for name in wanted.metrics):
        if wanted.seedless:
            return list(_long(table, wanted, condition, None, notices))
        raise no_seed(table)
    return list(_by_seed(table, wanted, condition, by_seed, notices))


def is_wide(table: GivenTable, wanted: Wanted) -> bool:
    """Whether each row holds all the conditions."""
    return columns.named_column(table, "condition", wanted.condition) is None and bool(_wide_columns(table, wanted))


def has_metric(table: GivenTable, conditions: Sequence[str], name: str) -> bool:
    """Whether the table names the metric: as a column, in the titles of a wide table, or in its column `metric`."""
    titles = table.cells.written
    named = [label for at in columns.titles_for("metric", titles) for label in set(table.texts(at))]
    return bool(columns.titles_for_metric(name, [*titles, *named])) or any(
        _joint_titles(condition, name, titles) for condition in conditions
    )


def no_seed(table: GivenTable) -> InputError:
    return InputError(f"{columns.no_column(table, 'seed')} Name the column that tells the trials apart with --seed.")


def _column_of_conditions(table: GivenTable, wanted: Wanted, notices: list[str]) -> int:
    """The column that holds every condition of the claims. Several will do if they agree on each row."""
    readings: dict[tuple[str | None, ...], int] = {}
    for at in range(len(table.cells.names)):
        labels = table.texts(at)
        known = columns.conditions_among(set(labels), wanted.metrics_of)
        if set(wanted.compared) <= set(known.values()):
            readings.setdefault(tuple(map(known.get, labels)), at)
    titles = [table.cells.names[at] for at in readings.values()]
    if len(titles) > 1:
        raise InputError(
            f"{table.name} has the plan's conditions in {wording.names(titles)}. Choose one with --condition."
        )
    if not titles:
        raise InputError(
            f'{table.name} has no column "condition", and {wording.names(wanted.compared)} of the plan are neither '
            f"in one column nor the names of columns. Name the column with --condition; it has "
            f"{wording.names(table.cells.names)}."
        )
    notices.append(f'The conditions were found in the column "{titles[0]}".')
    return next(iter(readings.values()))


def _long(
    table: GivenTable, wanted: Wanted, condition: int, seed: int | None, notices: list[str]
) -> Iterator[Measurement]:
    titles = table.cells.written
    seeds = [""] * len(table.cells.rows) if seed is None else table.texts(seed)
    rows = zip(table.texts(condition), seeds, table.cells.rows, table.cells.lines, strict=True)
    found = {name: columns.titles_for_metric(name, titles) for name in wanted.metrics}
    value = columns.named_column(table, "value", None) if not any(found.values()) else None
    if value is not None and (metrics := _metric_of_each_row(table, wanted, notices)):
        for (label, trial, row, line), metric in zip(rows, metrics, strict=True):
            if metric:
                yield Measurement(label, trial, metric, row[value], line)
        return
    lacking = [name for name in found if not found[name]]
    if len(lacking) == 1 and {"number", "value"} <= set(titles):  # Optuna's name for a study's one objective
        found[lacking[0]] = [titles.index("value")]
    chosen = {}
    for name, places in found.items():
        at = columns.column(table, name, places, _NAME_IT)
        if at is None:
            raise columns.no_column(table, name)
        if not columns.titles_for(name, [titles[at]]):
            notices.append(f'The column "{titles[at]}" was taken for {name}.')
        chosen[name] = at
    for label, trial, row, line in rows:
        yield from (Measurement(label, trial, name, row[at], line) for name, at in chosen.items())


def _metric_of_each_row(table: GivenTable, wanted: Wanted, notices: list[str]) -> list[str | None] | None:
    """Where a column says which metric a row holds. A row of a metric that no claim needs has None."""
    at = columns.named_column(table, "metric", None)
    if at is None:
        return None
    labels = table.texts(at)
    distinct = list(dict.fromkeys(labels))
    metrics = {}
    for name in wanted.metrics:
        found = [distinct[place] for place in columns.titles_for_metric(name, distinct)]
        if len(found) != 1:
            raise InputError(
                f'{table.name} has no one metric "{name}"; it has {wording.names(found or distinct)}. '
                "Give the metric one of those names in the plan."
            )
        if found[0] != name:
            notices.append(f'The metric "{found[0]}" was taken for {name}.')
        metrics[found[0]] = name
    if others := [line for label, line in zip(labels, table.cells.lines, strict=True) if label not in metrics]:
        notices.append(f"Skipped {table.lines(others)}: metrics that no claim needs.")
    return list(map(metrics.get, labels))


def _sole_metric(table: GivenTable, wanted: Wanted, notices: list[str]) -> list[str | None]:
    """The metric of each row, in a table whose columns do not name it."""
    if metrics := _metric_of_each_row(table, wanted, notices):
        return metrics
    if len(wanted.metrics) > 1:
        raise InputError(
            f"{table.name} does not say which of {wording.names(wanted.metrics)} its numbers are. Add a column "
            f'"metric", or call the columns as in "{wanted.compared[0]}_{wanted.metrics[0]}".'
        )
    if wanted.metrics != [PREDICTION]:
        notices.append(f"Its numbers were taken for {wanted.metrics[0]}.")
    return [wanted.metrics[0]] * len(table.cells.rows)


def _wide_columns(table: GivenTable, wanted: Wanted) -> dict[tuple[str, str | None], int] | None:
    """The column of each condition and metric or, with None for the metric, of each condition."""
    titles = table.cells.written
    found: dict[tuple[str, str | None], list[int]] = {}
    for name in wanted.compared:
        for metric in wanted.metrics_of[name]:
            found[name, metric] = _joint_titles(name, metric, titles)
    if not all(found.values()):
        known = columns.conditions_among(set(titles), wanted.metrics_of)
        found = {
            (name, None): [at for at, each in enumerate(titles) if known.get(each) == name] for name in wanted.compared
        }
    chosen = {key: columns.column(table, key[0], places, "Remove or rename one.") for key, places in found.items()}
    return {key: at for key, at in chosen.items() if at is not None} if all(found.values()) else None


def _joint_titles(condition: str, metric: str, titles: Sequence[str]) -> list[int]:
    pairs = [(condition, metric), (metric, condition)]
    spellings = [joint.join(pair) for pair in pairs for joint in _JOINTS] + [f"{a} ({b})" for a, b in pairs]
    return [at for spelling in spellings for at in columns.titles_for(spelling, titles)]


def _key_columns(table: GivenTable, wanted: Wanted) -> set[int]:
    return {at for name in wanted.keys for at in columns.titles_for(name, table.cells.names)}


def _wide(
    table: GivenTable, wanted: Wanted, wide: dict[tuple[str, str | None], int], seed: int | None, notices: list[str]
) -> Iterator[Measurement]:
    cells = table.cells
    read = {seed, *wide.values(), *_key_columns(table, wanted)}
    others = [at for at in range(len(cells.names)) if at not in read and any(table.texts(at))]
    if seed is None and not wanted.seedless and others == [0] and not cells.written[0]:  # a DataFrame's index
        seed, others = 0, []
    if seed is None and not wanted.seedless:
        if others:  # the rows may be steps of one run, which are no trials
            raise no_seed(table)
        notices.append(f"It has no column of seeds, so each row was taken for one {table.unit}.")
    unnamed = any(metric is None for _, metric in wide)
    row_metrics = _sole_metric(table, wanted, notices) if unnamed else [None] * len(cells.rows)
    if passed := [cells.names[at] for at in others if columns.plain(cells.names[at]) != "metric"]:
        notices.append(f"Skipped the columns {wording.names(passed)}, which no claim needs.")
    seeds = [f"{cells.noun} {line}" for line in cells.lines] if seed is None else table.texts(seed)
    notes = []
    written = list(zip(*map(table.texts, wide.values()), strict=True))
    last_with_values = max((line for line, texts in zip(cells.lines, written, strict=True) if any(texts)), default=0)
    for trial, row, texts, line, row_metric in zip(seeds, cells.rows, written, cells.lines, row_metrics, strict=True):
        is_sentence = line > last_with_values and (len(trial.split()) > 2 or ":" in trial)
        if (is_sentence and not any(texts)) or not (trial or any(map(numbers.marks_of, texts))):
            notes.append(line)
            continue
        for (name, named_metric), at in wide.items():
            if metric := named_metric or row_metric:
                yield Measurement(name, "" if seed is None and wanted.seedless else trial, metric, row[at], line)
    if notes:
        notices.append(f"Left out {table.lines(notes)}: no numbers, as in a note.")


def _by_seed(
    table: GivenTable, wanted: Wanted, condition: int, seeds: dict[int, str], notices: list[str]
) -> Iterator[Measurement]:
    cells = table.cells
    notices.append(f"The columns {wording.names([cells.names[at] for at in seeds])} were taken for the trials.")
    read = {condition, *seeds, *_key_columns(table, wanted)}
    others = [name for at, name in enumerate(cells.written) if name and at not in read]
    if passed := [name for name in others if columns.plain(name) != "metric"]:
        notices.append(f"Skipped the columns {wording.names(passed)}, which are not named as seeds are.")
    metrics = _sole_metric(table, wanted, notices)
    for label, row, line, metric in zip(table.texts(condition), cells.rows, cells.lines, metrics, strict=True):
        if metric:
            yield from (Measurement(label, seed, metric, row[at], line) for at, seed in seeds.items())
