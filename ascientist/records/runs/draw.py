"""What decides a stage's trials beside its plan, and what a run has seen of the study's data."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, NamedTuple

from pydantic import Field

from ascientist.lab.factors import Level
from ascientist.records.base import FrozenRecord
from ascientist.records.runs.stage_result import CURRENT_RULES


class Draw(NamedTuple):
    seed: int
    spread: bool = True  # false for a run of a release whose seeds had the stage in their lowest bits
    seen_items: int = 0  # how many items, from the front of their order, the study's pilots had taken
    look: int = 1  # this one and the earlier looks at the rows that it is scored on
    tuned: Mapping[str, Mapping[str, Level]] = MappingProxyType({})  # condition: parameter: its frozen value
    tries: Mapping[str, Sequence[float | None]] = MappingProxyType({})  # condition: each score in tuning
    rules: int = CURRENT_RULES  # that judge it. Before version 4, only a claim's own mechanism is switched off
    probed: bool = True  # whether the audit's probes follow the trials
    other_p: Sequence[float] = ()  # of the hypotheses that are tested together with it


class JointTest(FrozenRecord):
    """Runs that have one look at the sealed rows together, with the false-discovery rate held over all of them."""

    exploration: str
    p_values: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        min_length=1, description="by run, corrected for the look alone; 1 where the estimate is against the claim"
    )

    @property
    def first_run(self) -> str:
        return next(iter(self.p_values))

    def others(self, run: str) -> list[float]:
        return [p for other, p in self.p_values.items() if other != run]


class DataUse(FrozenRecord):
    """One way in which a run has used a data set."""

    data: str
    file: str = Field(default="", description="the table, where the plan names one in a folder")
    digest: str
    split: str = Field(default="", description="the same for plans that seal the same rows; empty if none were sealed")
    items: int = Field(default=0, description="how many its pilots took from the front")
    full: bool = Field(default=False, description="whether its full stage has had the sealed rows")
