"""Claims about the metrics of conditions, in the settings and categories that they cover."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ascientist.evidence import contrasts, ties
from ascientist.evidence.betting import bounded_mean
from ascientist.evidence.contrasts import Combination
from ascientist.evidence.correlations import correlation, mean_correlation
from ascientist.evidence.dependence import independent_units
from ascientist.evidence.intervals import Ends, Interval, untested, zero_or_one
from ascientist.evidence.selection import Selection, by_trial
from ascientist.evidence.source import DoesNotApply, Size, Test
from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Kind, Term, Where
from ascientist.lab.kinds.correlation import Correlation
from ascientist.records.plans.claim import Claim
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import Results
from ascientist.records.runs.measurements import Measured

_NAMES = {"threshold": "the one-sample t-test", "trend": "the t-test of each trial's slope"}
_NOTHING = "no observation is in the claim's scope"
Terms = Sequence[tuple[float, Measured]]


class Metrics:
    """The source of a claim about conditions. With `knocked_out`, its treatments have their mechanism off."""

    def __init__(self, plan: Plan, claim: Claim, results: Results, knocked_out: bool = False) -> None:
        self._plan, self._claim, self._results = plan, claim, results
        self._selection = Selection(plan, results)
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
        apply: Callable[[Combination], Interval] = partial(contrasts.textbook_test, name=name)
        if test is not Test.TEXTBOOK:
            apply = partial(contrasts.own_test, name=name, widen_above=test is Test.BOTH_TAILS or kind.two_sided)
        interval = apply(contrast)
        if test is Test.TEXTBOOK:
            allowance = None
        elif kind.test == "threshold":
            return self._near_an_end(interval, contrast, terms)
        else:
            allowance = self._for_ties(kind, contrast, terms)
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
        return self._selection.of(condition, self._name, where, off)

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

    def _likely_range(self, contrast: Combination, terms: Terms) -> Ends:
        """In a plan with no version, values of 0 or 1 with no declared range may be failures or successes."""
        undeclared = self._metric.range is None and self._plan.version == 1
        if contrast.binary or (undeclared and all(zero_or_one(term.values) for _, term in terms)):
            return 0.0, 1.0
        return self._range(terms)

    def _near_an_end(self, interval: Interval, contrast: Combination, terms: Terms) -> Interval:
        """Allows for one condition's values being mostly at one end of their range."""
        least, most = sorted(self.sign * end for end in self._likely_range(contrast, terms))
        if contrast.has_exact_test() or math.isinf(most - least):
            return interval
        nearer = most if interval.estimate > (least + most) / 2 else least
        allowance = ties.allowance(contrast, nearer, most - least, self._rows(contrast))
        if allowance and interval.error is None and interval.estimate == nearer:
            return allowance.inside(least, most)  # which is exact, where the sign test may have too few trials
        return _with_allowance(interval, allowance and allowance.inside(least, most))

    def _for_ties(self, kind: Kind, contrast: Combination, terms: Terms) -> Interval | None:
        """Bounds what ties hide where they would favour the claim, or are of successes or of a known number of rows."""
        least, most = self._likely_range(contrast, terms)
        rows, width = self._rows(contrast), most - least
        all_tied = not any(values.any() for values, _ in contrast.parts.values())
        if not kind.asserts_sameness and (contrast.has_exact_test() or not (contrast.binary or (rows and all_tied))):
            return None
        step = _spread(terms) or width
        if rows and math.isfinite(width):
            step = width
        elif math.isinf(step) and not kind.asserts_sameness:
            return None
        step *= sum(weight for weight in contrast.weights if weight > 0)
        is_constant = all(np.ptp(values) == 0 for values, _ in contrast.parts.values())
        if contrast.binary and is_constant and not all_tied:  # one side wins every time
            allowance = ties.allowance(contrast, contrast.mean, step, rows)
            return allowance and allowance.inside(*contrast.bounds(least, most))
        return ties.allowance(contrast, 0.0, step, rows)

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
        xs, ys = (self._selection.of(kind.condition, name, where) for name in (kind.x, kind.y))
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
