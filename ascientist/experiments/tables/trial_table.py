"""Takes from a researcher's table the trials that a plan's claims need."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from ascientist.errors import InputError
from ascientist.experiments.tables import trial_values
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_columns import conditions_among, plain
from ascientist.experiments.tables.trial_layouts import Measurement, Wanted, measurements
from ascientist.experiments.tables.trial_states import without_unfinished
from ascientist.experiments.tables.trial_summaries import without_summaries
from ascientist.lab.tables import numbers, summaries
from ascientist.lab.tables.options import Options
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Trials
from ascientist.text import one_line


def wanted_by(plan: Plan, condition: str | None, seed: str | None) -> Wanted:
    metrics: dict[str, dict[str, None]] = {name: {} for name in plan.conditions}
    for claim in plan.claims:
        for name in claim.compared():
            metrics[name] |= dict.fromkeys(claim.measured())
    return Wanted({name: list(named) for name, named in metrics.items()}, condition, seed)


def checked_trials(table: GivenTable, plan: Plan, wanted: Wanted, options: Options) -> tuple[Trials, list[str]]:
    """The trials, once every claim has each of its conditions on each of its seeds, and a notice of each choice.

    Nothing is dropped to make that so: leaving out the trials that failed would bias the result.
    """
    if not table.cells.rows:
        raise InputError(f"{table.name} has no trials. Give one row for each condition and seed.")
    notices = list(table.cells.notices)
    found = measurements(table, wanted, notices) if wanted.metrics else []
    told = len(notices)
    found, strangers = of_the_plan(table, found, wanted, notices)
    if listed := [f'"{one_line(label)[:60]}" ({table.lines(lines)})' for label, lines in strangers.items()]:
        notices.insert(told, f"Skipped what is no condition of the plan: {'; '.join(listed)}.")
    found = with_seeds_alike(found)
    found = without_unfinished(table, found, notices)
    check_seeds(table, found)
    if not options.keeps_other_rows:
        found = without_summaries(table, found, notices)
    marks = {} if options.decimal else trial_values.decimal_marks(table, found, notices)
    seeds: dict[str, int] = {}
    rows: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for each in found:
        row = rows[each.label, each.seed]
        if each.metric in row:
            raise InputError(
                f"{table.place(each.line)}: {each.label} has the seed {one_line(each.seed)[:60]} twice. "
                "Give each trial a seed of its own."
            )
        decimal = options.decimal or marks.get(each.metric, ".")
        row[each.metric] = trial_values.value_of(table, each, decimal, plan.metrics[each.metric])
        seeds.setdefault(each.seed, len(seeds))
    _check_pairs(table, plan, rows, strangers)
    for name, metric in plan.metrics.items():
        notices += trial_values.shares_for_percentages(
            name, metric, [row[name] for row in rows.values() if name in row]
        )
    trials = Trials()
    for condition, metrics in wanted.metrics_of.items():
        own = {seed: row for (name, seed), row in rows.items() if name == condition}
        for seed, row in own.items():
            if lacking := [metric for metric in metrics if metric not in row]:
                raise InputError(f"{table.name} has no {lacking[0]} of {condition} for the seed {seed[:60]}. Add it.")
        trials.add(condition, metrics, {seeds[seed]: [row[name] for name in metrics] for seed, row in own.items()})
    return trials, notices


def of_the_plan(
    table: GivenTable, found: Sequence[Measurement], wanted: Wanted, notices: list[str]
) -> tuple[list[Measurement], dict[str, list[int]]]:
    """Those that a claim needs, under the plan's names, and the lines of each label that the plan does not have."""
    known = conditions_among({each.label for each in found}, wanted.metrics_of)
    kept = []
    strangers: dict[str, list[int]] = defaultdict(list)
    unclaimed = []
    for each in found:
        condition = known.get(each.label)
        if condition is None and not each.label and _looks_like_a_trial(each):
            raise InputError(
                f"{table.place(each.line)} has no condition. Fill it in, also where cells were merged, "
                f"or leave the row out with --skip {each.line}."
            )
        if condition is None:
            strangers[each.label].append(each.line)
        elif not wanted.metrics_of[condition]:
            unclaimed.append(each.line)
        elif each.metric in wanted.metrics_of[condition]:
            kept.append(each if condition == each.label else each._replace(label=condition))
    if unclaimed:
        notices.append(f"Skipped {table.lines(unclaimed)}: conditions that no claim is about.")
    return kept, strangers


def seed_spellings(seeds: Iterable[str]) -> dict[str, str]:
    """One spelling for each seed, so that 1, 01 and 1.0 pair, as do A and a."""
    first: dict[str, str] = {}
    spellings = {}
    for written in dict.fromkeys(seeds):
        seed = re.sub(r"^0*(\d+?)(?:[.,]0{1,2})?$", r"\1", written)
        spellings[written] = first.setdefault(seed.casefold(), seed)
    return spellings


def with_seeds_alike(found: Sequence[Measurement]) -> list[Measurement]:
    spellings = seed_spellings(each.seed for each in found)
    return [each if spellings[each.seed] == each.seed else each._replace(seed=spellings[each.seed]) for each in found]


def _looks_like_a_trial(found: Measurement) -> bool:
    is_trial = found.seed and not summaries.names_a_statistic(found.seed)
    return bool(is_trial) and not trial_values.is_missing(found.cell)


def check_seeds(table: GivenTable, found: Sequence[Measurement]) -> None:
    """NA and None are names like any other, unless the other seeds are numbers."""
    seeds = {each.seed.casefold() for each in found}
    gaps = {gap.casefold() for gap in numbers.GAPS}
    are_names = any(not numbers.marks_of(seed) for seed in seeds - gaps)
    missing = seeds & (gaps - {"na", "none", "null"} if are_names else gaps)
    for each in found:
        if each.seed.casefold() in missing:
            raise InputError(
                f"{table.place(each.line)} has no {table.key}. "
                f"Give the rows of one {table.unit} the same number or name."
            )


def _check_pairs(
    table: GivenTable, plan: Plan, rows: Collection[tuple[str, str]], strangers: dict[str, list[int]]
) -> None:
    """Raises InputError unless the conditions of each claim have the same seeds. A row is a condition and a seed."""
    for claim in plan.claims:
        wanted = dict.fromkeys(seed for name, seed in rows if name in claim.compared())
        for name in claim.compared():
            lacking = [seed for seed in wanted if (name, seed) not in rows]
            if len(lacking) == len(wanted):
                raise InputError(
                    f"{table.name} has no rows of {name} on the seeds of the claim's other conditions. "
                    f"{misspelt(table, name, strangers)}Trials are paired: give every condition the same seeds."
                )
            if lacking:
                more = " and others" if len(lacking) > 5 else ""
                raise InputError(
                    f"{table.name} has no row of {name} for the seed {one_line(', '.join(lacking[:5]))[:200]}{more}. "
                    f"{misspelt(table, name, strangers)}Add it with the value that a failure counts as; "
                    "or remove the seed from every condition, and say so when you report."
                )


def misspelt(table: GivenTable, condition: str, strangers: dict[str, list[int]]) -> str:
    labels = {plain(label): label for label in strangers}
    for close in get_close_matches(plain(condition), labels, n=1):
        label = labels[close]
        return f'See {table.lines(strangers[label][:1])}: it has "{one_line(label)[:60]}"; did you mean "{condition}"? '
    return ""
