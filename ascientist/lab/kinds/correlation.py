"""Two metrics of one condition rise or fall together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.figures import Figure, scatter_figure
from ascientist.lab.kinds.base import Kind, Sample, four_digits
from ascientist.lab.kinds.wording import Scale, as_words, higher_or_lower


@dataclass(frozen=True)
class Correlation(Kind):
    """Pearson's r between two metrics."""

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

    def question(self, scale: Scale) -> str:
        way, _ = higher_or_lower(self.direction)
        size = f", with a correlation of {self.min_effect:g} or more in size" if self.min_effect else ""
        return as_words(f"in {self.condition}, does higher {self.x} go with {way} {self.y}{size}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        way = higher_or_lower(self.direction)[estimate < 0]
        relation = f"higher {self.x} went with {way} {self.y}" if estimate else f"{self.x} and {self.y} were unrelated"
        return as_words(f"in {self.condition}, {relation}: their correlation was {self._unsigned(estimate):.2f}")

    def span(self, low: float, high: float, scale: Scale) -> str:
        least, most = sorted(map(self._unsigned, (low, high)))
        return f"the true correlation could be anywhere from {least:.2f} to {most:.2f}"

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

    def _unsigned(self, estimate: float) -> float:
        """Gives the correlation itself, from an estimate that is positive where it favours the claim."""
        return (estimate if self.direction == "positive" else -estimate) + 0.0
