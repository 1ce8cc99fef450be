"""Tables of results by setting, cut to fit a page. The report and the paper both show them."""

import math
from dataclasses import dataclass

from ascientist.lab.factors import Setting, in_words, level_text
from ascientist.records.runs.breakdown import Breakdown, BreakdownRow, Summary
from ascientist.records.runs.breakdown_words import mean_text, spread_text, with_spread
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
    caption = (
        "The groups as they are, with no adjustment, on the rows that have all of their claim's columns. "
        "SD is the standard deviation between rows."
    )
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
    head = [first, claim.quantity(), "95% interval", "Significance", "Verdict"]
    if any(part.pair for part in shown):
        head.insert(1, "Of")
        for row, part in zip(rows, shown, strict=True):
            row.insert(1, part.pair)
    return ResultTable(caption, head, rows)


def setting_label(setting: Setting, named: bool = False) -> str:
    """The levels alone, for a column whose head names their factors."""
    return in_words(setting) if named else ", ".join(map(level_text, setting.values()))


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
