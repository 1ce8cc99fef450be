"""An outcome rises or falls with a predictor, as a regression's coefficient says."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.kinds.base import Kind


@dataclass(frozen=True)
class Association(Kind):
    test = "association"
    noun = "difference"

    outcome: str
    predictor: str
    direction: str
    min_effect: float
    adjust: Sequence[str] = ()

    def statement(self) -> str:
        return self.test

    def quantity(self) -> str:
        return self.noun

    estimate = printed = figure = None
