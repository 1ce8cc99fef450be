"""Asks the planner to turn an idea, with the researcher's comments, into a plan."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, WithJsonSchema

from ascientist.errors import Infeasible, InputError
from ascientist.experiments.codeblocks.library import retrieve
from ascientist.experiments.planning.plan_file import plan_text, unavailable
from ascientist.lab.kinds import KINDS
from ascientist.models.agent import Agent
from ascientist.models.replies import Unusable
from ascientist.records.base import faults
from ascientist.records.ideas.idea import Idea
from ascientist.records.ideas.paper import Paper
from ascientist.records.plans.claim import Test
from ascientist.records.plans.plan import STAGES, Plan
from ascientist.records.plans.resources import Resources
from ascientist.records.runs.run import Run
from ascientist.records.work.call import Step


# Strict JSON schemas allow no free-form mapping, so the reply has lists where the plan has mappings.
class Named(BaseModel):
    name: str = Field(description="a Python identifier")
    description: str


class MetricDraft(BaseModel):
    name: str = Field(description="a Python identifier")
    better: Literal["higher", "lower"]
    low: float | None = Field(description="the least possible value, or null")
    high: float | None = Field(description="the greatest possible value, or null")
    repeatable: bool = Field(description="false only for a timing or the like")


# Anthropic allows a schema 16 unions, so what can be left empty is not offered as null. Null is still read.
_Name = Annotated[str | None, WithJsonSchema({"type": "string"})]
_Names = Annotated[list[str] | None, WithJsonSchema({"type": "array", "items": {"type": "string"}})]
_Numbers = Annotated[list[float] | None, WithJsonSchema({"type": "array", "items": {"type": "number"}})]


class ClaimDraft(BaseModel):
    """Give the keys of the claim's test. Leave the others empty: "", [] or null, as their type allows."""

    test: Test = "difference"
    metric: _Name = None
    treatment: _Name = None
    baseline: _Name = None
    condition: _Name = None
    conditions: _Names = None
    levels: _Numbers = None
    x: _Name = None
    y: _Name = None
    direction: Literal["positive", "negative"] | None = None
    value: float | None = None
    margin: float | None = None
    min_effect: float | None = None
    mechanism: _Name = None

    def as_claim(self) -> dict[str, Any]:
        needed, optional = KINDS[self.test].needed_keys(), KINDS[self.test].optional_keys()
        given = self.model_dump(include={"test", *needed, *(key for key in optional if key != "min_effect")})
        return {key: value for key, value in given.items() if value not in ("", [])}


class Parameter(BaseModel):
    name: str
    value: bool | int | float | str | list[int | float]


class StageDraft(BaseModel):
    trials: int
    params: list[Parameter]


class PlanDraft(BaseModel):
    title: str
    hypothesis: str
    unit: str
    method: str
    conditions: list[Named]
    metrics: list[MetricDraft]
    mechanisms: list[Named]
    claims: list[ClaimDraft]
    mini_pilot: StageDraft
    pilot: StageDraft
    full: StageDraft
    limits: list[str]
    codeblocks: list[str]
    packages: list[str]
    uses_model: list[str] = Field(default_factory=list, description="the conditions that call a language model")
    model_budget: Literal["equal", "unequal"] = "equal"


class Planning(BaseModel):
    plan: PlanDraft | None
    obstacle: str | None = Field(description="only where plan is null: what is missing, in at most 80 words")


def make_plan(agent: Agent, idea: Idea, papers: Sequence[Paper], resources: Resources, iteration: int) -> Plan:
    """Raises Infeasible where the planner finds no honest test that the sandbox can run."""
    return _ask(agent, idea, papers, resources, iteration)


def revise_plan(agent: Agent, run: Run, idea: Idea | None, resources: Resources) -> Plan:
    """A plan whose task can tell the conditions apart. The planner is not told which of them did better."""
    assert run.result
    idea = idea or Idea(id=run.experiment, name=run.plan.title, hypothesis=run.plan.hypothesis)
    idea = idea.model_copy(update={"codeblocks": run.plan.codeblocks})
    piloted = {"plan": plan_text(run.plan), "problems": [each.sentence() for each in run.result.saturated]}
    return _ask(agent, idea, [], resources, len(run.plans) + 1, piloted)


def _ask(
    agent: Agent,
    idea: Idea,
    papers: Sequence[Paper],
    resources: Resources,
    iteration: int,
    piloted: dict[str, Any] | None = None,
) -> Plan:
    def accept(reply: Planning) -> Plan:
        if reply.plan is None:
            if not reply.obstacle:
                raise Unusable("Give a plan, or say in `obstacle` what is missing.")
            missing = textwrap.shorten(reply.obstacle, 1500, placeholder=" ...")
            raise Infeasible(
                f"The planner found no way to test {idea.id} here: {missing} "
                "Add what is missing, or comment on the idea with a version that does without; then plan it again.",
                missing,
            )
        reply.plan.codeblocks = _own_names(reply.plan.codeblocks, resources)
        try:
            plan = Plan.model_validate(_as_plan(reply.plan))
            found = [*plan.contradictions(), *unavailable(plan, resources)]
        except ValidationError as error:
            found = faults(error)
        except InputError as error:
            raise Unusable(str(error)) from error
        if found or not reply.plan.claims:
            raise Unusable(" ".join(what for _, what in found) or "State at least one claim.")
        return plan

    step = Step(task="plan", subject=idea.name, iteration=iteration)
    about = " ".join([idea.name, idea.hypothesis, idea.description, *idea.baselines, *idea.resources])
    about += " ".join(["", *(comment.text for comment in idea.comments)])
    return agent.ask(
        step,
        Planning,
        accept,
        idea=idea,
        papers=papers,
        piloted=piloted,
        resources=resources,
        codeblocks=retrieve(resources, idea.codeblocks, about),
        unknown=[name for name in idea.codeblocks if resources.blocks_called(name) is None],
    )


def _own_names(names: Sequence[str], resources: Resources) -> list[str]:
    """Another tool's names for codeblocks become ours. An unknown one stays, to be refused with the plan's faults."""
    own = []
    for name in names:
        blocks = resources.blocks_called(name)
        own += [name] if blocks is None else [block.name for block in blocks]
        for block in blocks or []:
            if lacking := resources.lacks(block):
                raise Unusable(f"The codeblock {block.name} needs {lacking}. Do without it, or give the obstacle.")
    return list(dict.fromkeys(own))


def _as_plan(draft: PlanDraft) -> dict[str, Any]:
    stages: dict[str, StageDraft] = {name: getattr(draft, name) for name in STAGES}
    groups: list[Sequence[Named | MetricDraft | Parameter]] = [draft.conditions, draft.metrics, draft.mechanisms]
    for group in [*groups, *(stage.params for stage in stages.values())]:
        for name, times in Counter(item.name for item in group).items():
            if times > 1:
                raise Unusable(f'The name "{name}" is given twice in one list.')
    return {
        **draft.model_dump(include={"title", "hypothesis", "unit", "method", "limits", "codeblocks", "packages"}),
        **draft.model_dump(include={"uses_model", "model_budget"}),
        "conditions": {item.name: item.description for item in draft.conditions},
        "mechanisms": {item.name: item.description for item in draft.mechanisms},
        "metrics": {
            item.name: {
                "better": item.better,
                "range": None if item.low is None and item.high is None else (item.low, item.high),
                "repeatable": item.repeatable,
            }
            for item in draft.metrics
        },
        "claims": [claim.as_claim() for claim in draft.claims],
        "stages": {
            name: {"trials": stage.trials, "params": {item.name: item.value for item in stage.params}}
            for name, stage in stages.items()
        },
    }
