"""What a notebook prints and draws for a claim of a plan of version 2. The host draws a report's figures so too."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import TYPE_CHECKING, Any

from ascientist.lab.factors import Level, Setting, in_words, level_text
from ascientist.lab.figures import Figure, means_figure, paired_figure
from ascientist.lab.kinds import kind_of
from ascientist.lab.kinds.base import RowKind, Sample, Where
from ascientist.lab.kinds.rows import in_group
from ascientist.lab.kinds.scope import Scope, is_among, only

if TYPE_CHECKING:
    import pandas as pd

MOST_PRINTED = 30  # estimates for one claim
MOST_DRAWN = 40  # settings in one figure


def printed(plan: Mapping[str, Any], number: int, rows: Any, knockouts: Mapping[str, Any]) -> str:
    """Gives the plain estimates of the claim with this number, counted from 1.

    `rows` are dicts with the condition, the seed, the factors' levels and the metrics, or a DataFrame of observations.
    `knockouts` has such dicts for each mechanism.
    """
    claim = plan["claims"][number - 1]
    scope = Scope.of(claim)
    if isinstance(kind_of(claim), RowKind):
        kept = rows_where(rows, scope.where)
        return "\n  ".join(kind_of({**claim, **pair}).printed(kept, {}) for pair in scope.pairs()[:MOST_PRINTED])
    sample = _sample(plan, rows)
    without = {name: _sample(plan, their_rows) for name, their_rows in knockouts.items()}
    cases = ((setting, pair) for setting in _shown_settings(scope, _factors(plan)) for pair in scope.pairs())
    lines = []
    for setting, pair in islice(cases, MOST_PRINTED):
        where = {**scope.where, **only(setting)}
        if not _rows_at(rows, where):
            lines.append("no trial is in the claim's scope")
            continue
        line = kind_of({**claim, **pair}).printed(sample.at(where), {name: s.at(where) for name, s in without.items()})
        lines.append(f"{in_words(setting)}: {line}" if setting else line)
    if next(cases, None):
        lines.append("and others")
    return "\n  ".join(lines)


def figure(plan: Mapping[str, Any], number: int, rows: Any) -> Figure:
    """Draws the trials or the rows behind the claim with this number."""
    claim = plan["claims"][number - 1]
    if isinstance(kind_of(claim), RowKind):
        return figure_of_rows(claim, rows)
    return figure_of_sample(claim, _factors(plan), _sample(plan, rows))


def figure_of_rows(claim: Mapping[str, Any], rows: "pd.DataFrame") -> Figure:
    """Draws the claim's first pair of groups, or its two columns."""
    scope = Scope.of(claim)
    return kind_of({**claim, **scope.pairs()[0]}).figure(rows_where(rows, scope.where))


def figure_of_sample(claim: Mapping[str, Any], factors: Where, sample: Sample) -> Figure:
    """Draws each condition's means where the claim counts settings, and otherwise the trials."""
    scope, metric = Scope.of(claim), claim.get("metric") or claim["y"]
    sample = sample.at(scope.where)
    names = claim.get("conditions") or [*scope.baselines, *scope.treatments] or [claim["condition"]]
    if not sample.column(names[0], metric):
        return means_figure(metric, sample.better[metric], ["no trial is in the claim's scope"], {})
    settings = _shown_settings(scope, factors)[:MOST_DRAWN]
    if len(settings) > 1 and "metric" in claim and not scope.factor:
        places = {", ".join(map(level_text, setting.values())): sample.at(only(setting)) for setting in settings}
        places = {label: there for label, there in places.items() if there.column(names[0], metric)}
        means = {name: [there.mean(name, metric) for there in places.values()] for name in names}
        return means_figure(metric, sample.better[metric], list(places), means)
    if len(scope.pairs()) > 1 and not scope.factor:
        return paired_figure(metric, sample.better[metric], {name: sample.column(name, metric) for name in names})
    return kind_of({**claim, **scope.pairs()[0]}).figure(sample)


def narrowing(column: Callable[[str, str, Where], list[float]], better: Mapping[str, str]) -> Sample:
    """Makes a sample that can be narrowed, from a function of a condition, a metric and the settings that count."""

    def within(where: Where) -> Sample:
        return Sample(lambda name, metric: column(name, metric, where), better, lambda more: within({**where, **more}))

    return within({})


def rows_where(rows: "pd.DataFrame", where: Where) -> "pd.DataFrame":
    for name, levels in where.items():
        if name not in rows.columns:
            return rows.iloc[:0]
        rows = rows[reduce(or_, (in_group(rows[name], level) for level in levels))]
    return rows


def column_levels(rows: "pd.DataFrame", name: str) -> list[Level]:
    found = rows[name].dropna().drop_duplicates().tolist() if name in rows.columns else []
    return [level if isinstance(level, int | float) else str(level) for level in found]


def _shown_settings(scope: Scope, factors: Where) -> list[Setting]:
    counted = scope.per or scope.across
    if counted:
        return [{counted: level} for level in scope.levels(counted, factors.get(counted, ()))] or [{}]
    return scope.free_settings(factors) if scope.at_least else [{}]


def _factors(plan: Mapping[str, Any]) -> Where:
    return plan.get("over") or {}


def _rows_at(rows: Sequence[Mapping[str, Any]], where: Where) -> Sequence[Mapping[str, Any]]:
    for name, levels in where.items():
        kept = {level for level in {row.get(name) for row in rows} if is_among(level, levels)}
        rows = [row for row in rows if row.get(name) in kept]
    return rows


def _sample(plan: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> Sample:
    def column(condition: str, metric: str, where: Where) -> list[float]:
        trials: dict[object, list[float]] = {}
        for row in _rows_at([row for row in rows if row["condition"] == condition], where):
            trials.setdefault(row["item"] if "item" in row and items else row["seed"], []).append(row[metric])
        return [sum(values) / len(values) for values in trials.values()]

    items = (plan.get("design") or {}).get("kind") == "items"
    return narrowing(column, {name: metric["better"] for name, metric in plan["metrics"].items()})
