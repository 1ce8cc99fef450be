"""Claims about the metrics of conditions, in the settings and categories that they cover."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ascientist.evidence import contrasts, ties
from ascientist.evidence.betting import bounded_mean
from ascientist.evidence.contrasts import Combination
from ascientist.evidence.correlations import correlation, mean_correlation
from ascientist.evidence.dependence import independent_units
from ascientist.evidence.intervals import Ends, Interval, Values, untested, zero_or_one
from ascientist.evidence.source import DoesNotApply, Size, Test
from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Kind, Term, Where
from ascientist.lab.kinds.correlation import Correlation
from ascientist.lab.kinds.scope import is_among
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.measurements import Measured, Place, Sampling

_NAMES = {"threshold": "the one-sample t-test", "trend": "the t-test of each trial's slope"}
_NOTHING = "no observation is in the claim's scope"
Terms = Sequence[tuple[float, Measured]]


def measurements(
    plan: Plan, results: Results, condition: str, metric: str, where: Where, off: str | None = None
) -> list[Measured]:
    """Gives a metric in each setting that `where` allows, for the observations of the categories that it allows."""
    factors = plan.factors
    if not factors and not results.measured:
        values = np.array([(results.knockouts[off] if off else results.trials).column(condition, metric)], dtype=float)
        share = results.closing.test_shares().get(condition, 0.0)
        return [Measured(values, Sampling("trials", "trial", test_share=share))]
    allowed = [
        [place for place, level in enumerate(levels) if name not in where or is_among(level, where[name])]
        for name, levels in factors.items()
    ]
    sizes = [len(levels) for levels in factors.values()]
    strides = [math.prod(sizes[number + 1 :]) for number in range(len(sizes))]
    settings = (sum(map(int.__mul__, places, strides)) for places in product(*allowed))
    categories = {name: levels for name, levels in where.items() if name not in factors}
    found = [_in_categories(results.measured[Place(condition, metric, number, off)], categories) for number in settings]
    return [measured for measured in found if measured.values.size]


def by_trial(measured: Measured) -> tuple[Values, Sampling]:
    """Gives one value for each call of the condition. On sealed rows, that is each seed's score."""
    if measured.sampling.noun == "row" or len(measured.values) > 1:
        return measured.values.mean(axis=1), Sampling("seeds", "trial")
    return measured.values[0], measured.sampling


def _in_categories(measured: Measured, where: Where) -> Measured:
    if not where:
        return measured
    sampling, kept = measured.sampling, np.ones(measured.values.shape[1], dtype=bool)
    for name, levels in where.items():
        column = sampling.categories[name]
        kept &= np.isin(column, [value for value in set(column.tolist()) if is_among(value, levels)])
    clusters = None if sampling.clusters is None else np.unique(sampling.clusters[kept], return_inverse=True)[1]
    categories = {name: column[kept] for name, column in sampling.categories.items()}
    narrowed = replace(sampling, clusters=clusters, categories=categories)
    return replace(measured, values=measured.values[:, kept], sampling=narrowed)


class Metrics:
    """The source of a claim about conditions. With `knocked_out`, its treatments have their mechanism off."""

    def __init__(self, plan: Plan, claim: Claim, results: Results, knocked_out: bool = False) -> None:
        self._plan, self._claim, self._results = plan, claim, results
        self._off = claim.mechanism if knocked_out else None
        self._name = claim.metric or claim.y
        self._metric = plan.metrics[self._name]
        self.sign = 1 if self._metric.better == "higher" else -1

    def levels(self, name: str, where: Where) -> list[Level]:
        if name in self._plan.factors:
            return self._plan.factors[name]
        found = self._measured(self._claim.compared()[0], where)
        return sorted(set(found[0].sampling.categories[name].tolist())) if found else []

    def size(self, kind: Kind, where: Where) -> Size:
        found = [each for name in self._claim.compared() for each in self._measured(name, where)]
        if not found:
            return Size(0, "item", 0)
        if isinstance(kind, Correlation):
            found = [Measured(values[None], sampling) for values, sampling in map(by_trial, found)]
        samples = {each.sampling.name: (each.values.shape[1], each.sampling) for each in found}.values()
        units = [independent_units(sampling, n) for n, sampling in samples]
        sampling = found[0].sampling
        clusters = sum(units) if sampling.clusters is not None else None
        seeds = max(len(each.values) for each in found) if sampling.noun == "row" else None
        size = Size(0, sampling.noun, min(units), clusters, seeds, max(each.sampling.test_share for each in found))
        if clusters and sampling.noun == "row":
            return replace(size, observations=clusters, unit="group")
        counts = [n for n, _ in samples]
        return replace(size, observations=max(counts) if sampling.noun == "trial" else sum(counts))

    def estimate(self, kind: Kind, where: Where, test: Test) -> Interval:
        if isinstance(kind, Correlation):
            return self._correlation(kind, where, test)
        wanted = kind.contrasts(self.sign)
        gains = [self._terms(kind, contrast.terms, where) for contrast in wanted]
        if not all(gains):
            return untested(None, _NOTHING)
        terms = [term for gain in gains for term in gain]
        contrast = Combination.of(terms, self._is_binary(terms))
        if test is Test.RANGE_ALONE:
            return self._by_range(contrast, terms)
        name = _NAMES.get(kind.test, "the paired t-test")
        apply: Any = partial(contrasts.textbook_test, name=name)
        if test is not Test.TEXTBOOK:
            apply = partial(contrasts.own_test, name=name, widen_above=test is Test.BOTH_TAILS or kind.two_sided)
        interval: Interval = apply(contrast)
        allowance = None if test is Test.TEXTBOOK else self._for_ties(kind, contrast, terms)
        if self._claim.relative:
            bases = [Combination.of(self._terms(kind, [each.base], where)) for each in wanted if each.base]
            if len(bases) > 1:
                return contrasts.sum_of_shares(list(zip(map(Combination.of, gains), bases, strict=True)), apply)
            absolute, interval = interval, contrasts.share_of(contrast, bases[0], apply)
            if size := abs(bases[0].mean):
                allowance = allowance and allowance.signed(1 / size)
                interval = interval.no_surer_than(absolute.p)
        return _with_allowance(interval, allowance)

    def _measured(self, condition: str, where: Where, off: str | None = None) -> list[Measured]:
        return measurements(self._plan, self._results, condition, self._name, where, off)

    def _terms(self, kind: Kind, terms: Sequence[Term], where: Where) -> Terms:
        weighted = []
        for term in terms:
            off = self._off if term.condition == getattr(kind, "treatment", None) else None
            found = self._measured(term.condition, {**where, **(term.at or {})}, off)
            weighted += [(term.weight / len(found), measured) for measured in found]
        return weighted

    def _is_binary(self, terms: Terms) -> bool:
        """Values that are all 1, or all 0, may as well be those of an accuracy or an error at its limit."""
        if not all(zero_or_one(term.values) and not term.linearised for _, term in terms):
            return False
        return self._declared_binary(terms) or _spread(terms) > 0

    def _declared_binary(self, terms: Terms) -> bool:
        return self._metric.binary or all(term.binary for _, term in terms)

    def _range(self, terms: Terms) -> Ends:
        least, most = self._metric.range or ((0.0, 1.0) if self._declared_binary(terms) else (None, None))
        return -math.inf if least is None else least, math.inf if most is None else most

    def _by_range(self, contrast: Combination, terms: Terms) -> Interval:
        alike, (least, most) = contrast.alike(), self._range(terms)
        if not alike or alike[1] or self._claim.relative or math.isinf(most - least):
            raise DoesNotApply
        if any(term.linearised for _, term in terms):
            raise DoesNotApply
        return bounded_mean(alike[0], *contrast.bounds(least, most))

    def _for_ties(self, kind: Kind, contrast: Combination, terms: Terms) -> Interval | None:
        """Bounds what ties hide, wherever they would favour the claim or are of successes."""
        least, most = self._range(terms)
        undeclared = self._metric.range is None and self._plan.version == 1
        if contrast.binary or (undeclared and all(zero_or_one(term.values) for _, term in terms)):
            least, most = 0.0, 1.0  # a plan with no version has always had its successes known by sight
        exact = contrast.binary and contrast.alike() and sorted(contrast.weights) in ([1], [-1], [-1, 1])
        rows, width = self._rows(contrast), most - least
        if kind.test == "threshold":
            best = most if self.sign > 0 else least
            if exact or math.isinf(width):
                return None
            return ties.allowance(contrast, self.sign * best, width, rows)
        all_tied = not any(values.any() for values, _ in contrast.parts.values())
        if not (kind.asserts_sameness or (contrast.binary and not exact) or (rows and all_tied and not exact)):
            return None
        step = _spread(terms) or width
        if rows and math.isfinite(width):
            step = width
        elif math.isinf(step) and not kind.asserts_sameness:
            return None
        return ties.allowance(contrast, 0.0, step * sum(weight for weight in contrast.weights if weight > 0), rows)

    def _rows(self, contrast: Combination) -> float | None:
        """Counts the rows of data that the contrast was scored on, where they are known and independent."""
        closing, rows = self._results.closing, 0.0
        open_rows = {held.data: held.rows - held.sealed for held in closing.held}
        split_rows = min(closing.split_rows.get(name, 0) for name in self._claim.compared())
        for values, sampling in contrast.parts.values():
            if sampling.noun == "row":
                rows += independent_units(sampling, values.shape[1])
            elif sampling.test_share and (known := open_rows.get(sampling.name, split_rows)):
                rows += known * (1 - (1 + sampling.test_share) ** -values.shape[1])  # those that were ever tested
            else:
                return None
        return rows

    def _correlation(self, kind: Correlation, where: Where, test: Test) -> Interval:
        if test is Test.RANGE_ALONE:
            raise DoesNotApply
        xs, ys = (measurements(self._plan, self._results, kind.condition, name, where) for name in (kind.x, kind.y))
        columns = [(by_trial(x)[0], *by_trial(y)) for x, y in zip(xs, ys, strict=True)]
        if not columns:
            return untested(None, _NOTHING, 1.0)
        x, y, sampling = columns[0]
        if len(columns) > 1 or sampling.clusters is not None or sampling.overlap is not None:
            interval = mean_correlation(columns)
        elif test is Test.TEXTBOOK:
            interval = correlation(x, y, jackknife=False)
        else:
            interval = correlation(x, y, sampling.test_share)
        return interval.signed(1 if kind.direction == "positive" else -1)


def _spread(terms: Terms) -> float:
    return max(float(term.values.max()) for _, term in terms) - min(float(term.values.min()) for _, term in terms)


def _with_allowance(interval: Interval, allowance: Interval | None) -> Interval:
    if allowance is None:
        return interval
    widened = interval.no_narrower_than(allowance)
    if (widened.low, widened.high) == (interval.low, interval.high):
        return widened
    return widened.named(f"{interval.method}, with an allowance for ties" if interval.error else allowance.method)
