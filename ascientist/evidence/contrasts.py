"""A weighted sum of conditions' results, observation by observation, and the tests of its mean."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ascientist.evidence import intervals
from ascientist.evidence.dependence import Sampled, summed_mean, textbook_mean
from ascientist.evidence.intervals import Ends, Interval, Values, untested
from ascientist.records.runs.measurements import Measured, Sampling


@dataclass(frozen=True)
class Combination:
    """The sum of the means of its parts is the contrast. The parts are independent samples."""

    parts: Mapping[str, Sampled]  # by the name of their sampling
    weights: Sequence[float]
    scale: float  # the size of the largest term, against which rounding is judged
    binary: bool = False  # every term is a failure or a success

    @classmethod
    def of(cls, terms: Sequence[tuple[float, Measured]], binary: bool = False) -> "Combination":
        sums = _added([(weight * term.values, term.sampling) for weight, term in terms])
        scale = max(abs(weight) * float(np.abs(term.values).max()) for weight, term in terms)
        parts = {}
        for name, (values, sampling) in sums.items():
            values = np.where(np.abs(values) <= 1e-12 * scale, 0.0, values)
            seeds_agree = len(values) > 1 and (values == values[0]).all()
            parts[name] = (values[:1] if seeds_agree else values, sampling)
        return cls(parts, [weight for weight, _ in terms], scale, binary)

    @property
    def mean(self) -> float:
        return sum(float(values.mean()) for values, _ in self.parts.values())

    def alike(self) -> tuple[Values, float] | None:
        """Gives the values and their `test_share`, if they are one sample with no clusters, order or seeds."""
        (values, sampling), *others = self.parts.values()
        if others or len(values) > 1 or sampling.clusters is not None or sampling.overlap is not None:
            return None
        return values[0], sampling.test_share

    def has_exact_test(self) -> bool:
        """Tells whether it is one rate of success, or the difference of two, over observations that are alike."""
        return self.binary and self.alike() is not None and sorted(self.weights) in ([1], [-1], [-1, 1])

    def times(self, factor: float) -> "Combination":
        parts = {name: (factor * values, sampling) for name, (values, sampling) in self.parts.items()}
        return Combination(parts, [factor * weight for weight in self.weights], abs(factor) * self.scale)

    def plus(self, other: "Combination") -> "Combination":
        parts = _added([*self.parts.values(), *other.parts.values()])
        return Combination(parts, [*self.weights, *other.weights], max(self.scale, other.scale))

    def bounds(self, least: float, most: float) -> Ends:
        """Gives the contrast's own range, from that of its metric."""
        ends = [sorted((weight * least, weight * most)) for weight in self.weights if weight]
        return sum(low for low, _ in ends), sum(high for _, high in ends)


def _added(terms: Sequence[Sampled]) -> dict[str, Sampled]:
    sums: dict[str, Sampled] = {}
    for values, sampling in terms:
        if sampling.name in sums:
            earlier, theirs = sums[sampling.name]
            values, sampling = earlier + values, _more_overlapping(theirs, sampling)
        sums[sampling.name] = (values, sampling)
    return sums


def _more_overlapping(first: Sampling, second: Sampling) -> Sampling:
    return second if second.test_share > first.test_share else first


def own_test(contrast: Combination, name: str, widen_above: bool) -> Interval:
    """Applies the test that fits the contrast's values and the way in which they were sampled."""
    alike = contrast.alike()
    if alike is None:
        interval = summed_mean(list(contrast.parts.values()), name, contrast.scale, widen_above=widen_above)
        sign = 1 if contrast.weights[0] > 0 else -1
        if contrast.binary and all(sign * weight > 0 for weight in contrast.weights):
            return _as_rate(interval.signed(sign)).signed(sign)
        return interval
    values, test_share = alike
    weights = sorted(contrast.weights)
    if contrast.has_exact_test():
        if len(weights) == 2:
            return intervals.paired_proportions(values, test_share)
        return intervals.proportion(abs(float(values.mean())), len(values), test_share).signed(weights[0])
    interval = intervals.mean(values, test_share, name, contrast.scale, widen_above=widen_above)
    if contrast.binary and weights[0] < 0 < weights[-1]:
        return interval.no_surer_than(min(1.0, 2.0 ** (1 - np.count_nonzero(values))))  # the sign test's least p
    return interval


def _as_rate(interval: Interval) -> Interval:
    """Moves the interval of a rate of success to the scale of log odds, where its error varies less with it."""
    rate = interval.estimate
    if not interval.error or not 0 < rate < 1:
        return interval
    slope = 1 / (rate * (1 - rate))

    def ends(alpha: float) -> Ends:
        low, high = (float(special.expit(special.logit(rate) + slope * (end - rate))) for end in interval.ends(alpha))
        return low, high

    def against(true: float) -> float:
        odds = special.logit(min(max(true, 1e-12), 1 - 1e-12))
        return interval.against(rate + float(odds - special.logit(rate)) / slope)

    return replace(interval, ends=ends, against=against, method=f"{interval.method}, on the scale of log odds")


def textbook_test(contrast: Combination, name: str) -> Interval:
    if contrast.has_exact_test() and len(contrast.weights) == 1:  # the exact interval is the textbook's
        return own_test(contrast, name, True)
    return textbook_mean(list(contrast.parts.values()), name, contrast.scale)


def share_of(gain: Combination, base: Combination, test: Callable[[Combination], Interval]) -> Interval:
    """Estimates the gain as a share of the size of the base, by Fieller's method.

    A share is ruled out where the test finds that the gain less that share of the base is not zero.
    """
    from scipy import optimize

    size = abs(base.mean)
    if size <= 1e-12 * base.scale:
        return untested(None, "the baseline's mean is zero")
    base = base.times(math.copysign(1, base.mean))
    estimate, of_base = gain.mean / size, test(base)

    def rest(share: float) -> Interval:
        return test(gain.plus(base.times(-share)))

    at_estimate = rest(estimate)
    if not at_estimate.error:  # every observation has the same share
        return at_estimate.signed(1 / size, -estimate * size)
    error = at_estimate.error / size

    def end(direction: int, alpha: float) -> float:
        def excess(errors: float) -> float:
            return rest(estimate + direction * errors * error).p - alpha

        for far in (4.0**power for power in range(1, 12)):
            if excess(far) < 0:
                return estimate + direction * error * float(optimize.brentq(excess, 0, far, xtol=1e-8))
        return direction * math.inf

    def ends(alpha: float) -> Ends:
        return (end(-1, alpha), end(1, alpha)) if of_base.p < alpha else (-math.inf, math.inf)

    method = f"Fieller's interval for a ratio, by {at_estimate.method}"
    if of_base.error and of_base.low <= 0:
        method += ", where the baseline's mean may be zero"
    return Interval(estimate, ends, lambda true: max(rest(true).p, of_base.p), method, error, at_estimate.freedom)


def sum_of_shares(
    ratios: Sequence[tuple[Combination, Combination]], test: Callable[[Combination], Interval]
) -> Interval:
    """Estimates a sum of gains, each as a share of its own base, by the delta method."""
    if any(abs(base.mean) <= 1e-12 * base.scale for _, base in ratios):
        return untested(None, "a baseline's mean is zero")
    estimate = sum(gain.mean / abs(base.mean) for gain, base in ratios)
    if any(test(base).p >= intervals.ALPHA for _, base in ratios):
        return untested(estimate, "a baseline's mean may be zero")
    first, *others = (gain.plus(base.times(-gain.mean / base.mean)).times(1 / abs(base.mean)) for gain, base in ratios)
    for other in others:
        first = first.plus(other)
    interval = test(first).signed(1, -estimate)
    return replace(interval, estimate=estimate, method=f"the delta method for ratios, by {interval.method}")
