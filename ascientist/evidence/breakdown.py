"""Each metric for each setting and category."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ascientist.evidence.dependence import independent_units, summed_mean
from ascientist.evidence.intervals import proportion, zero_or_one
from ascientist.evidence.ranks import ranking, ranks_of
from ascientist.lab.claim_views import rows_where
from ascientist.lab.factors import DATASET, Setting, level_text
from ascientist.lab.kinds.rows import UnfitRows, in_group, variables_of
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Metric, Plan
from ascientist.records.runs.breakdown import Breakdown, BreakdownRow, Summary
from ascientist.records.runs.finding import Results
from ascientist.records.runs.measurements import Measured, Place, Sampling

if TYPE_CHECKING:
    import pandas as pd

Cells = Mapping[str, Measured]  # by condition


def breakdown(plan: Plan, results: Results) -> list[Breakdown]:
    """Gives each metric by the settings, and by each column of categories.

    A plan with no factors has one setting. Observations are given by the groups that each claim compares.
    """
    if results.rows is not None:
        tables = [_by_group(claim, results.rows, plan.design.cluster) for claim in plan.claims if claim.by]
        return [table for place, table in enumerate(tables) if table.rows and table not in tables[:place]]
    return [table for metric in plan.metrics for table in _of_metric(plan, metric, results)]


def _of_metric(plan: Plan, metric: str, results: Results) -> Iterator[Breakdown]:
    found: list[tuple[Setting, Cells]] = []
    for number, setting in enumerate(plan.settings()):
        cells = {name: results.measured.get(Place(name, metric, number)) for name in plan.conditions}
        if present := {name: cell for name, cell in cells.items() if cell and cell.values.size}:
            found.append((setting, present))
    if not found:
        return
    general = {DATASET, *(claim.across for claim in plan.claims)}
    varied = [factor for factor, levels in plan.factors.items() if len(levels) > 1]
    # Settings that share their trials or items are not independent, unless the plan declares them a sample.
    single = all(cell.values.size == 1 for _, cells in found for cell in cells.values())
    independent = len(varied) == 1 and (varied[0] in general or single)
    yield _table(plan, metric, list(plan.factors), found, independent)
    pooled = _over_the_settings([cells for _, cells in found])
    for column in dict.fromkeys(name for cell in pooled.values() for name in cell.sampling.categories):
        parts = {name: dict(_by_category(cell, column)) for name, cell in pooled.items()}
        values = sorted({value for part in parts.values() for value in part})
        rows: list[tuple[Setting, Cells]] = [
            ({column: value}, {name: part[value] for name, part in parts.items() if value in part}) for value in values
        ]
        yield _table(plan, metric, [column], rows, column in general)


def _over_the_settings(settings: list[Cells]) -> Cells:
    """Gives each observation's mean, for the conditions that have the same observations in every setting."""
    pooled = {}
    for name, first in settings[0].items():
        cells = [cells[name] for cells in settings if name in cells]
        alike = {(cell.sampling.name, cell.values.shape) for cell in cells}
        if first.sampling.categories and len(cells) == len(settings) and len(alike) == 1:
            pooled[name] = replace(first, values=np.mean([cell.values for cell in cells], axis=0))
    return pooled


def _by_category(measured: Measured, column: str) -> Iterator[tuple[str, Measured]]:
    sampling = measured.sampling
    values, codes, sizes = np.unique(sampling.categories[column], return_inverse=True, return_counts=True)
    for value, rows in zip(values, np.split(np.argsort(codes, kind="stable"), sizes.cumsum()[:-1]), strict=True):
        clusters = None if sampling.clusters is None else np.unique(sampling.clusters[rows], return_inverse=True)[1]
        own = replace(sampling, clusters=clusters, categories={})
        yield str(value), replace(measured, values=measured.values[:, rows], sampling=own)


def _table(plan: Plan, name: str, by: list[str], found: list[tuple[Setting, Cells]], independent: bool) -> Breakdown:
    metric, rows = plan.metrics[name], []
    for setting, cells in found:
        ranks = ranks_of([float(cell.values.mean()) for cell in cells.values()], metric.better)
        summaries = {each: _summary(cells[each], metric, rank) for each, rank in zip(cells, ranks, strict=True)}
        observations = min(cell.values.shape[1] for cell in cells.values())
        rows.append(BreakdownRow(setting=setting, observations=observations, conditions=summaries))
    table = Breakdown(metric=name, by=by, rows=rows)
    names = [each for each in plan.conditions if any(each in row.conditions for row in rows)]
    whole = [[row.conditions[each].rank for each in names] for row in rows if len(row.conditions) == len(names)]
    if len(whole) > 1 and len(names) > 1:
        table.ranking = ranking(names, np.array(whole), independent)
    return table


def _summary(measured: Measured, metric: Metric, rank: float) -> Summary:
    values = measured.values
    each = values.mean(axis=1) if len(values) > 1 or measured.linearised else values[0]
    spread = float((each - each[0]).std(ddof=1)) if len(each) > 1 else None  # exactly 0 where all are alike
    return Summary(mean=float(values.mean()), sd=spread, ci=_ends(measured, metric), rank=rank)


def _ends(measured: Measured, metric: Metric) -> tuple[float | None, float | None]:
    """Gives the 95% interval of one condition's mean, within the metric's range."""
    values, sampling = measured.values, measured.sampling
    mean, units = float(values.mean()), independent_units(sampling, values.shape[1])
    binary = (measured.binary or metric.binary) and zero_or_one(values)
    alike = bool(np.ptp(values) <= 1e-12 * np.abs(values).max())
    if units < 2 or (alike and measured.linearised):  # an AUC of 1 has no estimate of its error
        return None, None
    if binary and (alike or (sampling.clusters is None and sampling.overlap is None)):
        interval = proportion(mean, units, sampling.test_share)
        if (values != values[0]).any():  # the seeds add noise of their own
            interval = interval.no_narrower_than(summed_mean([(values, sampling)], "", skewness=False))
    else:
        interval = summed_mean([(values, sampling)], "")
    if not math.isfinite(interval.low) or not math.isfinite(interval.high):
        return None, None
    least, most = (0.0, 1.0) if binary else metric.range or (None, None)
    low = interval.low if least is None else max(interval.low, min(least, mean))
    return low, interval.high if most is None else min(interval.high, max(most, mean))


def _by_group(claim: Claim, rows: "pd.DataFrame", cluster: str | None) -> Breakdown:
    """Gives the outcome in each of the claim's groups, on the rows that it uses, and before any adjustment."""
    where, groups = claim.scope.where, {}
    if not claim.weights and {*claim.columns(), *filter(None, [cluster])} <= set(rows.columns):
        rows = rows_where(rows, where)
        for name in dict.fromkeys([*claim.baselines(), *claim.treatments()]):
            own = rows[in_group(rows[claim.by], name)]
            try:
                used = variables_of(own, claim.outcome, np.zeros(len(own)), claim.adjust, cluster)
            except UnfitRows:  # the claim's verdict says why
                continue
            binary = own[claim.outcome].dtype.kind == "b"
            groups[name] = Measured(used.outcome[None], Sampling(name, "row", used.clusters), binary)
    scope = {column: " or ".join(map(level_text, levels)) for column, levels in where.items()}
    ranks = ranks_of([float(group.values.mean()) for group in groups.values()], "higher")
    table = [
        BreakdownRow(
            setting={**scope, claim.by: name},
            observations=group.values.size,
            conditions={claim.outcome: _summary(group, Metric(better="higher"), rank)},
        )
        for (name, group), rank in zip(groups.items(), ranks, strict=True)
    ]
    return Breakdown(metric=claim.outcome, by=[*scope, claim.by], rows=table)
