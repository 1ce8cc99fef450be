"""One condition's metric rises or falls from one level of a factor to another."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Kind


@dataclass(frozen=True)
class Change(Kind):
    test = "change"
    noun = "difference"

    condition: str
    metric: str
    factor: str
    levels: Sequence[Level]
    direction: str
    min_effect: float

    def statement(self) -> str:
        return self.test

    def quantity(self) -> str:
        return self.noun

    estimate = printed = figure = None
