"""What a predictor that learns nothing scores."""

from pydantic import Field

from ascientist.records.base import FrozenRecord

# `Results.trivial` is arranged by the names of scores, and not of metrics. This stands for the predictor's condition.
TRIVIAL = ""
# One answer for all rows can be perfect by these scores, so a condition must beat it by another. `Results.trivial`
# then has that score of each condition too.
JUDGED_BY = {"recall": "balanced_accuracy", "ece": "brier"}


class TrivialScore(FrozenRecord):
    """A condition that a claim credits, beside the trivial predictor on the same test rows."""

    condition: str
    metric: str
    predictor: str = Field(description='in words, such as "the commonest class"')
    trivial: float
    own: float
    beaten: bool
    remark: str = Field(default="", description="what else `beaten` rests on, to follow the two numbers")

    def sentence(self) -> str:
        digits = next((n for n in (3, 4, 5) if f"{self.own:.{n}g}" != f"{self.trivial:.{n}g}"), 3)
        own, trivial = (f"{value:.{digits}g}" for value in (self.own, self.trivial))
        return f"{self.condition} has {self.metric} {own}, and {self.predictor} has {trivial}{self.remark}"
