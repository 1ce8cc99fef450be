"""Which runs a measurement or a race needs next, and what they show."""

import math
from collections.abc import Iterator
from statistics import fmean, median, stdev

from ascientist.evidence import racing
from ascientist.experiments.improving.calls import Call, Side
from ascientist.records.improving.search import Original

_RUNS_OF_THE_ORIGINAL = 6
_REPEATS = 2
_AHEAD = 4  # pairs that a cluster may run before it is known that they are needed


class Measurement:
    """The original on its first seeds, and on some of them again."""

    def __init__(self, side: Side, most: int, is_a_timing: bool = False) -> None:
        self._is_a_timing = is_a_timing
        self._side = side
        self._again = Side(side.edits, side.timeout)
        self._runs = min(_RUNS_OF_THE_ORIGINAL, most)

    def wanted(self) -> Iterator[Call]:
        scores = self._side.scores
        has_ties = len(set(scores.values())) < len(scores)  # a rounded timing would then often repeat by chance
        for side, runs in ((self._side, self._runs), (self._again, self._runs if has_ties else _REPEATS)):
            yield from ((side, index) for index in range(runs) if index not in side.scores)

    def result(self) -> Original:
        scores = [self._side.scores[index] for index in range(self._runs)]
        seconds = [*self._side.seconds, *self._again.seconds]
        return Original(
            mean=fmean(scores),
            noise=stdev(scores),
            runs=len(scores),
            seconds=median(seconds),
            slowest=max(seconds),
            repeatable=not self._is_a_timing and _repeats(self._side, self._again, stdev(scores)),
        )


class OneRun:
    """Shows whether a version runs at all."""

    def __init__(self, side: Side) -> None:
        self._side = side

    def wanted(self) -> Iterator[Call]:
        if not self._side.scores:
            yield self._side, 0


class Race:
    """It is decided on the pairs in the order of their seeds, so a cluster comes to the same end as one machine."""

    def __init__(self, new: Side, best: Side, original: Original, sign: int, rule: racing.Rule, most: int) -> None:
        self.new = new
        self.best = best
        self.again = Side(new.edits, best.timeout)
        self.gains: list[float] = []
        self._decision: racing.Decision | None = None
        self._original = original
        self._sign = sign
        self._rule = rule
        self._most = most

    def wanted(self) -> Iterator[Call]:
        decision = self._advance()
        if decision is None:
            for index in range(len(self.gains), min(self._most, len(self.gains) + _AHEAD)):
                # A timing's sides take turns to go first.
                sides = (self.best, self.new) if index % 2 and not self._original.repeatable else (self.new, self.best)
                yield from ((side, index) for side in sides if index not in side.scores)
        elif decision == "wins" and self._original.repeatable and not self.again.scores:
            yield self.again, 0

    def decision(self) -> racing.Decision | None:
        """None where it was cut short."""
        return None if any(self.wanted()) else self._decision

    def repeats(self) -> bool:
        """Whether a winner gave the same value when a seed was run again, as the original does."""
        return _repeats(self.new, self.again, self._original.noise)

    def _advance(self) -> racing.Decision | None:
        while self._decision is None and (index := len(self.gains)) in self.new.scores and index in self.best.scores:
            new, best = self.new.scores[index], self.best.scores[index]
            self.gains.append(0.0 if math.isclose(new, best, rel_tol=1e-12) else self._sign * (new - best))
            is_fixed = all(len({side.scores[each] for each in range(index + 1)}) == 1 for side in (self.new, self.best))
            self._decision = racing.decide(self.gains, self._rule, self._original.noise, self._most, is_fixed)
        return self._decision


def _repeats(first: Side, again: Side, noise: float) -> bool:
    """The audit allows as much for sums that threads make in another order."""
    pairs = ((first.scores[index], value) for index, value in again.scores.items())
    return all(math.isclose(*pair, rel_tol=1e-7, abs_tol=0.001 * noise) for pair in pairs)
