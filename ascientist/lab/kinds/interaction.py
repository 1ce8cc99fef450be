"""A treatment's gain is larger at one level of a factor than at another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level, in_words, level_text
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits


@dataclass(frozen=True)
class Interaction(Kind):
    test = "interaction"
    noun = "difference of gains"

    metric: str
    treatment: str
    baseline: str
    factor: str
    levels: Sequence[Level]
    min_effect: float
    relative: bool = False

    def statement(self) -> str:
        first, second = map(level_text, self.levels)
        gain = f"the {'relative ' if self.relative else ''}gain of {self.treatment} over {self.baseline}"
        size = estimated(self.min_effect, self.relative)
        return f"{gain} in {self.metric} is larger at {self.factor} = {second} than at {first}{size}"

    def quantity(self) -> str:
        return "Difference of relative gains" if self.relative else "Difference of gains"

    def contrasts(self, sign: int) -> list[Contrast]:
        contrasts = []
        for weight, level in zip((-sign, sign), self.levels, strict=True):
            at = {self.factor: [level]}
            gain = [Term(weight, self.treatment, at), Term(-weight, self.baseline, at)]
            contrasts.append(Contrast(gain, Term(1, self.baseline, at)))
        return contrasts

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        means = [f"{four_digits(sum(gains) / len(gains))} at {name}" for name, gains in self._gains(sample).items()]
        return f"gain of {self.treatment} over {self.baseline} in {self.metric}: {', and '.join(means)}"

    def figure(self, sample: Sample) -> Figure:
        return paired_figure(f"gain in {self.metric}", "higher", self._gains(sample))

    def _gains(self, sample: Sample) -> dict[str, list[float]]:
        gains = {}
        for level in self.levels:
            there = sample.at({self.factor: [level]})
            difference = there.array(self.treatment, self.metric) - there.array(self.baseline, self.metric)
            gains[in_words({self.factor: level})] = (sample.sign(self.metric) * difference).tolist()
        return gains
