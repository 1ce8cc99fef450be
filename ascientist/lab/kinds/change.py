"""One condition's metric rises or falls from one level of a factor to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level, in_words, level_text
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits
from ascientist.lab.kinds.wording import Scale, as_words, higher_or_lower


@dataclass(frozen=True)
class Change(Kind):
    """How far the metric moves from the first level to the second."""

    test = "change"
    noun = "change"

    condition: str
    metric: str
    factor: str
    levels: Sequence[Level]
    direction: str
    min_effect: float
    relative: bool = False

    def statement(self) -> str:
        first, second = map(level_text, self.levels)
        moves = "rises" if self.direction == "positive" else "falls"
        size = estimated(self.min_effect, self.relative)
        return f"in {self.condition}, {self.metric} {moves} as {self.factor} goes from {first} to {second}{size}"

    def question(self, scale: Scale) -> str:
        first, second = map(level_text, self.levels)
        move = "rise" if self.direction == "positive" else "fall"
        size = f" by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        subject = f"the {self.metric} of {self.condition}"
        return as_words(f"does {subject} {move}{size} as {self.factor} goes from {first} to {second}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        first, second = map(level_text, self.levels)
        moved = scale.signed(estimate, higher_or_lower(self.direction)) if estimate else "no different"
        places = f"at {self.factor} = {second} than at {first}"
        return as_words(f"the {self.metric} of {self.condition} was {moved} {places}{scale.against(means)}")

    def span(self, low: float, high: float, scale: Scale) -> str:
        return scale.span(low, high, higher_or_lower(self.direction))

    def quantity(self) -> str:
        move = "rise" if self.direction == "positive" else "fall"
        return f"Relative {move}" if self.relative else move.capitalize()

    def contrasts(self, sign: int) -> list[Contrast]:
        first, second = ({self.factor: [level]} for level in self.levels)
        weight = 1 if self.direction == "positive" else -1
        change = [Term(weight, self.condition, second), Term(-weight, self.condition, first)]
        return [Contrast(change, Term(1, self.condition, first))]

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        means = [f"{four_digits(sum(column) / len(column))} at {name}" for name, column in self._ends(sample).items()]
        return f"mean of {self.metric} in {self.condition}: {', and '.join(means)}"

    def figure(self, sample: Sample) -> Figure:
        return paired_figure(self.metric, sample.better[self.metric], self._ends(sample))

    def _ends(self, sample: Sample) -> dict[str, list[float]]:
        return {
            in_words({self.factor: level}): sample.at({self.factor: [level]}).column(self.condition, self.metric)
            for level in self.levels
        }
