"""One group of rows has a higher mean than another."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascientist.lab.kinds.base import Kind


@dataclass(frozen=True)
class Groups(Kind):
    test = "groups"
    noun = "difference"

    outcome: str
    by: str
    treatment: str
    baseline: str
    min_effect: float
    adjust: Sequence[str] = ()

    def statement(self) -> str:
        return self.test

    def quantity(self) -> str:
        return self.noun

    estimate = printed = figure = None
