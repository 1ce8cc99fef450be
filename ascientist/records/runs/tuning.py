"""What the harness tried for each condition that has `tune`, and what it chose."""

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import FrozenRecord


class Tuning(FrozenRecord):
    """The search for one version of the code under one version of the plan."""

    iteration: int
    plan: int
    chosen: dict[str, dict[str, Level]] = Field(description="condition: parameter: its frozen value")
