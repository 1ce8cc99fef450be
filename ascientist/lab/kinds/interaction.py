"""A treatment's gain is larger at one level of a factor than at another."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Kind


@dataclass(frozen=True)
class Interaction(Kind):
    test = "interaction"
    noun = "difference"

    metric: str
    treatment: str
    baseline: str
    factor: str
    levels: Sequence[Level]
    min_effect: float

    def statement(self) -> str:
        return self.test

    def quantity(self) -> str:
        return self.noun

    estimate = printed = figure = None
