"""Tells a row that sums up the trials from a trial with the same name, such as the state SD or the company Total."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ascientist.errors import InputError
from ascientist.experiments.tables.given_tables import GivenTable
from ascientist.experiments.tables.trial_layouts import Measurement
from ascientist.experiments.tables.trial_values import written_number
from ascientist.lab.tables import numbers, summaries

_MOST_SUMMARIES = 12
_ALSO_NAMES = ("sd", "se", "sem", "min", "max")


def without_summaries(table: GivenTable, found: Sequence[Measurement], notices: list[str]) -> list[Measurement]:
    """Raises InputError for a row that may be either."""
    by_seed: dict[str, list[Measurement]] = defaultdict(list)
    for each in found:
        by_seed[each.seed].append(each)
    numbered = [seed for seed in by_seed if _is_number(seed)]
    words = [seed for seed in by_seed if not _is_number(seed)]
    named = list(filter(summaries.names_a_statistic, words))
    if numbered and named == words:
        left_out = words
    else:
        left_out = _by_numbers(table, by_seed, notices)
        rest = {seed: own for seed, own in by_seed.items() if seed not in left_out}
        left_out += _proven(table, rest, [seed for seed in named if seed in rest], notices)
    if left_out:
        lines = table.lines(each.line for seed in left_out for each in by_seed[seed])
        notices.append(f"Left out {lines}: a summary of the {table.unit}s. If those are {table.unit}s, give --skip 0.")
    odd = [seed for seed in words if seed not in left_out]
    for seed in odd if len(numbered) > len(odd) else ():
        notices.append(_counted(table, by_seed[seed], f"most {table.key}s are numbers"))
    return [each for each in found if each.seed not in left_out]


def _series(found: Measurement) -> tuple[str, str, int]:
    """The same for the values that one summary is of."""
    return found.label, found.metric, found.setting


def _is_number(seed: str) -> bool:
    return bool(numbers.marks_of(seed)) and not seed.endswith("%")  # as a quartile's label does


def _by_numbers(table: GivenTable, by_seed: dict[str, list[Measurement]], notices: list[str]) -> list[str]:
    """The last seeds, from one whose numbers show it to be a summary, in whatever language it is labelled."""
    seeds = list(by_seed)
    if not 0 < len(seeds) <= summaries.MOST_ROWS:
        return []
    columns: dict[tuple[str, str, int], list[str]] = defaultdict(lambda: [""] * len(seeds))
    for at, own in enumerate(by_seed.values()):
        for each in own:
            columns[_series(each)][at] = written_number(each.cell)
    last = [at for at in range(len(seeds))[-_MOST_SUMMARIES:] if not any(map(_is_number, seeds[at:]))]
    found, doubted = summaries.unlabelled(list(columns.values()), seeds, last)
    if not (found or doubted or _is_number(seeds[0])) and summaries.is_unlike(seeds[-1], seeds[:-1]):
        doubted = [len(seeds) - 1]
    for seed in (seeds[at] for at in doubted):
        if not summaries.names_a_statistic(seed):
            notices.append(_counted(table, by_seed[seed], "it may be a summary"))
    return [seeds[at] for at in found]


def _proven(
    table: GivenTable, by_seed: dict[str, list[Measurement]], suspects: Sequence[str], notices: list[str]
) -> list[str]:
    """Among seeds that are names, one that is called as a statistic is must have its numbers too."""
    if not suspects:
        return []
    trials = [each for seed, own in by_seed.items() if seed not in suspects for each in own]
    last = {(each.label, each.setting): each.line for each in trials}
    left_out: list[str] = []
    names = [seed for seed in suspects if seed.lower() in _ALSO_NAMES]
    for seed in dict.fromkeys([*names, *suspects]):  # the names first, since a mean may be over the state SD too
        own = by_seed[seed]
        is_last = all(each.line > last.get((each.label, each.setting), 0) for each in own)
        is_precise = any(len(re.sub(r"\D", "", written_number(each.cell))) > 1 for each in own)
        if all(_sums_up(each, trials) for each in own) and (seed not in names or (is_last and is_precise)):
            left_out.append(seed)
        elif seed not in names and is_last:
            lines = ",".join(map(str, dict.fromkeys(each.line for each in own)))
            one = _one(table)
            raise InputError(
                f'{table.place(own[0].line)}: "{seed}" may be {one} or a summary, and its numbers do not follow '
                f"from the other rows. Give --skip {lines} if it is a summary, or --skip 0 if it is {one}."
            )
        else:
            trials += own
            notices.append(_counted(table, own, "its name is also that of a statistic"))
    return left_out


def _sums_up(found: Measurement, trials: Sequence[Measurement]) -> bool:
    others = [written_number(each.cell) for each in trials if _series(each) == _series(found)]
    return summaries.sums_up(found.seed, written_number(found.cell), others)


def _counted(table: GivenTable, own: Sequence[Measurement], though: str) -> str:
    lines = table.lines(each.line for each in own)
    return (
        f'The {table.key} "{own[0].seed[:40]}" ({lines}) counts as {_one(table)}, though {though}. '
        "If it is not one, give --skip."
    )


def _one(table: GivenTable) -> str:
    return f"{'an' if table.unit[0] in 'aeiou' else 'a'} {table.unit}"
