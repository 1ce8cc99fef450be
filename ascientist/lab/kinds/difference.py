"""A treatment beats a baseline, perhaps because of a mechanism."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.figures import Figure, paired_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits
from ascientist.lab.kinds.wording import Scale, as_words


@dataclass(frozen=True)
class Difference(Kind):
    """The treatment's mean gain over the baseline, trial by trial."""

    test = "difference"
    noun = "gain"

    metric: str
    treatment: str
    baseline: str
    min_effect: float
    mechanism: str | None = None
    relative: bool = False

    def statement(self) -> str:
        cause = f", because of {self.mechanism}" if self.mechanism else ""
        size = estimated(self.min_effect, self.relative)
        return f"{self.treatment} beats {self.baseline} on {self.metric}{size}{cause}"

    def question(self, scale: Scale) -> str:
        size = f", by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        return as_words(f"does {self.treatment} beat {self.baseline} on {self.metric}{size}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        comparison = as_words(f"{self.treatment} was {scale.compared(estimate)} {self.baseline}")
        return f"{comparison}{scale.on(self.metric)}{scale.against(means)}"

    def quantity(self) -> str:
        return "Relative gain" if self.relative else "Gain"

    def contrasts(self, sign: int) -> list[Contrast]:
        return [Contrast([Term(sign, self.treatment), Term(-sign, self.baseline)], Term(1, self.baseline))]

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        sign, baseline = sample.sign(self.metric), sample.mean(self.baseline, self.metric)
        gain = sign * (sample.mean(self.treatment, self.metric) - baseline)
        text = f"gain of {self.treatment} over {self.baseline} in {self.metric}: {four_digits(gain)}"
        if self.mechanism:
            left = sign * (knockouts[self.mechanism].mean(self.treatment, self.metric) - baseline)
            text += f"\n  with {self.mechanism} switched off: {four_digits(left)}"
        return text

    def figure(self, sample: Sample) -> Figure:
        columns = {name: sample.column(name, self.metric) for name in (self.baseline, self.treatment)}
        return paired_figure(self.metric, sample.better[self.metric], columns)

    def figure_cell(self, number: int) -> str:
        return f"results.show({self.metric!r}, {self.baseline!r}, {self.treatment!r})"
