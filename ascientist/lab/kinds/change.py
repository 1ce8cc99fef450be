"""One condition's metric rises or falls from one level of a factor to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level, in_words, level_text
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits


@dataclass(frozen=True)
class Change(Kind):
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
