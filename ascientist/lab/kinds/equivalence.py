"""A treatment is within a margin of a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.figures import Figure, dashed_lines, strip_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, amount, four_digits
from ascientist.lab.kinds.wording import Scale, as_words


@dataclass(frozen=True)
class Equivalence(Kind):
    """The margin minus the size of the difference."""

    test = "equivalence"
    noun = "difference"
    asserts_sameness = True
    two_sided = True

    metric: str
    treatment: str
    baseline: str
    margin: float
    min_effect: float = 0.0
    relative: bool = False

    def statement(self) -> str:
        return f"{self.treatment} is within {self._margin()} of {self.baseline} on {self.metric}"

    def question(self, scale: Scale) -> str:
        return as_words(f"is {self.treatment} within {scale.planned(self.margin)} of {self.baseline} on {self.metric}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        gap = self.margin - estimate
        differed = f"differed by {scale.gap(gap)}" if gap > 1e-9 * self.margin else "were level"
        sides = as_words(f"{self.treatment} and {self.baseline} {differed} on {self.metric}")
        return f"{sides}{scale.against(means)}. The plan allows a gap of {scale.planned(self.margin)}"

    def span(self, low: float, high: float, scale: Scale) -> str:
        return f"the true gap could be as large as {scale.gap(self.margin - low)}"

    def quantity(self) -> str:
        return "Room inside the margin"

    def reading(self, verdict: str, estimate: float, low: float | None, min_effect: float) -> str:
        return {
            "support": f"The whole interval of the {self.noun} lies within {self._margin()} of zero.",
            "reject": f"The whole interval of the {self.noun} lies more than {self._margin()} from zero.",
            "inconclusive": f"The trials do not show whether the {self.noun} is within {self._margin()}.",
        }[verdict]

    def impossibilities(self) -> Iterator[str]:
        if not self.margin or self.min_effect:
            yield f"the test {self.test} needs a margin above 0, which takes the place of min_effect."

    def fallback_effect(self) -> float:
        return self.margin / 2

    def contrasts(self, sign: int) -> list[Contrast]:
        return [Contrast([Term(sign, self.treatment), Term(-sign, self.baseline)], Term(1, self.baseline))]

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        difference = sample.mean(self.treatment, self.metric) - sample.mean(self.baseline, self.metric)
        return f"{self.treatment} minus {self.baseline} in {self.metric}: {four_digits(difference)}"

    def figure(self, sample: Sample) -> Figure:
        treatment, baseline = sample.column(self.treatment, self.metric), sample.column(self.baseline, self.metric)
        differences = [one - other for one, other in zip(treatment, baseline, strict=True)]
        figure = strip_figure(f"{self.treatment} minus {self.baseline}", differences, f"difference in {self.metric}")
        figure["data"].append(dashed_lines("the margin", *self._limits(sample)))
        return figure

    def _limits(self, sample: Sample) -> list[float]:
        """Gives the differences at which the margin is used up."""
        reach = self.margin * (abs(sample.mean(self.baseline, self.metric)) if self.relative else 1)
        return [-reach, reach] if self.two_sided else [-sample.sign(self.metric) * reach]

    def _margin(self) -> str:
        return amount(self.margin, self.relative)
