"""What the harness tried for each condition that has `tune`, and what it chose."""

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import FrozenRecord


class Try(FrozenRecord):
    """One condition's run on all of the pilot's trials, with one value for each tuned parameter."""

    condition: str
    values: dict[str, Level]
    score: float | None = Field(description="the mean of its claim's metric; None where it failed")
    error: str = ""


class Tuning(FrozenRecord):
    """The search for one version of the code under one version of the plan."""

    iteration: int
    plan: int
    chosen: dict[str, dict[str, Level]] = Field(description="condition: parameter: its frozen value")
    tries: list[Try] = Field(default_factory=list, description="in the order in which they ran")
    seconds: float = 0.0
    opened: list[str] = Field(default_factory=list, description="the data sets that the tries used")

    def scores(self) -> dict[str, list[float | None]]:
        """Gives the score of each try, by condition."""
        return {name: [each.score for each in self.tries_of(name)] for name in self.chosen}

    def tries_of(self, condition: str) -> list[Try]:
        return [each for each in self.tries if each.condition == condition]
