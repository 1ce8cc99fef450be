"""What came of a stage: a result, or a failure."""

from typing import Literal

from pydantic import Field

from ascientist.records.base import FrozenRecord
from ascientist.records.plans.plan import StageName
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.finding import ClaimResult, Flag, Verdict
from ascientist.records.runs.trivial import TrivialScore

# The version of the statistics and the audit that judges new results. evidence/rules.py has every version.
CURRENT_RULES = 6
LONG_MEMORY_RULES = 6  # the first version that looks for memory in a series beyond its next period


class Saturation(FrozenRecord):
    """A metric on which all the conditions of a claim are at one end of its range."""

    metric: str
    end: Literal["ceiling", "floor"]

    def sentence(self) -> str:
        level = "easy" if self.end == "ceiling" else "hard"
        return (
            f"The compared conditions are all at the {self.end} of {self.metric}, "
            f"so the task is too {level} to tell them apart"
        )


class StageResult(FrozenRecord):
    """The host's judgement of one execution. It is never judged again, whatever later rules say."""

    stage: StageName
    plan: int = Field(description="the number of its version of the plan, from 1")
    attempt: int = Field(description="the number of its execution, from 1")
    rules: int = Field(description="the version of the rules that judged it")
    verdict: Verdict | None
    claims: list[ClaimResult]
    flags: list[Flag] = Field(description="the audit's, with no opinion or veto")
    checks: list[FindingCheck] = Field(default_factory=list, description="all that the rows decide; from rules 4")
    trivial: list[TrivialScore] = Field(default_factory=list)
    simulated: bool = Field(default=False, description="whether the code made all its data itself")
    saturated: list[Saturation] = Field(default_factory=list)
    evidence: dict[str, str] = Field(default_factory=dict, description="file name: SHA-256, as the study keeps it")

    @property
    def needs_another_task(self) -> bool:
        """Whether every comparison is on a saturated metric. Another task would change the others' question too."""
        saturated = {each.metric for each in self.saturated}
        return bool(saturated) and all(claim.metric in saturated for claim in self.claims if len(claim.compared()) > 1)


FailureKind = Literal[
    "code",  # it raised an error, or gave no valid rows
    "limit",  # of time, memory, iterations or the run's spending, which study.toml can raise
    "model",  # a model gave no usable reply, or could not be asked what the code asks
    "infeasible",  # the builder found that the plan cannot be done here
    "out_of_budget",  # the study's limit or a command's budget, which stops other runs too
]


class Failure(FrozenRecord):
    """Why an execution or a run failed, for a program to act on. The words for a person stand beside it."""

    kind: FailureKind
    flag: Flag | None = Field(default=None, description="which trial failed, where one did")
    source: str = Field(default="", description='of a spending limit: "run", "study", or the id of an operation')

    @property
    def settings_can_mend(self) -> bool:
        return self.kind in ("limit", "model", "out_of_budget")
