"""Tables of results by setting, cut to fit a page. The report and the paper both show them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Setting, level_text
from ascientist.records.runs.breakdown import Breakdown, BreakdownRow, Ranking, Summary
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import ClaimResult, p_value
from ascientist.records.runs.headline import parts_tally
from ascientist.text import count, number

MOST_SETTINGS = 40
_MOST_ACROSS = 5  # conditions or metrics side by side
_LETTERS_ACROSS = 70  # for their names, which cannot wrap
_MOST_LINES = 24  # of a table with a line for each condition in each setting


@dataclass(frozen=True)
class Figures:
    """A cell that holds results."""

    text: str
    best: bool = False


@dataclass
class ResultTable:
    caption: str
    head: list[str]
    rows: list[list[str | Figures]]


def setting_tables(breakdown: Breakdown, noun: str, spread: str) -> list[ResultTable]:
    """One table, or several where the conditions do not fit side by side. `noun` is what an observation is called."""
    shown, conditions = breakdown.rows[:MOST_SETTINGS], list(breakdown.rows[0].conditions)
    key = f"SD is the standard deviation {spread}, and rank 1 is the best."
    if len(shown) < len(breakdown.rows):
        key += f" These are the first {len(shown)} of {len(breakdown.rows):,} settings; the raw trials have all."
    by, counted = [", ".join(breakdown.by)] if breakdown.by else [], f"{noun.capitalize()}s"
    if not by or len(shown) * len(conditions) <= _MOST_LINES:
        head = [*by, "Condition", "Mean", "SD", "95% interval", "Rank", counted]
        return [ResultTable(key, head, [line for row in shown for line in _lines(row)])]
    sizes = {row.observations for row in shown}
    if len(sizes) == 1:
        key += f" Each cell is of {count(shown[0].observations, noun)}."
    tables: list[ResultTable] = []
    for names in side_by_side(conditions):
        table = ResultTable("The same, for more conditions." if tables else f"Mean ± SD (rank). {key}", by + names, [])
        table.rows = [[setting_label(row.setting), *(_cell(row, name) for name in names)] for row in shown]
        if len(sizes) > 1:
            table.head.append(counted)
            for line, row in zip(table.rows, shown, strict=True):
                line.append(f"{row.observations:,}")
        tables.append(table)
    return tables


def side_by_side(names: list[str]) -> list[list[str]]:
    """Deals columns out evenly to as few tables as fit a page."""
    widest = max(map(len, names), default=0)
    most = max(2, min(_MOST_ACROSS, _LETTERS_ACROSS // max(widest, 1)))
    size = math.ceil(len(names) / math.ceil(len(names) / most)) if names else 1
    return [names[start : start + size] for start in range(0, len(names), size)]


def groups_table(breakdown: Breakdown) -> ResultTable:
    """Summarises an outcome in each group of a design of observations."""
    rows: list[list[str | Figures]] = []
    for row in breakdown.rows[:MOST_SETTINGS]:
        each = row.conditions[breakdown.metric]
        figures = (mean_text(each.mean), spread_text(each.mean, each.sd), interval_text(each.ci))
        rows.append([setting_label(row.setting), *map(Figures, figures), f"{row.observations:,}"])
    caption = "The groups as they are, with no adjustment. SD is the standard deviation between rows."
    if len(rows) < len(breakdown.rows):
        caption += f" These are the first {len(rows)} of {len(breakdown.rows):,} groups."
    return ResultTable(caption, [", ".join(breakdown.by), "Mean", "SD", "95% interval", "Rows"], rows)


def parts_table(claim: ClaimResult) -> ResultTable:
    shown = claim.parts[:MOST_SETTINGS]
    columns = {", ".join(part.setting) for part in shown}
    rows: list[list[str | Figures]] = [
        [
            setting_label(part.setting, named=len(columns) > 1),
            *map(Figures, (number(part.estimate), interval_text(part.ci), p_value(part.p))),
            part.verdict,
        ]
        for part in shown
    ]
    caption = f"{parts_tally(claim)}. They are not corrected for their number."
    if len(shown) < len(claim.parts):
        caption += f" These are the first {len(shown)}; the run's JSON has all."
    first = columns.pop() if len(columns) == 1 else "Part"
    return ResultTable(caption, [first, claim.quantity(), "95% interval", "Significance", "Verdict"], rows)


def ranking_sentences(ranking: Ranking, settings: int, by: Sequence[str] = ()) -> list[str]:
    ranks = sorted(ranking.mean_ranks.items(), key=lambda pair: pair[1])
    listed = ", ".join(f"{name} {rank:.2f}" for name, rank in ranks)
    over = f"values of {by[0]}" if len(by) == 1 else "settings"
    sentences = [f"Mean ranks over the {settings:,} {over}: {listed}."]
    statistic = ranking.statistic if ranking.statistic_with_ties is None else ranking.statistic_with_ties
    if statistic is not None and ranking.p is not None:
        ties = ""
        if ranking.statistic is not None and f"{ranking.statistic:.3f}" != f"{statistic:.3f}":
            ties = f", corrected for ties ({ranking.statistic:.3f} without)"
        sentences.append(f"Friedman's statistic is {statistic:.3f}{ties}, {p_value(ranking.p)}.")
    if ranking.critical_difference is not None:
        sentences.append(f"Nemenyi's critical difference between two mean ranks is {ranking.critical_difference:.3f}.")
    return sentences


def setting_label(setting: Setting, named: bool = False) -> str:
    """The levels alone, for a column whose head names their factors."""
    return ", ".join(f"{name} = {level_text(level)}" if named else level_text(level) for name, level in setting.items())


def mean_text(mean: float) -> str:
    return f"{mean + 0.0:.4g}" if abs(mean) < 1e4 else number(mean)


def spread_text(mean: float, spread: float | None) -> str:
    """Writes a standard deviation. That of equal values is 0, whatever rounding left of it."""
    if spread is None:
        return ""
    return number(spread if spread > 1e-12 * abs(mean) else 0)


def with_spread(mean: float, spread: float | None) -> str:
    """Writes a mean and its spread, both to the second digit of the spread."""
    if spread is None:
        return mean_text(mean)
    if not 1e-5 <= spread < 1e4 or abs(mean) >= 1e4:
        return f"{number(mean)} ± {spread_text(mean, spread)}"
    places = max(0, 1 - math.floor(math.log10(spread)))
    # A share's spread over single items is about 0.5, which would leave it two digits.
    if abs(mean) <= 1 and spread < 1:
        places = max(places, 3)
    return f"{mean:.{places}f} ± {spread:.{places}f}"


def _lines(row: BreakdownRow) -> list[list[str | Figures]]:
    lines: list[list[str | Figures]] = []
    for name, each in row.conditions.items():
        setting = [setting_label(row.setting)] if row.setting else []
        spread = spread_text(each.mean, each.sd)
        figures = [Figures(mean_text(each.mean), _leads(each, row)), Figures(spread), Figures(interval_text(each.ci))]
        lines.append([*setting, name, *figures, Figures(f"{each.rank:g}"), f"{row.observations:,}"])
    return lines


def _cell(row: BreakdownRow, condition: str) -> Figures:
    each = row.conditions.get(condition)
    if each is None:
        return Figures("")
    return Figures(f"{with_spread(each.mean, each.sd)} ({each.rank:g})", _leads(each, row))


def _leads(summary: Summary, row: BreakdownRow) -> bool:
    ranks = {each.rank for each in row.conditions.values()}
    return len(ranks) > 1 and summary.rank == min(ranks)
