"""One condition does better than a fixed value."""

from collections.abc import Mapping
from dataclasses import dataclass

from ascientist.lab.figures import Figure, dashed_lines, metric_title, strip_figure
from ascientist.lab.kinds.base import Interval, Kind, Sample, Statistics, by_at_least, four_digits


@dataclass(frozen=True)
class Threshold(Kind):
    test = "threshold"
    noun = "lead"

    condition: str
    metric: str
    value: float
    min_effect: float

    def statement(self) -> str:
        return f"{self.condition} does better than {self.value:g} on {self.metric}{by_at_least(self.min_effect)}"

    def quantity(self) -> str:
        return f"Lead over {self.value:g}"

    def estimate(self, sample: Sample, statistics: Statistics[Interval], test_share: float) -> Interval:
        level = statistics.level(sample.array(self.condition, self.metric), self.value, test_share)
        return level.signed(sample.sign(self.metric), self.value)

    def printed(self, sample: Sample, knockouts: Mapping[str, Sample]) -> str:
        lead = sample.sign(self.metric) * (sample.mean(self.condition, self.metric) - self.value)
        return f"lead of {self.condition} over {self.value:g} in {self.metric}: {four_digits(lead)}"

    def figure(self, sample: Sample) -> Figure:
        title = metric_title(self.metric, sample.better[self.metric])
        figure = strip_figure(self.condition, sample.column(self.condition, self.metric), title)
        figure["data"].append(dashed_lines("the threshold", self.value))
        return figure
