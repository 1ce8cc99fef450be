"""Models' reviews of papers. They are opinions: no code is read, and nothing is checked."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Self, get_args

from pydantic import Field

from ascientist.records.base import Record
from ascientist.records.runs.rating import Novelty, Soundness


class Assessment(Record):
    model: str
    claims: str
    soundness: Soundness
    soundness_because: str
    novelty: Novelty
    novelty_because: str


class Comparison(Record):
    model: str
    judge: int
    swapped: bool = Field(description="whether the second paper was shown first, as paper A")
    rating: int = Field(description="from -3 to 3, above 0 where the first paper is the better")
    reasons: dict[str, str]


class Scored(Record):
    paper: str
    soundness: str = Field(description="the judges' median; of two middle ratings, the harsher")
    novelty: str
    passes: bool = Field(description="most judges find it not unsound, and most find it at least incrementally novel")
    spread: dict[str, dict[str, int]]
    judgements: list[Assessment]

    @classmethod
    def of(cls, paper: str, judgements: Sequence[Assessment]) -> Self:
        soundness = sorted((each.soundness for each in judgements), key=get_args(Soundness).index)
        novelty = sorted((each.novelty for each in judgements), key=get_args(Novelty).index)
        middle = len(judgements) // 2
        return cls(
            paper=paper,
            soundness=soundness[middle],
            novelty=novelty[middle],
            passes=soundness[middle] != "unsound" and novelty[middle] != "not novel",
            spread={"soundness": dict(Counter(map(str, soundness))), "novelty": dict(Counter(map(str, novelty)))},
            judgements=list(judgements),
        )


class Compared(Record):
    papers: list[str]
    rating: float = Field(description="the mean, from -3 to 3, above 0 where the first paper is the better")
    deviation: float
    range: tuple[int, int]
    comparable: float = Field(description="the share of ratings that are -1 or higher")
    order_effect: float = Field(description="what a paper gains, on average, by being shown first")
    comparisons: list[Comparison]

    @classmethod
    def of(cls, papers: Sequence[str], comparisons: Sequence[Comparison]) -> Self:
        ratings = [each.rating for each in comparisons]
        return cls(
            papers=list(papers),
            rating=fmean(ratings),
            deviation=pstdev(ratings),
            range=(min(ratings), max(ratings)),
            comparable=fmean(rating >= -1 for rating in ratings),
            order_effect=fmean(-each.rating if each.swapped else each.rating for each in comparisons),
            comparisons=list(comparisons),
        )

    def summary(self) -> str:
        return (
            f"{self.rating:+.2f} on a scale from -3 to 3 (standard deviation {self.deviation:.2f}, from "
            f"{self.range[0]:+} to {self.range[1]:+}, {len(self.comparisons)} ratings); being shown first was worth "
            f"{self.order_effect:+.2f}"
        )
