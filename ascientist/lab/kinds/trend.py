"""A metric rises or falls over three or more conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits
from ascientist.lab.kinds.wording import Scale, as_words, higher_or_lower, listed


@dataclass(frozen=True)
class Trend(Kind):
    """The mean slope of the metric, for one step or one unit of the levels."""

    test = "trend"
    noun = "slope"

    metric: str
    conditions: Sequence[str]
    direction: str
    min_effect: float
    levels: Sequence[float] = ()

    def statement(self) -> str:
        moves = "rises" if self.direction == "positive" else "falls"
        statement = f"{self.metric} {moves} over {', '.join(self.conditions)}"
        if self.min_effect:
            unit = "for each unit of level" if self.levels else "a step"
            statement += f"{estimated(self.min_effect)} {unit}"
        return statement

    def question(self, scale: Scale) -> str:
        move = "rise" if self.direction == "positive" else "fall"
        size = f", by {scale.planned(self.min_effect)} or more {self._each()}" if self.min_effect else ""
        return f"does {as_words(self.metric)} {move} over {listed(self.conditions)}{size}"

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        rose = (estimate > 0) == (self.direction == "positive")
        moved = f"{'rose' if rose else 'fell'} by {scale.gap(estimate)} {self._each()}" if estimate else "had no slope"
        values = f": {listed(scale.values(means))}" if means else ""
        return f"over {listed(self.conditions)}, {as_words(self.metric)} {moved}{values}"

    def span(self, low: float, high: float, scale: Scale) -> str:
        return f"{scale.span(low, high, higher_or_lower(self.direction))} {self._each()}"

    def quantity(self) -> str:
        move = "Rise" if self.direction == "positive" else "Fall"
        return f"{move} per unit of level" if self.levels else f"{move} per step"

    def impossibilities(self) -> Iterator[str]:
        if len(self.conditions) < 3:
            yield "a trend needs three conditions or more; compare two with test: difference."
        levels = list(self.levels)
        if levels and (len(levels) != len(self.conditions) or sorted(set(levels)) != levels):
            yield "levels must be one rising number for each of the trend's conditions."

    def contrasts(self, sign: int) -> list[Contrast]:
        steps = self.steps()
        centred = [step - sum(steps) / len(steps) for step in steps]
        spread = sum(step**2 for step in centred) * (1 if self.direction == "positive" else -1)
        return [Contrast([Term(step / spread, name) for step, name in zip(centred, self.conditions, strict=True)])]

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        import numpy as np

        steps = np.array(self.steps())
        centred = steps - steps.mean()
        means = np.array([sample.mean(name, self.metric) for name in self.conditions])
        slope = centred @ (means - means[0]) / (centred @ centred)
        return f"slope of {self.metric} over {', '.join(self.conditions)}: {four_digits(slope)}"

    def figure(self, sample: Sample) -> Figure:
        columns = {name: sample.column(name, self.metric) for name in self.conditions}
        return paired_figure(self.metric, sample.better[self.metric], columns)

    def steps(self) -> list[float]:
        return list(self.levels) or [float(step) for step in range(len(self.conditions))]

    def _each(self) -> str:
        return "for each unit of level" if self.levels else "at each step"
