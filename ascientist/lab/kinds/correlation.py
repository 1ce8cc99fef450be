"""Two metrics of one condition rise or fall together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ascientist.lab.figures import Figure, scatter_figure
from ascientist.lab.kinds.base import Kind, Sample, four_digits


@dataclass(frozen=True)
class Correlation(Kind):
    test = "correlation"
    noun = "correlation"
    on_fishers_scale = True
    has_drawn_input = True

    condition: str
    x: str
    y: str
    direction: str
    min_effect: float

    def statement(self) -> str:
        strength = f", with an estimated |r| of {self.min_effect:g} or more" if self.min_effect else ""
        return f"in {self.condition}, {self.x} and {self.y} are {self.direction}ly correlated{strength}"

    def quantity(self) -> str:
        return "Correlation" if self.direction == "positive" else "Negated correlation"

    def impossibilities(self) -> Iterator[str]:
        if self.x == self.y:
            yield "the claim correlates a metric with itself; name two different ones."
        if self.min_effect >= 1:
            yield "min_effect is the least size of the correlation, so it must be under 1."

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        import numpy as np

        x, y = sample.array(self.condition, self.x), sample.array(self.condition, self.y)
        r = np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else 0.0
        return f"correlation of {self.x} and {self.y} in {self.condition}: {four_digits(r)}"

    def figure(self, sample: Sample) -> Figure:
        x, y = sample.column(self.condition, self.x), sample.column(self.condition, self.y)
        return scatter_figure(self.x, self.y, x, y)
