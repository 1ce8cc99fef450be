"""The planner's reply where the idea is tested in the researcher's repository, and what it is shown of that."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from ascientist.experiments.planning.plan_draft import ConditionDraft, PlanDraft
from ascientist.experiments.repository.showing import Shown
from ascientist.records.plans.plan import Plan
from ascientist.records.plans.repository import Repository
from ascientist.records.plans.resources import DataPart


class RepositoryBrief(NamedTuple):
    settings: Repository  # the researcher's, which no reply can change
    shown: Shown
    tables: dict[str, tuple[str, DataPart]]  # by the name that a design gives it: its path, and its shape


class CommandDraft(ConditionDraft):
    command: str = Field(default="", description='the shell command, or "" where the builder must patch a file')
    metrics_file: str = Field(default="", description='only where the command writes its metrics to a file; else ""')

    def as_condition(self) -> Any:
        condition = super().as_condition()
        if not self.command.strip():
            return condition
        keys = condition if isinstance(condition, dict) else {"about": condition}
        return keys | {"command": self.command.strip(), "metrics_file": self.metrics_file.strip()}


class RepositoryPlanDraft(PlanDraft):
    conditions: list[CommandDraft]  # type: ignore[assignment]
    seed_makes_test_data: bool = Field(
        default=False, description="true only where you have read that each seed generates new test data"
    )


class RepositoryPlanning(BaseModel):
    plan: RepositoryPlanDraft | None
    obstacle: str | None = Field(description="only where plan is null: what is missing, in at most 80 words")


def settings_for(draft: RepositoryPlanDraft, wanted: Repository, earlier: Plan | None) -> Repository | None:
    """The plan's `repository`. A revision keeps that of the `earlier` plan, unless it has another design."""
    if earlier and earlier.design.kind == draft.design.kind:
        has_commands = any(condition.command.strip() for condition in draft.conditions)
        return earlier.repository if has_commands else wanted
    is_settled = draft.design.kind != "simulation" or draft.seed_makes_test_data
    return wanted.model_copy(update={"test_data": "by_design" if is_settled else "unknown"})
