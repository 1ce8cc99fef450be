"""What a predictor that learns nothing scores."""

from pydantic import Field

from ascientist.records.base import FrozenRecord


class TrivialScore(FrozenRecord):
    """A condition that a claim credits, beside the trivial predictor on the same test rows."""

    condition: str
    metric: str
    predictor: str = Field(description='in words, such as "the commonest class"')
    trivial: float
    own: float
    beaten: bool

    def sentence(self) -> str:
        return f"{self.condition} has {self.metric} {self.own:.3g}, and {self.predictor} has {self.trivial:.3g}"
