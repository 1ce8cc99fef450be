"""One condition does better than a fixed value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascientist.lab.figures import Figure, dashed_lines, metric_title, strip_figure
from ascientist.lab.kinds.base import Contrast, Kind, Sample, Term, estimated, four_digits
from ascientist.lab.kinds.wording import Scale, as_words


@dataclass(frozen=True)
class Threshold(Kind):
    """How far the mean lies on the better side of the value."""

    test = "threshold"
    noun = "lead"

    condition: str
    metric: str
    value: float
    min_effect: float

    def statement(self) -> str:
        return f"{self.condition} does better than {self.value:g} on {self.metric}{estimated(self.min_effect)}"

    def question(self, scale: Scale) -> str:
        side = "above" if scale.sign > 0 else "below"
        size = f", by {scale.planned(self.min_effect)} or more" if self.min_effect else ""
        return as_words(f"is the {self.metric} of {self.condition} {side} {scale.planned_value(self.value)}{size}")

    def found(self, estimate: float, means: Sequence[float], scale: Scale) -> str:
        lead = scale.sign * estimate
        mean, _ = scale.values([self.value + lead, self.value])
        place = scale.signed(lead, ("above", "below")) if lead else "just at"
        bar = f"{place} the threshold of {scale.planned_value(self.value)}"
        return as_words(f"the {self.metric} of {self.condition} was {mean}, {bar}")

    def span(self, low: float, high: float, scale: Scale) -> str:
        least, most = scale.values(sorted(self.value + scale.sign * end for end in (low, high)))
        return f"the truth could be anywhere from {least} to {most}"

    def quantity(self) -> str:
        return f"Lead over {self.value:g}"

    def contrasts(self, sign: int) -> list[Contrast]:
        return [Contrast([Term(sign, self.condition)])]

    def origin(self, sign: int) -> float:
        return sign * self.value

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        lead = sample.sign(self.metric) * (sample.mean(self.condition, self.metric) - self.value)
        return f"lead of {self.condition} over {self.value:g} in {self.metric}: {four_digits(lead)}"

    def figure(self, sample: Sample) -> Figure:
        title = metric_title(self.metric, sample.better[self.metric])
        figure = strip_figure(self.condition, sample.column(self.condition, self.metric), title)
        figure["data"].append(dashed_lines("the threshold", self.value))
        return figure
