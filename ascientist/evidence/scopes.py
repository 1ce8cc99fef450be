"""From single comparisons to a claim about several: in some of its settings, for one of its treatments, in general.

"One of", "each of" and "at least k of" are one question: is the k-th largest of n effects above zero? Its p-value is
the k-th smallest of theirs, times n - k + 1 (Benjamini and Heller, 2008). That holds however they depend on each other.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ascientist.evidence.intervals import Ends, Interval, untested, within
from ascientist.evidence.signed_rank import signed_rank
from ascientist.evidence.source import DoesNotApply, Source, Test
from ascientist.lab.factors import Setting
from ascientist.lab.kinds.base import Kind, Where
from ascientist.lab.kinds.scope import Scope, only
from ascientist.records.plans.claim import Claim

# Levels count as independent unless their mean is noisier than that would make it nine times in ten.
_SHARED_NOISE = 0.1


class Ground(NamedTuple):
    """One comparison that a verdict rests on."""

    interval: Interval
    tries: int  # what its p-value is multiplied by
    treatment: str


class Decided(NamedTuple):
    interval: Interval
    grounds: Sequence[Ground]
    pair: str = ""  # the two conditions whose estimate this is


@dataclass(frozen=True)
class Question:
    """A claim, to be answered from one source."""

    kind: Kind
    scope: Scope
    source: Source
    factors: Where
    sign: int  # 1 where the metric is better higher
    least: float  # the claim's min_effect

    @classmethod
    def of(cls, claim: Claim, source: Source, factors: Where, sign: int) -> "Question":
        return cls(claim.kind, claim.scope, source, factors, sign, reachable(claim.min_effect))

    def answer(self, test: Test) -> Decided:
        treatments = self.scope.treatments
        if self.scope.same_winner:
            return self._ranked([self._counted([name], test) for name in treatments], 1, "treatments")
        return self._counted(treatments, test)

    def at(self, setting: Setting) -> "Question":
        """Gives the same question in one setting or category."""
        across = None if self.scope.across in setting else self.scope.across
        where = {**self.scope.where, **only(setting)}
        return replace(self, scope=replace(self.scope, where=where, at_least=None, same_winner=False, across=across))

    def levels(self, name: str) -> list[Setting]:
        return [{name: level} for level in self.scope.levels(name, self.source.levels(name, self.scope.where))]

    def counted_settings(self) -> list[Setting]:
        return self.levels(self.scope.per) if self.scope.per else self.scope.free_settings(self.factors)

    def comparison(self, **pair: Any) -> Kind:
        return replace(self.kind, **pair)

    def _counted(self, treatments: Sequence[str], test: Test) -> Decided:
        if not self.scope.at_least:
            return self._between(treatments, test)
        members = [self.at(setting)._between(treatments, test) for setting in self.counted_settings()]
        if len(members) < self.scope.at_least:
            reason = f"the claim counts {self.scope.at_least} levels of {self.scope.per}, which has {len(members)}"
            return Decided(untested(None, reason), [])
        return self._ranked(members, self.scope.at_least, "settings")

    def _between(self, treatments: Sequence[str], test: Test) -> Decided:
        if not treatments:
            return self._single(self.kind, test)
        contenders = []
        for name in treatments:
            rivals = self.scope.rivals(name)
            members = [self._single(self.comparison(treatment=name, baseline=rival), test) for rival in rivals]
            contenders.append(self._ranked(members, 1 if self.scope.any_baseline else len(members), "baselines"))
        return self._ranked(contenders, 1, "treatments")

    def _single(self, kind: Kind, test: Test) -> Decided:
        if self.scope.across:
            interval = self._in_general(kind, self.scope.across, test)
        else:
            interval = self.source.estimate(kind, self.scope.where, test)
        if kind.two_sided:
            interval = within(interval, kind.margin)  # type: ignore[attr-defined]
        elif origin := kind.origin(self.sign):
            interval = interval.signed(1, origin)
        treatment, baseline = getattr(kind, "treatment", ""), getattr(kind, "baseline", "")
        return Decided(interval, [Ground(interval, 1, treatment)], f"{treatment} against {baseline}")

    def _in_general(self, kind: Kind, factor: str, test: Test) -> Interval:
        """Takes each level of the factor for one observation."""
        if test is Test.RANGE_ALONE:
            raise DoesNotApply
        wheres = [{**self.scope.where, **only(level)} for level in self.levels(factor)]
        levels = [self.source.estimate(kind, where, Test.TEXTBOOK) for where in wheres]
        if not levels or not all(level.estimated for level in levels):
            return untested(None, f"not every level of {factor} gives an estimate")
        interval = signed_rank(np.array([level.estimate for level in levels]))
        if test is Test.TEXTBOOK or math.isinf(interval.low):
            return interval
        # Levels that were run on the same trials or rows share their luck, which the ranks cannot see.
        together = self.source.estimate(kind, self.scope.where, test)
        if not together.error:
            return interval
        own = [self.source.estimate(kind, where, test).error or 0.0 for where in wheres]
        apart = math.hypot(*own) / len(own)
        freedom = min(together.freedom, 1e4)
        if together.error <= apart * math.sqrt(float(special.chdtri(freedom, _SHARED_NOISE)) / freedom):
            return interval
        widened = interval.no_narrower_than(together.signed(1, together.estimate - interval.estimate))
        if (widened.low, widened.high) == (interval.low, interval.high):
            return widened
        return widened.named(f"{interval.method}, widened for the noise that the levels share")

    def _ranked(self, members: Sequence[Decided], needed: int, noun: str) -> Decided:
        """Estimates the least effect among the `needed` largest."""
        if len(members) == 1:
            return members[0]
        each = [member.interval for member in members]
        tries = len(each) - needed + 1

        def kth_largest(values: Sequence[float]) -> float:
            return sorted(values, reverse=True)[needed - 1]

        estimate = kth_largest([one.estimate for one in each])
        # The members that are significant must be the same that reach min_effect.
        counts = [one.estimate >= self.least or estimate < self.least for one in each]

        def ends(alpha: float) -> Ends:
            lows = [one.ends(alpha / tries)[0] for one in each]
            lows = [low if counted else min(low, 0.0) for low, counted in zip(lows, counts, strict=True)]
            return kth_largest(lows), kth_largest([one.ends(alpha / needed)[1] for one in each])

        def against(true: float) -> float:
            if estimate > true:
                above = (one for one, counted in zip(each, counts, strict=True) if counted and one.estimate > true)
                return min(1.0, tries * sorted(one.against(true) for one in above)[needed - 1])
            below = (one for one in each if one.estimate <= true)
            return min(1.0, needed * sorted(one.against(true) for one in below)[tries - 1])

        def weakness(number: int) -> tuple[float, float]:
            one = each[number]
            return (one.p if counts[number] and one.estimate > 0 else 2.0), -one.estimate

        best = [members[number] for number in sorted(range(len(each)), key=weakness)[:needed]]
        grounds = [ground._replace(tries=ground.tries * tries) for member in best for ground in member.grounds]
        how = f"for each of {needed} {noun}" if tries == 1 else f"corrected for choosing {needed} of {len(each)} {noun}"
        pair = next(member.pair for member in (*best, *members) if member.interval.estimate == estimate)
        return Decided(Interval(estimate, ends, against, f"{best[-1].interval.method}, {how}"), grounds, pair)


def reachable(min_effect: float) -> float:
    """Allows for rounding, so that 0.3 - 0.2 reaches 0.1."""
    return min_effect * (1 - 1e-9)
