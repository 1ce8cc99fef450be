"""A treatment's gain is larger at one level of a factor than at another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level, in_words, level_text
from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits
from ascientist.lab.kinds.wording import Scale, as_words

_WAYS = ("larger", "smaller")


@dataclass(frozen=True)
class Interaction(Kind):
    """The gain at the second level minus that at the first."""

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

    def question(self, scale: Scale) -> str:
        first, second = map(level_text, self.levels)
        size = f", by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        gain = f"the gain of {self.treatment} over {self.baseline} on {self.metric}"
        return as_words(f"is {gain} larger at {self.factor} = {second} than at {first}{size}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        first, second = map(level_text, self.levels)
        moved = scale.signed(estimate, _WAYS) if estimate else "no different"
        gain = f"the gain of {self.treatment} over {self.baseline}{scale.on(self.metric)}"
        sentence = f"{gain} was {moved} at {self.factor} = {second} than at {first}"
        if len(means) == 4 and not (self.relative and 0 in means[1::2]):
            gains = []
            for treated, untreated in (means[2:], means[:2]):
                size = scale.sign * (treated - untreated) / (abs(untreated) if self.relative else 1)
                gains.append(f"a {'loss' if size < 0 else 'gain'} of {scale.gap(size)}")
            sentence += f": {' against '.join(gains)}"
        return as_words(sentence)

    def span(self, low: float, high: float, scale: Scale) -> str:
        return scale.span(low, high, _WAYS)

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
