"""The observations behind each claim of a finding, for the workbench to draw."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascientist.evidence.intervals import Values
from ascientist.evidence.selection import Selection, by_trial
from ascientist.lab.claim_views import rows_where
from ascientist.lab.factors import in_words, level_text
from ascientist.lab.figures import metric_title
from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.base import Where
from ascientist.lab.kinds.rows import UnfitRows, adjusted_for, in_group, measured
from ascientist.records.findings.plots import Plot, Scatter, Strip
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.design_words import trial_noun
from ascientist.records.runs.finding import Results, Trials
from ascientist.records.runs.measurements import Measured, Place, Sampling
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import count, number
from ascientist.workflow.findings.trials_evidence import stage_evidence
from ascientist.workflow.findings.trials_table import trial_tables
from ascientist.workflow.findings.trials_view.grid import Grid

if TYPE_CHECKING:
    import pandas as pd

MOST_DOTS = 150  # in one strip
MOST_POINTS = 400
MOST_STRIPS = 20
MOST_METRICS = 8
_BINS = 60


class _Observed(NamedTuple):
    values: Values
    noun: str
    mean: float  # as the claim takes it, where each setting counts the same
    settings: int = 1


def plots_of(store: Store, run: Run) -> list[Plot]:
    if run.plan.design.kind in ("simulation", "items"):
        return plots(run.plan, _as_stored(store, run))
    from ascientist.workflow.findings.evidence import evidence_of  # whose imports take a second

    return plots(run.plan, evidence_of(store, run).results)


def _as_stored(store: Store, run: Run) -> Results:
    """The scores as their file has them. To check each row again, as a report does, takes seconds for many trials."""
    plan, evidence = run.plan, stage_evidence(store, run, run.stage)
    assert evidence.closing
    grid = Grid(plan, trial_tables(evidence, knockouts=False))
    categories = {name: np.array(list(map(level_text, grid.labels[name]))) for name in plan.design.by}
    sampling = Sampling("all", trial_noun(plan), categories=categories)
    scores = {
        Place(arm.condition, metric, setting): Measured(values[:, setting].mean(axis=1)[None], sampling)
        for arm, by_metric in grid.scores.items()
        for metric, values in zip(plan.metrics, by_metric, strict=True)
        for setting in range(values.shape[1])
    }
    return Results(evidence.closing, Trials(), {}, scores)


def plots(plan: Plan, results: Results) -> list[Plot]:
    """One for each claim that has observations or, in a plan with no claim, for each metric."""
    selection = Selection(plan, results)
    found: list[Plot | None] = []
    for place, claim in enumerate(plan.claims, 1):
        if results.rows is not None:
            found.append(_of_rows(place, claim, results.rows, plan.design.cluster))
        elif claim.x:
            found.append(_of_two_metrics(place, claim, selection))
        else:
            found.append(_of_conditions(place, claim, plan, selection))
    for name in [] if plan.claims else list(plan.metrics)[:MOST_METRICS]:
        observed = {condition: _observed(selection.of(condition, name, {})) for condition in plan.conditions}
        found.append(_strips(None, metric_title(name, plan.metrics[name].better), observed))
    return [plot for plot in found if plot]


def _of_conditions(place: int, claim: Claim, plan: Plan, selection: Selection) -> Plot | None:
    scope = claim.scope
    settings = [{claim.factor: level} for level in claim.levels] if claim.factor else [{}]
    observed = {}
    for setting in settings:
        where = {**scope.where, **{name: [level] for name, level in setting.items()}}
        for condition in claim.compared():
            name = f"{condition}, {in_words(setting)}" if setting else condition
            if scope.across in plan.factors:
                observed[name] = _by_level(selection, condition, claim, where, plan)
            else:
                observed[name] = _observed(selection.of(condition, claim.metric, where))
    plot = _strips(place, metric_title(claim.metric, plan.metrics[claim.metric].better), observed)
    if plot and claim.test == "threshold":
        plot.threshold = claim.value
    return plot


def _observed(found: Sequence[Measured]) -> _Observed | None:
    """Joins a metric's settings: by the mean of each observation where they share those, and otherwise end to end."""
    if not found:
        return None
    # A score such as an AUC belongs to all the rows together, so a single row has no value to show.
    whole = found[0].linearised
    columns = [each.values.mean(axis=1 if whole else 0) for each in found]
    noun = "seed" if whole else found[0].sampling.noun
    mean = float(np.mean([column.mean() for column in columns]))
    if len({(each.sampling.name, each.values.shape) for each in found}) == 1:
        return _Observed(np.mean(columns, axis=0), noun, mean, len(found))
    return _Observed(np.concatenate(columns), noun, mean)


def _by_level(selection: Selection, condition: str, claim: Claim, where: Where, plan: Plan) -> _Observed | None:
    """Each level of the factor that the claim generalises across is one observation."""
    factor = claim.across or ""
    levels = claim.scope.levels(factor, plan.factors[factor])
    found = (_observed(selection.of(condition, claim.metric, {**where, factor: [level]})) for level in levels)
    means = np.array([each.mean for each in found if each])
    return _Observed(means, f"{factor} level", float(means.mean())) if means.size else None


def _of_rows(place: int, claim: Claim, rows: "pd.DataFrame", cluster: str | None) -> Plot | None:
    rows, kind = rows_where(rows, claim.scope.where), claim.kind
    if claim.weights:  # these plots' means and lines would not be the claim's
        return None
    try:
        if isinstance(kind, Association):
            x, y = kind.variables(rows, cluster).adjusted()
            adjusted = ", adjusted" if claim.moderator else adjusted_for(claim.adjust)
            predictor = " \N{MULTIPLICATION SIGN} ".join(filter(None, [claim.predictor, claim.moderator]))
            return _scatter(place, predictor + adjusted, claim.outcome + adjusted, x, y, "row")
        outcome = measured(rows, claim.outcome, "outcome")
    except UnfitRows:
        return None
    whole = np.isfinite(outcome) & rows[[*claim.adjust, *filter(None, [cluster])]].notna().all(axis=1).to_numpy()
    observed = {}
    for group in dict.fromkeys([*claim.baselines(), *claim.treatments()]):
        values = outcome[whole & in_group(rows[claim.by], group)]
        if values.size:
            observed[in_words({claim.by: group})] = _Observed(values, "row", float(values.mean()))
    plot = _strips(place, claim.outcome, observed)
    if plot and claim.adjust:
        plot.caption += f" These are as observed, while the estimate is{adjusted_for(claim.adjust).removeprefix(',')}."
    return plot


def _of_two_metrics(place: int, claim: Claim, selection: Selection) -> Plot | None:
    xs, ys = (selection.of(claim.condition, name, claim.scope.where) for name in (claim.x, claim.y))
    if not xs:
        return None
    x, y = (np.concatenate([by_trial(each)[0] for each in found]) for found in (xs, ys))
    plot = _scatter(place, claim.x, claim.y, x, y, by_trial(xs[0])[1].noun)
    if len(xs) > 1:
        plot.caption += f" It shows {len(xs):,} settings together; the estimate is the mean of their correlations."
    return plot


def _strips(place: int | None, title: str, observed: Mapping[str, _Observed | None]) -> Plot | None:
    every = {name: each for name, each in observed.items() if each}
    shown = dict(list(every.items())[:MOST_STRIPS])
    if not shown:
        return None
    first = next(iter(shown.values()))
    together = np.concatenate([each.values for each in shown.values()])
    levels = np.unique(together)
    is_few = max(len(each.values) for each in shown.values()) <= MOST_DOTS
    as_dots = is_few and (len(levels) > 2 or len(first.values) <= 10)
    strips = [
        Strip(name=name, size=count(len(each.values), each.noun), mean=each.mean, shown_mean=number(each.mean))
        for name, each in shown.items()
    ]
    for strip, each in zip(strips, shown.values(), strict=True):
        if as_dots:
            strip.dots = each.values.tolist()
        else:
            strip.bars = _bars(each.values, levels)
    caption = f"Each dot is one {first.noun}" if as_dots else f"The bars count the {first.noun}s"
    if first.settings > 1:
        caption += f", averaged over {first.settings:,} settings"
    caption += ". The diamond is the mean."
    if len(every) > len(shown):
        caption += f" These are the first {len(shown)} of {len(every):,}."
    return Plot(claim=place, title=title, caption=caption, strips=strips)


def _bars(values: Values, levels: Values) -> list[tuple[float, float, int]]:
    """`levels` has every value of every strip. A few get a bar each, since bins would make a comb of them."""
    if len(levels) <= _BINS:
        found, counts = np.unique(values, return_counts=True)
        return list(zip(found.tolist(), found.tolist(), counts.tolist(), strict=True))
    edges = np.linspace(levels[0], levels[-1], _BINS + 1)
    counts = np.histogram(values, edges)[0]
    return [(float(edges[at]), float(edges[at + 1]), int(counts[at])) for at in np.flatnonzero(counts)]


def _scatter(place: int, x_title: str, y_title: str, x: Values, y: Values, noun: str) -> Plot:
    spread = x.var()
    slope = ((x - x.mean()) * (y - y.mean())).mean() / spread if spread else 0.0
    line = [(float(end), float(y.mean() + slope * (end - x.mean()))) for end in (x.min(), x.max())]
    drawn = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    caption = f"Each dot is one of {count(len(x), noun)}."
    if len(drawn) < len(x):
        caption = f"The dots are {len(drawn)} of {count(len(x), noun)}, drawn at random."
    points = list(zip(x[drawn].tolist(), y[drawn].tolist(), strict=True))
    scatter = Scatter(y_title=y_title, points=points, line=line)
    return Plot(claim=place, title=x_title, caption=f"{caption} The line is fitted to all of them.", scatter=scatter)
