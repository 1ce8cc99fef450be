"""What a claim's scope asks of the results, whether they are conditions' metrics or the rows of a table."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from ascientist.evidence.intervals import Interval
from ascientist.lab.factors import Level
from ascientist.lab.kinds.base import Kind, Where


class Test(Enum):
    OWN = auto()  # it widens only for a long tail that could undo the claim
    BOTH_TAILS = auto()  # also for one that could save it
    TEXTBOOK = auto()
    RANGE_ALONE = auto()


class DoesNotApply(Exception):
    """The results do not meet what a test assumes."""


@dataclass(frozen=True)
class Size:
    """How much a claim rests on."""

    observations: int
    unit: str
    independent: int  # the observations or clusters that share no rows, in the smallest sample
    clusters: int | None = None
    seeds: int | None = None  # where each of them meets all the observations
    test_share: float = 0.0
    left_out: int = 0  # rows with a gap


class Source(Protocol):
    def levels(self, name: str, where: Where) -> list[Level]:
        """Lists the levels of a factor or a column."""

    def estimate(self, kind: Kind, where: Where, test: Test) -> Interval:
        """Estimates what one comparison is about, before any margin or threshold is taken from it."""

    def size(self, kind: Kind, where: Where) -> Size: ...
